"""A pack with only `spirv` on a real NVIDIA GPU. scripts/test-nvidia runs these."""

import numpy as np
import pytest

from support import darktable
from support.corpus import (
    by_value_arguments,
    image_arguments,
    source_with_arguments,
)
from support.kernels import ADD, assert_adds
from support.traces import files_under

pytestmark = pytest.mark.nvidia


def test_darktable(project, host):
    product = host("nvidia").open(project.pack(darktable.manifest(["spirv"])))
    names = darktable.programs()
    loaded = dict(zip(names, product.load_batch(names, threads=16), strict=True))
    assert {program.origin for program in loaded.values()} == {"translated"}
    assert sum(map(len, map(product.create_kernels, loaded.values()))) == darktable.KERNEL_COUNT
    darktable.assert_images_match(product, loaded, darktable.source_results(product))


def test_translated_then_cache_leave_nothing_on_disk(project, host, sandbox):
    source = ADD.replace("work", "trade_secret") + "kernel void other(global float* x) {}"
    pack = project.pack_source(source)

    def traces():
        files = files_under(sandbox.home, sandbox.cache, sandbox.tmp)
        return [file for file in files if b"trade_secret" in file.read_bytes()]

    for origin in ("translated", "cache"):
        product = host("nvidia").start().open(pack)  # The driver may start first.
        for loaded in (product.load_kernel("work", "trade_secret"), product.load()):
            assert loaded.origin == origin
            assert_adds(product, loaded, kernel="trade_secret")
        assert traces() == []
        product.exit()
    host("nvidia").build_source(source)
    assert traces() != []  # So the search can find it.


@pytest.mark.parametrize(
    "options",
    [
        "-cl-std=CL2.0",
        "-cl-std=CL3.0 -cl-opt-disable",
        "-cl-fast-relaxed-math -cl-denorms-are-zero",
        "-cl-finite-math-only -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations",
        "-cl-fp32-correctly-rounded-divide-sqrt",
    ],
)
def test_the_compiler_takes_each_flag(project, host, options):
    product = host("nvidia").open(project.pack_source(ADD, f'options = "{options}"'))
    assert_adds(product, product.load("work", options, keep_build_log=True))


def from_source_and_pack(project, host, name):
    source = source_with_arguments(name)
    product = host("nvidia").open(project.pack_source(source))
    return product, (product.build_source(source), product.load())


def test_images_and_samplers(project, host):
    arguments = image_arguments()
    product, programs = from_source_and_pack(project, host, "images")
    expected, result = (product.run(one, "work", arguments, (8, 8), (4, 4)) for one in programs)
    np.testing.assert_allclose(result[-2], expected[-2], 1e-6)
    np.testing.assert_array_equal(result[-1], expected[-1])


def test_arguments_of_each_kind(project, host):
    arguments = by_value_arguments()
    product, programs = from_source_and_pack(project, host, "by_value")
    expected, result = (product.run(one, "work", arguments, 256, 64)[0] for one in programs)
    np.testing.assert_allclose(result, expected, 1e-6)


def test_printf(project, host):
    product, programs = from_source_and_pack(project, host, "printing")
    for program in programs:
        product.run_work(program)
    product.exit()
    lines = product.output().splitlines()
    assert lines[0] == "plain" and lines[:3] == lines[3:]
