"""A GPU's cached machine code outlasts an update of its driver. These drivers launch nothing."""

import pytest

from support.traces import NamedKernel

KERNEL = NamedKernel()


@pytest.fixture
def pack(shared_pack):
    return shared_pack(None, ("spirv",), KERNEL.source)


def origin_on(product, pack):
    program = product.open(pack).load()
    assert KERNEL.name in product.create_kernels(program)
    product.exit()
    return program.origin


@pytest.mark.parametrize(
    ("driver", "first"),
    [("rocm5:gfx1030", "translated"), pytest.param("neo-sid:dg2", "spirv", marks=pytest.mark.slow)],
)
def test_a_later_driver_takes_the_entry_and_an_earlier_one_does_not(
    driver, first, pack, host, layer
):
    origins = []
    for version in ("4000.0", "4001.0", "3999.0", "4000.0"):
        layer.override("driver_version", version)
        origins.append(origin_on(host(driver, layer=layer), pack))
    assert origins == [first, "cache", first, "cache"]


def test_a_users_extra_options_get_an_entry_of_their_own(pack, host):
    fast = {"AMD_OCL_BUILD_OPTIONS_APPEND": "-cl-fast-relaxed-math"}
    for env in (fast, None):
        assert origin_on(host("rocm5:gfx1030", env=env), pack) == "translated"


def test_another_gpu_does_not(pack, host):
    for processor in ("gfx1030", "gfx906"):
        assert origin_on(host(f"rocm5:{processor}"), pack) == "translated"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "origin"),
    [
        ("rocm5:gfx1030", "rocm-sid:gfx1030", "cache"),
        # 22.43 builds into Intel's older format, which no native payload may have either.
        ("neo22:dg2", "neo-sid:dg2", "spirv"),
    ],
)
def test_two_real_releases(old, new, origin, pack, host):
    assert origin_on(host(old), pack) != "cache"
    assert origin_on(host(new), pack) == origin
