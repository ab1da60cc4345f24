/* The ordinary OpenCL 1.2 host code that the samples share. It knows nothing of clpack. On an error
 * it prints the cause and exits. */
#ifndef SAMPLE_CANVAS_H
#define SAMPLE_CANVAS_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { kCanvasWidth = 960, kCanvasHeight = 540, kCanvasBytes = 4 * kCanvasWidth * kCanvasHeight };

struct canvas {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_mem pixels; /* 0xAARRGGBB, from the top row down; null until something is drawn */
};

/* Starts OpenCL on the first device, and prints its name. */
struct canvas canvas_open(void);
void canvas_close(struct canvas* canvas);

/* Runs a kernel once for each pixel. Its first argument is the new picture, and its second, if it
 * has one, the picture so far. */
void canvas_draw(struct canvas* canvas, cl_program program, const char* kernel_name);

/* Writes a BMP file. */
void canvas_save(const struct canvas* canvas, const char* path);

#ifdef __cplusplus
}
#endif

#endif
