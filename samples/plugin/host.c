/* Opens each plug-in in turn, lets it draw, and closes it. It does not link clpack. */
#include <dlfcn.h>
#include <stdio.h>

#include "plugin.h"

static int run_plugin(const char* path, struct canvas* canvas) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const struct plugin* plugin = library ? dlsym(library, "sample_plugin") : NULL;
  if (!plugin) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  int status = plugin->start();
  if (status == 0) {
    if (!canvas->context) *canvas = canvas_open();
    status = plugin->draw(canvas);
    plugin->stop();
  }
  dlclose(library);
  return status;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("usage: sample_plugin_host PLUGIN... OUT.bmp\n", stderr);
    return 2;
  }
  struct canvas canvas = {0};
  for (int i = 1; i < argc - 1; ++i) {
    if (run_plugin(argv[i], &canvas) != 0) return 1;
  }
  canvas_save(&canvas, argv[argc - 1]);
  canvas_close(&canvas);
  return 0;
}
