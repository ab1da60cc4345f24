/* What the host expects of a plug-in: a `const struct plugin` named sample_plugin. */
#ifndef SAMPLE_PLUGIN_H
#define SAMPLE_PLUGIN_H

#include "canvas.h"

/* Each function returns 0 for success. */
struct plugin {
  int (*start)(void);
  int (*draw)(struct canvas* canvas);
  void (*stop)(void);
};

#endif
