"""Each kernel in tests/kernels gives its source build's result, natively and through SPIR-V.

Comments at the top of a kernel may give its `options:`, a `tolerance:` for functions of reduced
precision, and the only `drivers:` that can run it from source.
"""

import re
import struct

import numpy as np
import pytest

from support.arguments import Image, Local, Sampler
from support.host import WORK_INPUT
from support.machine import ROOT, tool

KERNELS = ROOT / "tests/kernels"
NAMES = sorted(path.stem for path in KERNELS.glob("*.cl"))
REFERENCE_DRIVERS = ("pocl7", "intel2026")

# One for each fault that the obvious route to SPIR-V has. The rest run with --slow.
QUICK = {
    "cl20_workgroup",
    "cl30_atomics",
    "denorms_zero",
    "fp_contract_on",
    "goto_loops",
    "helper_names",
    "ifdef_fp16",
    "ifdef_version",
    "own_overloads",
    "select_shuffle",
    "vec3",
    "workitem_dim_over",
}


def setting(source, name):
    found = re.search(rf"^// {name}: (.*)$", source, re.MULTILINE)
    return found[1] if found else ""


def cases():
    for name in NAMES:
        marks = () if name in QUICK else pytest.mark.slow
        drivers = setting((KERNELS / f"{name}.cl").read_text(), "drivers").split()
        for driver in drivers or REFERENCE_DRIVERS:
            yield pytest.param(name, driver, marks=marks)


def build_each_way(project, host, driver, source, origins=("native", "spirv")):
    """A host on the driver, its source build, and the program from each origin."""
    options = setting(source, "options")
    targets = [{"native": "local", "spirv": "spirv"}[origin] for origin in origins]
    pack = project.pack_source(source, f'options = "{options}"', targets, driver=driver)
    customer = host(driver).open(pack, cache=False)
    loaded = {origin: customer.load("work", options, origins=[origin]) for origin in origins}
    assert [program.origin for program in loaded.values()] == list(origins)
    if driver == "pocl7":  # It has the features of 2.0, but takes them only as 3.0.
        options = options.replace("CL2.0", "CL3.0")
    return customer, customer.build_source(source, options), loaded


def assert_same_work(project, host, driver, name, **how):
    source = (KERNELS / f"{name}.cl").read_text()
    customer, reference, loaded = build_each_way(project, host, driver, source, **how)
    expected = customer.run_work(reference)
    assert not np.array_equal(expected, WORK_INPUT)
    tolerance = float(setting(source, "tolerance") or 1e-6)
    for origin, program in loaded.items():
        np.testing.assert_allclose(
            customer.run_work(program), expected, tolerance, tolerance, err_msg=origin
        )


@pytest.mark.parametrize(("name", "driver"), list(cases()))
def test_kernel_matches_its_source_build(project, host, name, driver):
    assert_same_work(project, host, driver, name)


@pytest.mark.parametrize(
    ("driver", "name"),
    [
        ("pocl3", "vec3"),  # from SPIR bitcode
        ("pocl3", "reduced_precision"),
        ("pocl3", "cl30_atomics"),  # from disguised source, as is the next
        ("rusticl", "aggregates"),
    ],
)
def test_drivers_without_spirv_get_a_native_binary(project, host, driver, name):
    assert_same_work(project, host, driver, name, origins=["native"])


# PoCL 3.1 lacks much of 2.0, and from source gives a size of 0 for a fourth dimension.
@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in NAMES if not name.startswith(("cl20", "cl30", "workitem_dim_over"))]
)
def test_pocl3_matches_its_source_build(project, host, name):
    assert_same_work(project, host, "pocl3", name, origins=["native"])


@pytest.mark.parametrize("name", ["kernel_calls_kernel", "fast_math"])
def test_clover_takes_the_module_and_its_flags(project, host, name):
    assert_same_work(project, host, "clover", name)


def with_arguments(project, host, driver, name):
    source = (KERNELS / "with_arguments" / f"{name}.cl").read_text()
    return build_each_way(project, host, driver, source)


@pytest.mark.slow
@pytest.mark.parametrize("driver", REFERENCE_DRIVERS)
def test_images_and_samplers(project, host, driver):
    random = np.random.default_rng(2)
    shape = (8, 8, 4)
    arguments = [
        Image(random.random(shape, np.float32)),
        Image(random.integers(0, 1000, shape, np.uint32)),
        Image(random.random((2, *shape), np.float32)),
        Sampler(addressing="clamp_to_edge", filter="linear"),
        Image(np.zeros(shape, np.float32)),
        Image(np.zeros(shape, np.uint32)),
    ]
    customer, reference, loaded = with_arguments(project, host, driver, "images")
    *_, colours, counts = customer.run(reference, "work", arguments, (8, 8), (4, 4))
    assert colours.all() and counts.all()
    for origin, program in loaded.items():
        results = customer.run(program, "work", arguments, (8, 8), (4, 4))
        np.testing.assert_allclose(results[-2], colours, 1e-6, err_msg=origin)
        np.testing.assert_array_equal(results[-1], counts, err_msg=origin)


@pytest.mark.parametrize("driver", REFERENCE_DRIVERS)
def test_arguments_of_each_kind(project, host, driver):
    settings = struct.pack("<b3xfffq", -3, 1, 2, 3, 1000)
    arguments = [
        WORK_INPUT,
        settings,
        np.frombuffer(settings, np.uint8),
        Local(64 * 4),
        np.int32(1),
        np.int8(-7),
        np.uint64(5 << 40),
        np.float32([1, 2, 3, 4]).tobytes(),
        bytes([8, 200]),
    ]
    # Worked out here, since from source PoCL lets a group's work-items share the struct they write.
    weights = np.float32([4, 2, 3])[(np.arange(256) ^ 63) % 3]
    expected = WORK_INPUT + weights + (-3 + 1000 + 1 - 7 + 5 + 3 + 200)
    customer, _, loaded = with_arguments(project, host, driver, "by_value")
    for origin, program in loaded.items():
        result = customer.run(program, "work", arguments, 256, 64)[0]
        np.testing.assert_allclose(result, expected, 1e-6, err_msg=origin)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pipes", "device_enqueue", "image_kinds"])
def test_what_the_test_host_cannot_launch_still_builds(project, host, name):
    customer, _, loaded = with_arguments(project, host, "intel2026", name)
    for program in loaded.values():
        assert "work" in customer.create_kernels(program)


@pytest.mark.slow
@pytest.mark.parametrize("driver", REFERENCE_DRIVERS)
def test_printf(project, host, driver):
    customer, reference, loaded = with_arguments(project, host, driver, "printing")
    for program in (reference, *loaded.values()):
        customer.run_work(program)
    customer.exit()
    printed = "plain\n-3  0.07 text k 0xff 1099511627776\n1,2,3,4 0.5,1.5\n"
    assert customer.output().count(printed) == 3, customer.output()


@pytest.mark.parametrize(
    ("expression", "driver", "is_fused"),
    [
        ("x * x + 1", "clover", False),
        ("fma(x, x, 1)", "clover", True),
        ("x * x + 1", "intel2026", True),
    ],
)
def test_only_an_implied_fma_is_dropped_and_only_where_it_is_emulated(
    project, host, layer, expression, driver, is_fused
):
    source = f"kernel void work(global float* data) {{ float x = *data; *data = {expression}; }}"
    host(driver, layer=layer).open(project.pack_source(source), cache=False).load()
    module = project.write("given.spv", layer.payloads()[0])
    listing = project.sandbox.run(tool("spirv-dis"), module).stdout
    assert (" fma " in listing, " mad " in listing) == (is_fused, not is_fused)
