"""Each kernel in tests/kernels gives its source build's result, on each driver that builds it.

Comments in a kernel may give its `// options: ...`, a `// tolerance: ...` for functions of reduced
precision, and `// wrong from source on DRIVER...: why` where a driver is no reference.
Only the selected cases are packed, so `-k NAME` is quick.
"""

import numpy as np
import pytest

from support.comparison import (
    TARGETS,
    Failure,
    Program,
    has_origin,
    setting,
    source_options,
)
from support.corpus import (
    CORPUS,
    REFERENCE_DRIVERS,
    assert_same_result,
    by_value_arguments,
    image_arguments,
    source_with_arguments,
)
from support.host import WORK_INPUT
from support.machine import ALL_DRIVERS, tool

DRIVERS = (*REFERENCE_DRIVERS, *(one for one in ALL_DRIVERS if one not in REFERENCE_DRIVERS))
ORIGINS = ("spirv", "native", "translated")

# The driver cannot run these from SPIR-V, so a load of that target is translated.
TRANSLATED_ON_POCL_6 = {"async_copies", "cl30_subgroup_extensions", "khr_optional_extensions"}


def cases():
    for driver in DRIVERS:
        for origin in ORIGINS:
            is_quick = driver in (("pocl3",) if origin == "translated" else REFERENCE_DRIVERS)
            marks = () if is_quick else pytest.mark.slow
            # Clover takes SPIR-V, and its OpenCL C compiler fails on most kernels.
            if has_origin(driver, origin) and (driver, origin) != ("clover", "translated"):
                yield from (pytest.param(name, driver, origin, marks=marks) for name in CORPUS)


def selected_names(request, driver, origin):
    """The kernels that this run compares on a driver through an origin."""
    for item in request.session.items:
        if getattr(item, "function", None) is request.function:
            case = item.callspec.params
            if (case["driver"], case["origin"]) == (driver, origin):
                yield case["name"]


@pytest.mark.parametrize(("name", "driver", "origin"), list(cases()))
def test_kernel_matches_its_source_build(request, comparison, source_result, name, driver, origin):
    expected = source_result(name, driver)
    if isinstance(expected, Failure):
        pytest.skip(f"{driver} has no sound source build of the kernel")
    names = selected_names(request, driver, origin)
    built = [CORPUS[one] for one in names if not isinstance(source_result(one, driver), Failure)]
    comparison.pack(driver, origin, built)
    if (driver, origin) == ("pocl6", "spirv") and name in TRANSLATED_ON_POCL_6:
        assert isinstance(comparison.from_pack(driver, origin, CORPUS[name]), Failure)
        origin = "translated"
    result = comparison.from_pack(driver, origin, CORPUS[name])
    assert_same_result(result, expected, CORPUS[name].tolerance)


@pytest.mark.parametrize("name", CORPUS)
def test_kernel_is_compared_on_some_driver(source_result, name):
    failures = []
    for driver in REFERENCE_DRIVERS:
        result = source_result(name, driver)
        if not isinstance(result, Failure):
            return
        failures.append(f"{driver}: {result}")
    pytest.fail("\n".join(failures), pytrace=False)


@pytest.mark.parametrize(
    ("name", "driver", "origin"),
    [
        ("vec3", "pocl3", "native"),
        ("reduced_precision", "pocl3", "native"),
        ("cl30_atomics", "pocl3", "native"),
        ("load_between_barriers", "pocl6", "spirv"),
        ("vec3", "rusticl", "native"),
        ("kernel_calls_kernel", "clover", "spirv"),
        ("kernel_calls_kernel", "clover", "native"),
        ("fast_math", "clover", "spirv"),
        ("fast_math", "clover", "native"),
        ("doubles", "clover", "spirv"),
        ("half_arithmetic", "clover", "spirv"),
        ("volatile_objects", "clover", "spirv"),
        ("pointer_retyping", "rusticl", "translated"),
        ("cl20_atomics", "rusticl", "native"),
        ("cl20_program_variables", "pocl3", "native"),
    ],
)
def test_a_sample_on_the_other_drivers(comparison, source_result, name, driver, origin):
    expected = source_result(name, driver)
    assert not isinstance(expected, Failure), expected
    result = comparison.from_pack(driver, origin, CORPUS[name])
    assert_same_result(result, expected, CORPUS[name].tolerance)


@pytest.mark.parametrize(("target", "origin"), [("spirv", "translated"), ("local", "native")])
def test_pocl_6_gets_no_spirv_that_would_abort_it(project, host, source_result, target, origin):
    pack = project.pack_source(CORPUS["async_copies"].source, "", [target], driver="pocl6")
    customer = host("pocl6").open(pack)
    program = customer.load()
    assert program.origin == origin
    assert_same_result(customer.run_work(program), source_result("async_copies", "pocl6"))


@pytest.mark.parametrize(
    ("name", "driver", "origin"),
    [
        ("conditional_barrier_tail", "pocl3", "translated"),
        ("conditional_barrier_tail", "pocl6", "spirv"),
        ("conditional_barrier_tail", "pocl7", "native"),
        *(("load_between_barriers", "pocl7", origin) for origin in ORIGINS),
        ("hidden_loads_between_barriers", "pocl7", "spirv"),
        ("hidden_loads_between_barriers", "pocl7", "translated"),
        ("private_initializers_large", "clover", "spirv"),
        ("unaligned_copy_large", "clover", "spirv"),
    ],
)
def test_a_pack_is_right_where_the_drivers_source_build_is_not(comparison, name, driver, origin):
    program = CORPUS[name]
    expected = comparison.from_source("intel2026", program)
    own = comparison.from_source(driver, program)
    assert isinstance(own, Failure) or not np.allclose(own, expected)
    assert_same_result(comparison.from_pack(driver, origin, program), expected)


def test_a_table_longer_than_one_spirv_instruction_can_hold(comparison):
    table = np.arange(70_000) * 7919 % 65_521
    source = f"""constant ushort table[] = {{{",".join(map(str, table))}}};
    kernel void work(global float* x) {{
      x[get_global_id(0)] = table[69999 - get_global_id(0) * 274];
    }}"""
    expected = table[69_999 - np.arange(256) * 274]
    for driver in REFERENCE_DRIVERS:
        for origin in ORIGINS:
            result = comparison.from_pack(driver, origin, Program("long_table", source))
            assert_same_result(result, expected)


def with_arguments(project, host, driver, name):
    """A host on the driver, its source build, and the program from each origin."""
    source = source_with_arguments(name)
    options = setting(source, "options")
    targets = sorted({TARGETS[origin] for origin in ORIGINS})
    pack = project.pack_source(source, f'options = "{options}"', targets, driver=driver)
    customer = host(driver).open(pack, cache=False)
    loaded = {origin: customer.load("work", options, origins=[origin]) for origin in ORIGINS}
    assert [program.origin for program in loaded.values()] == list(ORIGINS)
    return customer, customer.build_source(source, source_options(driver, options)), loaded


@pytest.mark.slow
@pytest.mark.parametrize("driver", REFERENCE_DRIVERS)
def test_images_and_samplers(project, host, driver):
    arguments = image_arguments()
    customer, reference, loaded = with_arguments(project, host, driver, "images")
    *_, colours, counts = customer.run(reference, "work", arguments, (8, 8), (4, 4))
    assert colours.all() and counts.all()
    for origin, program in loaded.items():
        results = customer.run(program, "work", arguments, (8, 8), (4, 4))
        np.testing.assert_allclose(results[-2], colours, 1e-6, err_msg=origin)
        np.testing.assert_array_equal(results[-1], counts, err_msg=origin)


@pytest.mark.parametrize("driver", REFERENCE_DRIVERS)
def test_arguments_of_each_kind(project, host, driver):
    arguments = by_value_arguments()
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
    assert customer.output().count(printed) == 1 + len(ORIGINS), customer.output()


@pytest.mark.parametrize(
    ("expression", "driver", "expected"),
    [
        ("x * x + 1", "clover", " mad "),
        ("fma(x, x, 1)", "clover", " fma "),
        ("x * x + 1", "pocl7", " fma "),
        ("x * x + 1", "intel2026", "llvm.fmuladd.f32"),
        ("fma(x, x, 1)", "intel2026", " fma "),
    ],
)
def test_only_an_implied_fma_takes_the_drivers_own_form(
    project, host, layer, expression, driver, expected
):
    source = f"""kernel void work(global float* data) {{
      float x = data[get_global_id(0)];
      *data = {expression};
    }}"""
    host(driver, layer=layer).open(project.pack_source(source), cache=False).load()
    module = project.write("given.spv", layer.payloads()[0])
    listing = project.sandbox.run(tool("spirv-dis"), module).stdout
    assert [one for one in (" fma ", " mad ", "llvm.fmuladd.f32") if one in listing] == [expected]


@pytest.mark.parametrize("driver", ["pocl7", "intel2026"])
@pytest.mark.parametrize(
    "name",
    [
        "conditional_barrier_tail",
        "load_between_barriers",
        "hidden_loads_between_barriers",
        "images",
    ],
)
def test_a_module_stays_valid_when_adapted_to_a_driver(project, host, layer, driver, name):
    source = CORPUS[name].source if name in CORPUS else source_with_arguments(name)
    host(driver, layer=layer).open(project.pack_source(source), cache=False).load()
    project.sandbox.run(tool("spirv-val"), project.write("given.spv", layer.payloads()[0]))
