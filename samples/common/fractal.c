#include "fractal.h"

#include <stdio.h>

int report_failure(clpack_status status) {
  if (status == CLPACK_OK) return 0;
  fprintf(stderr, "%s: %s\n", clpack_status_name(status), clpack_error_message());
  return 1;
}

clpack_status draw_fractal(const clpack_pack* pack, struct canvas* canvas) {
  cl_program program = NULL;
  clpack_report* report = NULL;
  const clpack_status status =
      clpack_load(pack, canvas->context, canvas->device, "fractal", NULL, &program, &report);
  if (status == CLPACK_OK) {
    printf("fractal: %s\n", clpack_origin_name(clpack_report_origin(report)));
    canvas_draw(canvas, program, "fractal");
    clReleaseProgram(program);
  }
  clpack_report_destroy(report);
  return status;
}

clpack_status save_fractal(const clpack_pack* pack, const char* path) {
  struct canvas canvas = canvas_open();
  const clpack_status status = draw_fractal(pack, &canvas);
  if (status == CLPACK_OK) canvas_save(&canvas, path);
  canvas_close(&canvas);
  return status;
}
