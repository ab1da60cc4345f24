"""samples/formula, against the same kernel built from the library's source."""

import re

import numpy as np
import pytest

from support.machine import ALL_DRIVERS, BUILD, ROOT, built
from support.project import Keys

FOLDER = ROOT / "samples/formula"
FORMULA = "marble(at) * clouds(at.yx, 3) * 2.0f"
TEXT = re.search(r'R"\((.*)\)";', (FOLDER / "main.cpp").read_text(), re.DOTALL)[1] + FORMULA + ";}"
WIDTH, HEIGHT = 960, 540
DRIVERS = [
    pytest.param(one, marks=() if one == "pocl7" else pytest.mark.slow)
    for one in ALL_DRIVERS
    if one != "clover"
]


@pytest.mark.parametrize("driver", [*DRIVERS, pytest.param("nvidia", marks=pytest.mark.nvidia)])
def test_it_draws_what_the_source_build_does(sandbox, host, driver):
    done = sandbox.run(built("bin/sample_formula"), FORMULA, "out.bmp", driver=driver)
    assert "formula: translated" in done.stdout
    drawn = np.frombuffer((sandbox.root / "out.bmp").read_bytes()[54:], np.uint8)

    product = host(driver)
    library = (FOLDER / "textures.cl").read_text()
    library = library.replace('#include "textures.h"', (FOLDER / "textures.h").read_text())
    program = product.build_source(TEXT.replace('#include "textures.cl"', library))
    (pixels,) = product.run(program, "draw", [np.zeros(WIDTH * HEIGHT, np.uint32)], (WIDTH, HEIGHT))
    expected = pixels.view(np.uint8)
    assert expected[::4].std() > 20
    # A driver may fuse other products than from source, which can round a colour the other way.
    differences = np.abs(drawn.astype(int) - expected)
    assert differences.max() <= 1 and differences.mean() < 0.001


def test_its_kernel_builds_on_amds_runtime(host):
    keys = Keys(BUILD / "clpack-keys/development")
    product = host("rocm5:gfx1030")
    product.set_keys([keys.sign_pub], [keys.product_pem])
    program = product.open(built("samples/formula/formula.clpack")).build(TEXT)
    assert product.create_kernels(program) == ["draw"]


def test_a_mistake_is_shown_in_the_formula_and_the_executable_has_no_secret(sandbox):
    sample = built("bin/sample_formula")
    said = sandbox.run(sample, "smooth_noise(at)", "out.bmp", driver="pocl3", status=1).stderr
    assert "formula:1:" in said and "lattice" not in said
    assert b"lattice_value" not in sample.read_bytes()
