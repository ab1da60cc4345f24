"""The library in tests/kernels/library, and Debian's Random123 as one."""

from pathlib import Path

import numpy as np

from support.arguments import Image, Sampler
from support.host import WORK_INPUT
from support.machine import ROOT, missing

FOLDER = ROOT / "tests/kernels/library"
HEADER, SOURCE, CALLER = (
    (FOLDER / name).read_text() for name in ("tones.h", "tones.cl", "caller.cl")
)
INCLUDE = '#include "tones.cl"\n'

PIXELS = """\
float4 blend(read_only image2d_t image, sampler_t sampler, float2 at) {
  return read_imagef(image, sampler, at) + (float)get_image_width(image);
}
void put(write_only image2d_t image, int2 at, float4 pixel) { write_imagef(image, at, pixel); }
"""
PIXELS_CALLER = """\
constant sampler_t kNearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void work(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 place = convert_float2(at) + 0.75f;
  put(out, at, blend(in, sampler, place) - 2.0f * blend(in, kNearest, place + 1.0f));
}
"""


def pack_libraries(project):
    """The libraries `tones` and `pixels`."""
    for name, text in (("tones.h", HEADER), ("tones.cl", SOURCE), ("pixels.cl", PIXELS)):
        project.write(name, text)
    return project.pack(
        'product = "acme"\n[libraries.tones]\nsource = "tones.cl"\nheader = "tones.h"\n'
        '[libraries.pixels]\nsource = "pixels.cl"\n'
    )


def run_caller(product, program):
    arguments = [WORK_INPUT, np.zeros(16 * WORK_INPUT.size, np.float32)]
    return product.run(program, "work", arguments, WORK_INPUT.size, 64)[1].reshape(-1, 16)


def assert_caller_matches_source(product, program, reference):
    """`reference` is the host that builds the source."""
    whole = HEADER.replace("#pragma once", "") + SOURCE.replace('#include "tones.h"', "") + CALLER
    expected = run_caller(reference, reference.build_source(whole))
    assert expected[:, :13].any(axis=0).all()
    np.testing.assert_allclose(run_caller(product, program), expected, rtol=1e-6)


def assert_images_match_source(product):
    pixels = np.random.default_rng(1).random((8, 8, 4), np.float32)
    arguments = [Image(pixels), Sampler(filter="linear"), Image(np.zeros_like(pixels))]
    programs = (
        product.build('#include "pixels.cl"\n' + PIXELS_CALLER),
        product.build_source(PIXELS + PIXELS_CALLER),
    )
    result, expected = (product.run(one, "work", arguments, (8, 8))[2] for one in programs)
    assert expected.std() > 0.1
    np.testing.assert_allclose(result, expected, rtol=1e-6)


RANDOM123 = Path("/usr/include/Random123")
GENERATORS = {  # the rounds, and the types of a counter and a key
    "philox4x32": (10, "4x32", "2x32"),
    "philox2x64": (10, "2x64", "1x64"),
    "threefry4x32": (20, "4x32", "4x32"),
    "threefry4x64": (20, "4x64", "4x64"),
}


def pack_random123(project):
    """The generators are protected, and the types of their counters are public. This gives the
    pack, and the options that a caller needs, from it or from source."""
    if not RANDOM123.exists():
        missing("librandom123-dev")
    (project.folder / "Random123").symlink_to(RANDOM123)
    project.write("counters.h", "#include <Random123/array.h>\n")
    project.write(
        "generators.cl",
        '#include "counters.h"\n#include <Random123/philox.h>\n#include <Random123/threefry.h>\n',
    )
    manifest = 'product = "acme"\n[libraries.random123]\nsource = "generators.cl"\n'
    return project.pack(manifest + 'header = "counters.h"\n'), f"-I {project.folder}"


def random123_caller(generator, draws):
    rounds, counter, key = GENERATORS[generator]
    return f"""#include "generators.cl"
kernel void work(global uint* out) {{
  struct r123array{counter} counter = {{{{get_global_id(0)}}}};
  const struct r123array{key} key = {{{{2027}}}};
  uint sum = 0;
  for (; counter.v[1] < {draws}; ++counter.v[1]) {{
    const struct r123array{counter} drawn = {generator}_R({rounds}, counter, key);
    for (int i = 0; i < {counter[0]}; ++i) sum += drawn.v[i];
  }}
  out[get_global_id(0)] = sum;
}}
"""
