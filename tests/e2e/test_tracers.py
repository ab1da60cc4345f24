"""Tools that sit between a product and its driver get no code, or the load is refused."""

import pytest

from support.host import refused
from support.loaders import other_loader
from support.logger import WAYS_IN, Logger
from support.machine import ALL_DRIVERS, tool
from support.traces import NamedKernel

KERNEL = NamedKernel()
INTERCEPT_LAYERS_SYMBOL = "_binary_kernels_builtin_kernels_cl_start"
ASKS_BACK = {"CLPACK_TEST_ASKS_BACK": "1"}


@pytest.fixture
def pack(shared_pack):
    return shared_pack(None, ("spirv",), KERNEL.source)


def start(host, driver, logger, env=None, **options):
    return host(driver, env=logger.variables | (env or {}), preload=logger.preload, **options)


def assert_logger_sees_only_the_hosts_own(product, logger):
    assert not logger.saw(KERNEL.name)
    own = NamedKernel()
    product.build_source(own.source)
    assert logger.saw(own.name)


@pytest.mark.parametrize(
    ("driver", "way"),
    [
        pytest.param(driver, way, marks=[] if quick else pytest.mark.slow)
        for driver in ALL_DRIVERS
        for way in WAYS_IN
        for quick in [driver == "intel2026" or (way == "layer" and driver in ("pocl3", "clover"))]
    ]
    + [pytest.param("nvidia", way, marks=pytest.mark.nvidia) for way in WAYS_IN],
)
def test_an_unknown_tool_gets_no_code(driver, way, pack, host, sandbox):
    """Mesa's programs do hand back their text or SPIR-V, so the logger does not ask there."""
    logger = Logger(sandbox, way)
    is_mesa = driver in ("clover", "rusticl")
    product = start(host, driver, logger, {} if is_mesa else ASKS_BACK).open(pack)
    assert [KERNEL.work(product) == "cache" for _ in range(2)] == [False, True]
    product.open(pack, cache=False)
    KERNEL.work(product, origins=["spirv" if driver == "clover" else "translated"])
    assert_logger_sees_only_the_hosts_own(product, logger)


@pytest.mark.parametrize("driver", ["rocm5:gfx1030", "neo22:dg2"])
def test_nor_from_the_gpu_makers_drivers(driver, pack, host, sandbox):
    logger = Logger(sandbox, "layer")
    product = start(host, driver, logger, ASKS_BACK).open(pack)
    product.load_kernel("work", KERNEL.name)
    assert_logger_sees_only_the_hosts_own(product, logger)


@pytest.mark.parametrize("loader", ["khronos", "ocl-icd-2.3.4"])
@pytest.mark.parametrize("driver", ["pocl7", "intel2026"], ids=["icd 2", "icd 1"])
def test_other_loaders_and_both_versions_of_cl_khr_icd(driver, loader, pack, host, sandbox):
    logger = Logger(sandbox, "layer")
    path = {"LD_LIBRARY_PATH": other_loader(loader, sandbox.root / "loader")}
    product = start(host, driver, logger, ASKS_BACK | path).open(pack)
    assert KERNEL.work(product) == "spirv"
    assert_logger_sees_only_the_hosts_own(product, logger)


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_known_tool_is_refused_by_name_unless_the_product_allows_it(
    way, pack, host, sandbox, layer
):
    logger = Logger(sandbox, way, exported=INTERCEPT_LAYERS_SYMBOL)
    product = start(host, "intel2026", logger, layer=layer).open(pack)
    for call in (product.load, product.prepare):
        with refused("TRACED", "Intercept Layer"):
            call()
    assert product.query().origin == "none"
    with refused("TRACED"):
        product.load_kernel("work", KERNEL.name)
    assert layer.payloads() == layer.texts() == []
    KERNEL.work(product.open(pack, allow_tracing=True))


def test_a_tool_is_known_by_its_librarys_name(pack, host, sandbox):
    logger = Logger(sandbox, "preloaded")
    logger.preload = str(logger.library.rename(logger.folder / "libunitrace_tool.so"))
    with refused("TRACED", "unitrace"):
        start(host, "intel2026", logger).open(pack).load()


@pytest.mark.parametrize(("driver", "is_refused"), [("rocm5:gfx1030", True), ("intel2026", False)])
def test_an_agent_counts_only_on_amds_driver(driver, is_refused, pack, host, sandbox):
    product = host(driver, env={"CL_AGENT": sandbox.root / "agent.so"}).open(pack)
    if is_refused:
        with refused("TRACED", "CL_AGENT"):
            product.load()
    else:
        KERNEL.work(product)


@pytest.mark.slow
def test_oclgrind_itself_gets_nothing(pack, host, sandbox):
    command = [tool("oclgrind"), "--dump-spir"]
    with refused("TRACED", "Oclgrind"):
        host(wrapper=command).open(pack).load()
    assert KERNEL.traces(sandbox.root) == []


@pytest.mark.slow
def test_ltrace_sees_no_call_that_carries_code(pack, host, sandbox):
    trace = sandbox.root / "trace"
    command = [tool("ltrace"), "-o", trace, "-s", "100000", "-l", "libOpenCL.so*"]
    product = host("pocl3", wrapper=command).open(pack)
    product.load()
    assert "Program" not in trace.read_text()
    product.build_source("kernel void the_hosts_own() {}")
    assert "clBuildProgram" in trace.read_text()


def test_a_driver_that_is_oclgrind_is_refused(pack, host, layer):
    layer.override("platform_name", "Oclgrind")
    with refused("TRACED", "Oclgrind"):
        host("intel2026", layer=layer).open(pack).load()
    assert layer.payloads() == layer.texts() == []
