"""load_kernel: one kernel, from the least work."""

import numpy as np
import pytest

from support import darktable
from support.host import WORK_INPUT, refused
from support.kernels import assert_adds
from support.machine import tool

DRIVER = "intel2026"
TABLE_ENTRY = 0x12345678

KERNELS = f"""
#ifndef STEP
#define STEP 0
#endif
constant uint table[] = {{{TABLE_ENTRY}, 2}};
float look_up(float x) {{ return table[x >= 0]; }}
kernel void add_one(global float* x) {{ x[get_global_id(0)] += 1 + STEP; }}
kernel void add_two(global float* x) {{ x[get_global_id(0)] += look_up(x[get_global_id(0)]); }}
kernel void add_three(global float* x) {{
  local float tile[64];
  tile[get_local_id(0)] = 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] += tile[63 - get_local_id(0)];
}}
"""
AMOUNTS = {"add_one": 1, "add_two": 2, "add_three": 3}

SHARING = """
global float kept[256];
kernel void save(global float* x) { kept[get_global_id(0)] = x[get_global_id(0)]; }
kernel void add_saved(global float* x) { x[get_global_id(0)] += kept[get_global_id(0)]; }
kernel void add_one(global float* x) { x[get_global_id(0)] += 1; }
"""


@pytest.fixture
def portable(shared_pack):
    return shared_pack(targets=("spirv",), source=KERNELS)


def builds(layer):
    """A build of SPIR-V is followed by one of its binary, which does not count."""
    return len(layer.calls("clBuildProgram")) - len(layer.calls("clCreateProgramWithIL"))


@pytest.mark.parametrize(
    ("driver", "origin"),
    [("intel2026", "spirv"), ("pocl7", "spirv"), ("clover", "spirv"), ("pocl3", "translated")],
)
@pytest.mark.parametrize("name", ["add_one", "add_two"])
def test_only_the_kernel_and_what_it_reaches_are_built(portable, host, layer, driver, origin, name):
    product = host(driver, layer=layer).open(portable, cache=False)
    kernel = product.load_kernel("work", name)
    assert kernel.origin == origin
    given = layer.payloads()[0] if origin == "spirv" else layer.texts()[0].encode()
    assert [one for one in AMOUNTS if one.encode() in given] == [name]
    entry = TABLE_ENTRY.to_bytes(4, "little") if origin == "spirv" else str(TABLE_ENTRY).encode()
    assert (entry in given) == (name == "add_two")
    product.close()
    assert_adds(product, kernel, AMOUNTS[name])


def test_a_kernels_build_is_cached_for_it_alone(portable, host):
    host(DRIVER).open(portable).load_kernel("work", "add_three")
    product = host(DRIVER).open(portable)
    kernel = product.load_kernel("work", "add_three")
    assert kernel.origin == "cache"
    assert_adds(product, kernel, 3)
    assert product.query().origin == "spirv"
    assert product.load_kernel("work", "add_one").origin == "spirv"


@pytest.mark.parametrize("origin", ["native", "cache"])
def test_a_binary_is_loaded_once_for_all_kernels(shared_pack, portable, host, layer, origin):
    pack = shared_pack(DRIVER, source=KERNELS) if origin == "native" else portable
    host(DRIVER).open(pack).prepare()
    product = host(DRIVER, layer=layer).open(pack)
    for name, amount in AMOUNTS.items():
        kernel = product.load_kernel("work", name)
        assert kernel.origin == origin
        assert_adds(product, kernel, amount)
    assert builds(layer) == 1


def test_a_loaded_program_is_used_until_it_is_released(portable, host, layer):
    product = host(DRIVER, layer=layer).open(portable, cache=False)
    product.release(product.load())
    assert layer.live_programs() == 0
    program = product.load()
    kernel = product.load_kernel("work", "add_two")
    assert (kernel.origin, builds(layer)) == ("spirv", 2)
    product.release(program)
    assert_adds(product, kernel, 2)
    product.release(kernel)
    product.close()
    assert layer.live_programs() == 0


def test_each_context_and_each_value_of_a_constant_has_its_own_program(shared_pack, host):
    settings = 'constants = { STEP = { type = "int", default = 0 } }'
    product = host(DRIVER).open(shared_pack(targets=("spirv",), source=KERNELS, settings=settings))
    for step in (10, 20, 10):
        product.start()
        assert_adds(product, product.load_kernel("work", "add_one", f"-DSTEP={step}"), 1 + step)
        assert_adds(product, product.load_kernel("work", "add_one", "-DSTEP=5"), 6)


def test_loading_every_kernel_ends_in_one_build_of_the_program(portable, host, layer):
    product = host(DRIVER, layer=layer).open(portable, cache=False)
    for name, amount in [*AMOUNTS.items()] * 2:
        assert_adds(product, product.load_kernel("work", name), amount)
    assert builds(layer) == 2


@pytest.mark.parametrize("origin", ["spirv", "translated"])
@pytest.mark.parametrize("first", ["program", "save", "add_one"])
def test_kernels_share_program_scope_variables(shared_pack, host, origin, first):
    options = "-cl-std=CL2.0"
    pack = shared_pack(targets=("spirv",), source=SHARING, settings=f'options = "{options}"')
    product = host(DRIVER).open(pack, cache=False)

    def kernel(name):
        return product.load_kernel("work", name, options, origins=[origin])

    if first == "add_one":
        assert "for this kernel alone" in kernel(first).text
    saver = (
        product.load("work", options, origins=[origin]) if first == "program" else kernel("save")
    )
    product.run_work(saver, "save")
    np.testing.assert_array_equal(product.run_work(kernel("add_saved")), WORK_INPUT * 2)


def test_an_unknown_kernel_is_refused_before_any_build(portable, host, layer):
    product = host(DRIVER, layer=layer).open(portable)
    with refused("NO_SUCH_KERNEL", "'add_four'", "add_one, add_three, add_two"):
        product.load_kernel("work", "add_four")
    assert builds(layer) == 0


def test_cut_modules_of_a_real_program_are_valid_and_compute_the_same(project, host, layer):
    pack = project.pack(darktable.manifest(["spirv"], darktable.IMAGE_PROGRAMS))
    product = host(DRIVER, layer=layer).open(pack, cache=False)
    expected = darktable.source_results(product)
    for run, pixels in zip(darktable.IMAGE_RUNS, expected, strict=True):
        kernel = product.open(pack, cache=False).load_kernel(run.program, run.kernel)
        np.testing.assert_allclose(run(product, kernel), pixels, 1e-5, 1e-5)
    for module in layer.payloads()[::2]:
        project.sandbox.run(tool("spirv-val"), project.write("cut.spv", module))
