"""Native first, SPIR-V on a mismatch, and a useful error when nothing is left."""

import pytest

from support.host import refused
from support.kernels import ADD, assert_adds
from support.layer import (
    CL_BUILD_PROGRAM_FAILURE,
    CL_INVALID_BINARY,
    CL_OUT_OF_HOST_MEMORY,
    CL_OUT_OF_RESOURCES,
)
from support.machine import ALL_DRIVERS


@pytest.mark.parametrize("driver", ALL_DRIVERS)
def test_a_pack_is_native_where_it_was_made(shared_pack, host, driver):
    product = host(driver).open(shared_pack(driver))
    program = product.load()
    assert program.origin == "native"
    assert_adds(product, program)
    product.exit()
    assert product.output() == ""


@pytest.mark.parametrize(
    ("made_on", "runs_on"),
    [
        ("pocl6", "pocl7"),
        ("pocl6", "intel2026"),
        ("pocl7", "pocl6"),  # which crashes on 7.1's binary
        ("intel2025", "intel2026"),
        ("intel2026", "intel2025"),
        ("pocl3", "clover"),
    ],
)
def test_another_driver_gets_spirv_and_never_the_binary(shared_pack, host, layer, made_on, runs_on):
    product = host(runs_on, layer=layer).open(shared_pack(made_on), cache=False)
    program = product.load()
    assert program.origin == "spirv"
    assert "native" in program.origins("skipped")
    assert layer.calls("clCreateProgramWithIL")[0].detail.endswith("-0")  # the first payload
    assert_adds(product, program)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("platform_name", "Other"),
        ("platform_version", "OpenCL 3.0 Other"),
        ("device_name", "Other"),
        ("device_version", "OpenCL 3.0 Other"),
        ("driver_version", "99.0"),
    ],
)
def test_each_part_of_the_identity_must_match(shared_pack, host, layer, query, value):
    layer.override(query, value)
    report = host("intel2026", layer=layer).open(shared_pack("intel2026")).query()
    assert report.origin == "spirv"
    assert value in report.text


@pytest.mark.parametrize("driver", ["pocl7", "intel2026"])
@pytest.mark.parametrize("refusal", ["create", "build"])
def test_a_refused_binary_falls_back(shared_pack, host, layer, driver, refusal):
    if refusal == "create":
        layer.refuse_binaries()
    else:
        layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, nth=1)
    product = host(driver, layer=layer).open(shared_pack(driver))
    program = product.load()
    assert (program.origins("failed"), program.origin) == (["native"], "spirv")
    assert layer.live_programs() == 1
    assert_adds(product, program)


def test_a_build_without_the_listed_kernels_does_not_count(shared_pack, host, layer):
    layer.override("kernel_names", "")
    with refused("NO_CANDIDATE") as caught:
        host("intel2026", layer=layer).open(shared_pack("intel2026")).load()
    assert caught.value.report.origins("failed") == ["native", "spirv", "translated"]
    assert layer.live_programs() == 0


@pytest.mark.parametrize("error", [CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES])
def test_running_out_of_memory_is_no_reason_to_fall_back(shared_pack, host, layer, error):
    layer.fail("clBuildProgram", error, nth=1)
    with refused("OUT_OF_MEMORY", "clBuildProgram"):
        host("intel2026", layer=layer).open(shared_pack("intel2026")).load()
    assert len(layer.payloads()) == 1


@pytest.mark.parametrize("driver", ["pocl3", "rusticl"])  # rusticl aborts on a foreign binary
def test_with_nothing_left_the_error_says_what_to_add(shared_pack, host, layer, driver):
    pack = shared_pack("pocl7", ("local",))
    (packed_for,) = host("pocl7").start().devices
    product = host(driver, layer=layer).open(pack).start()
    with refused("NO_CANDIDATE", product.devices[0], packed_for, "spirv", "Add the target 'local'"):
        product.load()
    assert layer.payloads() == []


def test_the_error_offers_spirv(project, host):
    pack = project.pack_source(ADD, targets=["local"], driver="intel2025")
    with refused("NO_CANDIDATE", "'spirv'") as caught:
        host("intel2026").open(pack).load()
    assert "native" in caught.value.report.origins("skipped")


def test_a_pack_in_memory_loads_and_its_program_outlives_it(shared_pack, host):
    product = host("intel2026").open(shared_pack("intel2026"), memory=True)
    program = product.load()
    product.close()
    assert program.origin == "native"
    assert_adds(product, program)


def test_a_cached_binary_that_exhausts_the_driver_is_dropped(shared_pack, host, layer):
    product = host("intel2026", layer=layer).open(shared_pack(None, ("spirv",)))
    product.load()
    layer.fail("clCreateProgramWithBinary", CL_OUT_OF_RESOURCES)
    rebuilt = product.load()
    assert (rebuilt.origins("failed"), rebuilt.origin) == (["cache"], "spirv")
    assert "CL_OUT_OF_RESOURCES (-5); the entry was dropped" in rebuilt.text


@pytest.mark.parametrize("driver", [pytest.param("pocl3", marks=pytest.mark.slow), "intel2026"])
def test_a_driver_that_reloads_only_compiled_objects(project, host, layer, driver):
    layer.act_like_macos()
    pack = project.pack_source(ADD, targets=["local"], driver=driver, layer=layer)
    assert str(CL_INVALID_BINARY) in [
        call.error for call in layer.calls("clCreateProgramWithBinary")
    ]
    layer.forget_calls()

    product = host(driver, layer=layer).open(pack)
    program = product.load()
    assert program.origin == "native"
    assert len(layer.calls("clLinkProgram")) == 1
    assert layer.live_programs() == 1
    assert_adds(product, program)


def test_a_driver_that_refuses_its_own_executables_works_with_the_cache_on(
    shared_pack, host, layer
):
    layer.act_like_macos()
    for _ in range(3):
        product = host("intel2026", layer=layer).open(shared_pack(targets=("spirv",)))
        assert_adds(product, product.load())
        product.exit()
