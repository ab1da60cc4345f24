"""`clpack embed` with a pack: the one rule that Make and Meson need."""

import os
import shutil

import pytest

from support.machine import built, tool
from support.product import Product
from support.project import Keys

OPENS_BY_NAME = """
#include "fractal.h"
clpack_status open_kernels(const clpack_keys*, const clpack_open_options*, clpack_pack**);
int main(void) {
  clpack_pack* pack = NULL;
  clpack_status status = open_kernels(NULL, NULL, &pack);
  if (status == CLPACK_OK) status = save_fractal(pack, "out.bmp");
  clpack_close(pack);
  return report_failure(status);
}
"""

BUILDS_ITS_TEXT = """
#include <stdio.h>
#include "canvas.h"
int main(void) {
  static char text[4096];
  const char* strings[] = {text};
  FILE* file = fopen("fractal.cl", "rb");
  struct canvas canvas = canvas_open();
  cl_program program;
  if (!file || !fread(text, 1, sizeof text - 1, file)) return 2;
  program = clCreateProgramWithSource(canvas.context, 1, strings, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) return 1;
  canvas_draw(&canvas, program, "fractal");
  canvas_save(&canvas, "out.bmp");
  return 0;
}
"""

MAKEFILE = """
app: main.c canvas.c fractal.c kernels.c
\tcc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -DCL_TARGET_OPENCL_VERSION=120 \\
\t  $^ $(shell pkg-config --cflags --libs clpack) -lOpenCL -o $@
kernels.c: clpack.toml
\t{clpack} embed --manifest $< {keys} --function open_kernels --depfile kernels.d -o $@
-include kernels.d
"""

MESON = """
project('app', 'c')
clpack = dependency('clpack')
kernels = custom_target(input: 'clpack.toml', output: 'kernels.c', depfile: 'kernels.d',
  command: ['{clpack}', 'embed', '--manifest', '@INPUT@', {keys}, '--drop-in',
            '--function', 'open_kernels', '--depfile', '@DEPFILE@', '-o', '@OUTPUT@'])
executable('app', 'main.c', 'canvas.c', kernels, dependencies: [clpack, dependency('OpenCL')],
  link_args: clpack.get_variable('drop_in_flags'))
"""


@pytest.mark.parametrize("builder", ["make", "meson"])
def test_one_rule_follows_the_kernels(sandbox, keys, prefix, builder):
    product = Product(sandbox)
    (description,) = prefix.rglob("clpack.pc")
    env = {"PKG_CONFIG_PATH": description.parent, "LD_LIBRARY_PATH": description.parents[1]}
    words, clpack = [str(word) for word in (*keys.to_pack, *keys.to_open)], built("bin/clpack")
    if builder == "make":
        product.write("main.c", OPENS_BY_NAME)
        product.write("Makefile", MAKEFILE.format(clpack=clpack, keys=" ".join(words)))
        build, app = (tool("make"), "-C", product.source), product.source / "app"
    else:
        product.write("main.c", BUILDS_ITS_TEXT)
        product.write("meson.build", MESON.format(clpack=clpack, keys=repr(words)[1:-1]))
        sandbox.run(tool("meson"), "setup", product.binary, product.source, env=env)
        build, app = (tool("ninja"), "-C", product.binary), product.executable

    def shade():
        sandbox.run(*build, env=env)
        sandbox.clpack("stub", product.source / "fractal.cl", "-o", sandbox.root)
        return product.shade(app, env=env)

    assert shade() == 1234
    assert b"hush_hush" not in app.read_bytes()
    built_at = app.stat().st_mtime_ns
    sandbox.run(*build, env=env)
    assert app.stat().st_mtime_ns == built_at

    product.set_shade(99)
    assert shade() == 99
    kernel = product.source / "fractal.cl"
    kernel.write_text(kernel.read_text().replace('#include "shade.h"', "#define SHADE 7"))
    os.remove(product.source / "kernel headers/shade.h")
    assert shade() == 7


def test_a_pack_is_embedded_only_with_keys_that_open_it(sandbox, clpack, keys, shared_pack):
    pack = shutil.copy(shared_pack(None, ("spirv",), "kernel void work() {}"), sandbox.root)
    other = Keys.generate(sandbox, "other")

    def refusal(trust, key, output="out.c"):
        how = ("--trust", trust.sign_pub, "--key", key.product_pem, "--function", "f")
        return clpack("embed", "--pack", pack, *how, "-o", output, status=1).stderr

    assert "not trusted" in refusal(other, keys)
    assert "not made for this product key" in refusal(keys, other)
    assert "one of the inputs" in refusal(keys, keys, pack)
    assert not (sandbox.root / "out.c").exists()
