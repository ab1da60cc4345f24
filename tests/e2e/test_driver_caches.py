"""Drivers write what they are given to disk. None of it may outlast the product."""

from pathlib import Path

import pytest

from support.ctypes_product import run_product
from support.host import refused
from support.machine import ALL_DRIVERS, SPIRV_DRIVERS
from support.traces import NamedKernel, files_under, private_folder

KERNEL = NamedKernel()
FIX = ("clpack_protect_driver_caches() at the top of main", "CLPACK_OPEN_ALLOW_DRIVER_CACHES")


@pytest.fixture
def pack(shared_pack):
    return shared_pack("pocl3", ("local",), KERNEL.source)


@pytest.fixture
def portable(shared_pack):
    return shared_pack(None, ("spirv",), KERNEL.source)


def drivers_files(sandbox):
    """Mesa compresses its cache, so any file counts, whatever is in it."""
    files = files_under(sandbox.home, sandbox.cache, sandbox.tmp)
    return [path for path in files if sandbox.cache / "clpack" not in path.parents]


@pytest.mark.parametrize("driver", ALL_DRIVERS)
def test_no_origin_leaves_code_or_names(driver, shared_pack, host, sandbox):
    if driver in SPIRV_DRIVERS:
        product = host(driver).open(shared_pack(driver, ("spirv", "local"), KERNEL.source))
        assert KERNEL.work(product) == "native"
        assert KERNEL.work(product, origins=["spirv"]) == "spirv"
        product.prepare(origins=["cache", "spirv"])
        assert KERNEL.work(product, origins=["cache"]) == "cache"
    else:
        product = host(driver).open(shared_pack(driver, ("local",), KERNEL.source))
        assert KERNEL.work(product) == "native"
    folder = private_folder(product)
    assert folder.stat().st_mode & 0o777 == 0o700
    product.exit()
    assert not folder.exists()
    assert KERNEL.left_behind(sandbox) == drivers_files(sandbox) == []


def test_an_inherited_record_of_the_drivers_settings_is_ignored(pack, host, sandbox):
    product = host("pocl3", env={"CLPACK_DRIVER_SETTINGS": "read: POCL_CACHE_DIR"}).open(pack)
    KERNEL.work(product)
    product.exit()
    assert KERNEL.left_behind(sandbox) == []


def test_of_inherited_saved_variables_only_the_drivers_are_restored(pack, host):
    inherited = {
        "CLPACK_DRIVER_CACHES": "0:/none",
        "CLPACK_SAVED_GCONV_PATH": "=/none",
        "CLPACK_SAVED_POCL_CACHE_DIR": "=/users-own",
    }
    product = host("pocl3", env=inherited).open(pack)
    KERNEL.work(product)
    assert product.getenv("GCONV_PATH") is None
    assert product.getenv("POCL_CACHE_DIR") == "/users-own"


def test_without_protection_the_search_finds_pocls_files(pack, host, sandbox):
    product = host("pocl3").open(pack, allow_driver_caches=True)
    KERNEL.work(product)
    assert product.getenv("POCL_CACHE_DIR") is None
    product.exit()
    assert KERNEL.left_behind(sandbox)
    assert set(KERNEL.left_behind(sandbox)) <= set(files_under(sandbox.cache / "pocl"))


def test_without_protection_mesa_writes_too(portable, host, sandbox):
    product = host("clover").open(portable, allow_driver_caches=True)
    KERNEL.work(product)
    product.exit()
    assert [path for path in drivers_files(sandbox) if path.name != "index"]


def test_the_users_own_cache_setting_is_overridden(pack, host, sandbox):
    product = host("pocl3", env={"POCL_CACHE_DIR": sandbox.home / "mine"}).open(pack)
    KERNEL.work(product)
    product.exit()
    assert drivers_files(sandbox) == []


def test_a_variable_that_the_host_changes_afterwards_is_noticed(pack, sandbox, keys):
    script = """
product = Product(sys.argv[1]).open(*sys.argv[2:])
os.environ["POCL_CACHE_DIR"] = os.environ["HOME"]
product.load()
"""
    done = run_product(sandbox, script, pack, keys, driver="pocl3", status=1)
    assert "POCL_CACHE_DIR was changed" in done.stderr
    assert KERNEL.left_behind(sandbox) == []


@pytest.mark.parametrize("driver", ["pocl3", "pocl7", "clover"])
def test_too_late_for_a_driver_that_writes(driver, pack, portable, host, sandbox, layer):
    pack = pack if driver == "pocl3" else portable
    product = host(driver, layer=layer).start().open(pack)
    with refused("DRIVER_CACHE", *FIX):
        product.load()
    assert layer.payloads() == []
    assert KERNEL.left_behind(sandbox) == []
    KERNEL.work(product.open(pack, allow_driver_caches=True))


def test_too_late_does_not_matter_to_a_driver_that_writes_nothing(portable, host, sandbox):
    product = host("intel2026").start().open(portable)
    assert [KERNEL.work(product), KERNEL.work(product)] == ["spirv", "cache"]
    product.exit()
    assert KERNEL.left_behind(sandbox) == drivers_files(sandbox) == []


def test_protecting_at_the_top_of_main_is_the_fix(pack, host, sandbox):
    product = host("pocl3")
    product.protect()
    KERNEL.work(product.start().open(pack))
    product.exit()
    assert KERNEL.left_behind(sandbox) == drivers_files(sandbox) == []


def test_clover_is_protected_when_the_first_queue_comes_after_the_load(portable, sandbox, keys):
    script = f"""
product = Product(sys.argv[1]).open(*sys.argv[2:])
product.load(launch=b"{KERNEL.name}")
"""
    run_product(sandbox, script, portable, keys, driver="clover")
    assert drivers_files(sandbox) == []


@pytest.mark.parametrize(
    "driver",
    [
        *("clover", "rusticl", "pocl3", "neo22:dg2", "rocm5:gfx1030"),
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("neo-sid:bmg", "rocm-sid:gfx1201")),
    ],
)
def test_no_cache_opens_late_with_the_users_own_settings(driver, portable, host, sandbox):
    """Some drivers read their cache settings at their first build, which may be the host's own."""
    product = host(driver).open(portable)
    with refused("NO_CANDIDATE"):
        product.load(origins=["native"])
    product.build_source("kernel void the_hosts_own() {}")
    product.create_kernels(product.load())
    product.exit()
    assert drivers_files(sandbox) == []
    assert "error" not in product.output()


def test_a_second_driver_is_protected_after_a_load_on_the_first(portable, host, sandbox):
    # On Debian 13, PoCL 7.1 beside Intel 2026 crashes any program that lists the platforms.
    product = host("pocl7+intel2025", env={"OCL_ICD_PLATFORM_SORT": "none"})
    product.open(portable)
    names = set()
    for platform in (0, 1):
        names.update(product.start(platform).devices)
        KERNEL.work(product)
    product.exit()
    assert len(names) == 2
    assert KERNEL.left_behind(sandbox) == drivers_files(sandbox) == []


def test_a_report_says_when_a_drivers_cache_is_unchecked(portable, host, layer):
    product = host("intel2026", layer=layer).open(portable)
    assert "unchecked" not in product.load().text
    layer.override("platform_name", "Acme OpenCL")
    assert "this driver's cache is unchecked" in product.load().text


def test_so_is_that_of_amds_hsail_driver(portable, host, layer):
    layer.override("driver_version", "3584.0 (PAL,HSAIL)")
    assert "cache is unchecked" in host("rocm5:gfx1030", layer=layer).open(portable).load().text


def test_opencl_on_12_is_refused_because_its_cache_has_no_switch(portable, host, layer):
    layer.override("platform_name", "OpenCLOn12")
    product = host("intel2026", layer=layer).open(portable)
    with refused("DRIVER_CACHE", "no setting that prevents it"):
        product.load()
    assert layer.payloads() == []


def test_clvk_is_redirected(portable, host, layer):
    layer.override("platform_name", "clvk")
    product = host("intel2026", layer=layer).open(portable)
    assert Path(product.getenv("CLVK_COMPILER_TEMP_DIR")).parent == private_folder(product)
    product.load()
    assert (private_folder(product) / "clvk").is_dir()
