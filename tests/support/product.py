"""A vendor's small CMake project, outside the checkout, on the samples' host code."""

import shutil
import struct

from support.machine import ROOT, tool

KERNEL = """
#include "shade.h"
uint hush_hush_helper(void) { return SHADE; }  // hush_hush_comment
kernel void fractal(global uint* out) {
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = hush_hush_helper();
}
"""

MANIFEST = """
product = "acme"
[programs.fractal]
source = "fractal.cl"
include = ["kernel headers"]
"""

MAIN = """
#include <clpack/embedded.h>
#include "fractal.h"
int main(void) {
  clpack_pack* pack = NULL;
  clpack_status status = clpack_open_embedded_kernels(NULL, NULL, &pack);
  if (status == CLPACK_OK) status = save_fractal(pack, "out.bmp");
  clpack_close(pack);
  return report_failure(status);
}
"""

FIND_PACKAGE = "find_package(clpack 1.0 REQUIRED)"
ONE_CALL = "clpack_add_pack(kernels MANIFEST clpack.toml EMBED_IN app)"


def cmake(sandbox, *arguments, **options):
    return sandbox.run(tool("cmake"), *arguments, **options)


class Product:
    def __init__(self, sandbox, name="product"):
        self.sandbox = sandbox
        self.folder = sandbox.root / name
        self.source = self.folder / "source"
        self.binary = self.folder / "build"
        self.executable = self.binary / "app"
        self.pack = self.binary / "kernels.clpack"
        self.write("fractal.cl", KERNEL)
        self.write("clpack.toml", MANIFEST)
        self.write("main.c", MAIN)
        self.set_shade(1234)
        for file in ("canvas.c", "canvas.h", "fractal.c", "fractal.h"):
            shutil.copy(ROOT / "samples/common" / file, self.source)

    def write(self, name, text):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def set_shade(self, shade):
        self.write("kernel headers/shade.h", f"#define SHADE {shade}u\n")

    def add_app(self, calls=ONE_CALL, get_clpack=FIND_PACKAGE, languages="C"):
        """An executable in strict C99, and then `calls`."""
        self.add_project(
            f"""
            add_executable(app main.c canvas.c fractal.c)
            target_compile_options(app PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
            target_compile_definitions(app PRIVATE CL_TARGET_OPENCL_VERSION=120)
            target_link_libraries(app OpenCL)
            {calls}
            """,
            get_clpack,
            languages,
        )

    def add_project(self, body, get_clpack=FIND_PACKAGE, languages="C"):
        start = f"cmake_minimum_required(VERSION 3.22)\nproject(product LANGUAGES {languages})"
        self.write("CMakeLists.txt", f"{start}\n{get_clpack}\n{body}\n")

    def configure(self, prefix=None, *settings, generator="Ninja", **options):
        if prefix:
            settings += (f"-DCMAKE_PREFIX_PATH={prefix}",)
        folders = ("-S", self.source, "-B", self.binary)
        return cmake(self.sandbox, *folders, "-G", generator, *settings, **options)

    def build(self, **options):
        return cmake(self.sandbox, "--build", self.binary, **options)

    def shade(self, *command, **options):
        """What the product's kernel computes, through SPIR-V."""
        picture = self.sandbox.root / "out.bmp"
        picture.unlink(missing_ok=True)
        self.sandbox.run(*(command or [self.executable]), driver="clover", **options)
        (shade,) = set(struct.iter_unpack("<I", picture.read_bytes()[54:]))
        return shade[0]


def install(sandbox, build):
    """Installs a build folder and then moves it, so that nothing can rely on where it was."""
    first, prefix = sandbox.root / "first", sandbox.root / "prefix"
    cmake(sandbox, "--install", build, "--prefix", first)
    return first.rename(prefix)
