/* What the samples in C do with an open pack. */
#ifndef SAMPLE_FRACTAL_H
#define SAMPLE_FRACTAL_H

#include <clpack/clpack.h>

#include "canvas.h"

/* Prints why a clpack call failed. Gives an exit status: 0 for CLPACK_OK, else 1. */
int report_failure(clpack_status status);

/* Loads the program "fractal", prints where it came from, and draws it. */
clpack_status draw_fractal(const clpack_pack* pack, struct canvas* canvas);

/* The same on a canvas of its own, which it saves. */
clpack_status save_fractal(const clpack_pack* pack, const char* path);

#endif
