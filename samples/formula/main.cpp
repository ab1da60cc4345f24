// Draws its user's formula, in a kernel that is made at run time and calls protected functions.
#include <clpack/embedded.h>

#include <cstdio>
#include <string>

#include "canvas.h"

// No such file is shipped: the name gives the pack's library.
constexpr const char* kKernel = R"(#include "textures.cl"
float formula(float2 at);
kernel void draw(global uint* pixels) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  const Palette palette = {(float3)(0.0f, 0.05f, 0.2f), (float3)(1.0f, 0.95f, 0.8f)};
  pixels[y * get_global_size(0) + x] = paint(palette, formula((float2)(x, y) / 120.0f));
}
float formula(float2 at) { return
#line 1 "formula"
)";

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: sample_formula 'marble(at) * clouds(at.yx, 3)' OUT.bmp\n", stderr);
    return 2;
  }
  const clpack::Pack pack = clpack::embedded::open_formula();

  canvas picture = canvas_open();
  const std::string text = kKernel + std::string(argv[1]) + "\n;}";
  const clpack::Program program = pack.build(picture.context, picture.device, text);
  std::printf("formula: %s\n", clpack::to_string(program.origin()));
  canvas_draw(&picture, program.get(), "draw");
  canvas_save(&picture, argv[2]);
  canvas_close(&picture);
  return 0;
} catch (const clpack::Error& error) {
  std::fprintf(stderr, "%s\n%s", error.what(), error.report().build_log().c_str());
  return 1;
}
