"""On PoCL the cache fills by itself, with the files that the driver compiles."""

import itertools

import numpy as np
import pytest

from support.comparison import source_options
from support.corpus import CORPUS
from support.host import WORK_INPUT
from support.traces import NamedKernel, cache_entries, files_under, private_folder

KERNEL = NamedKernel()
FIRST_ORIGINS = {"pocl3": "translated", "pocl6": "spirv", "pocl7": "spirv"}


@pytest.fixture
def pack(shared_pack):
    return shared_pack(None, ("spirv",), KERNEL.source)


def compiled_files(product):
    """The inode of each, by its path, so that a file that was written again differs."""
    paths = files_under(private_folder(product) / "pocl")
    return {path: path.stat().st_ino for path in paths if path.suffix in (".bc", ".so")}


def launch(product, program, local_size=64):
    """Runs the kernel, and says whether PoCL had to compile for that launch."""
    before = compiled_files(product)
    (result,) = product.run(program, KERNEL.name, [WORK_INPUT], WORK_INPUT.size, local_size)
    assert (result == WORK_INPUT * 2 + 1).all()
    return compiled_files(product) != before


@pytest.mark.parametrize("driver", FIRST_ORIGINS)
def test_later_starts_compile_only_new_launches(driver, pack, host, sandbox, layer):
    starts = [
        (FIRST_ORIGINS[driver], {64: True}),
        ("cache", {64: False, 32: True}),
        ("cache", {64: False, 32: False}),
    ]
    for origin, compiles in starts:
        layer.forget_calls()
        product = host(driver, layer=layer).open(pack)
        program = product.load()
        product.close()
        assert program.origin == origin
        parsed = layer.calls("clCreateProgramWithSource") + layer.calls("clCreateProgramWithIL")
        assert bool(parsed) == (origin != "cache")
        assert {size: launch(product, program, size) for size in compiles} == compiles
        product.exit()
    assert len(cache_entries(sandbox)) == 1
    assert KERNEL.traces(sandbox.root, "/dev/shm") == []


@pytest.mark.parametrize("driver", FIRST_ORIGINS)
def test_a_native_binary_compiles_each_launch_once(driver, project, host, sandbox):
    settings = "local_sizes = [[16]]"
    pack = project.pack_source(KERNEL.source, settings, ["local"], driver=driver)
    starts = [({16: False}, 0), ({64: True}, 1), ({64: False, 32: True}, 1), ({32: False}, 1)]
    for compiles, entries in starts:
        product = host(driver).open(pack)
        program = product.load()
        assert program.origin == "native"
        assert {size: launch(product, program, size) for size in compiles} == compiles
        product.exit()
        assert len(cache_entries(sandbox)) == entries
    assert KERNEL.traces(sandbox.cache, sandbox.home, "/dev/shm") == []

    (entry,) = cache_entries(sandbox)
    entry.write_bytes(entry.read_bytes()[1:])
    for compiles in (True, False):
        product = host(driver).open(pack)
        assert launch(product, product.load()) == compiles
        product.exit()
    for cache, origins in ((False, ["native", "cache"]), (True, ["native"])):
        product = host(driver).open(pack, cache=cache)
        assert launch(product, product.load(origins=origins))


@pytest.mark.parametrize("then", ["release", "load"])
def test_a_product_that_never_exits_has_its_launches_cached(then, pack, host):
    product = host("pocl3").open(pack)
    program = product.load()
    assert launch(product, program)
    product.release(program) if then == "release" else product.load()
    product.kill()
    following = host("pocl3").open(pack)
    assert not launch(following, following.load(origins=["cache"]))


def test_prepare_stores_a_binary_and_launches_are_added_to_it(pack, host, layer):
    host("pocl3").open(pack).load()
    host("pocl3").open(pack).prepare()
    for compiles in (True, False):
        layer.forget_calls()
        product = host("pocl3", layer=layer).open(pack)
        assert launch(product, product.load(origins=["cache"])) == compiles
        assert layer.calls("clCreateProgramWithBinary")
        product.exit()


def test_an_entry_follows_a_setting_that_changes_pocls_hash(pack, host):
    changed = {"POCL_EXTRA_BUILD_FLAGS": "-DUNUSED"}
    for env, compiles in ((None, True), (changed, True), (changed, False)):
        product = host("pocl3", env=env).open(pack)
        assert launch(product, product.load()) == compiles
        product.exit()


def test_each_variant_of_a_batch_gets_its_own_code(project, host):
    source = KERNEL.source.replace("1.0f", "(float)N")
    pack = project.pack_source(source, "variants = { N = [1, 2, 3, 4] }", ["spirv"])
    for origin in ("spirv", "cache"):
        product = host("pocl7").open(pack)
        programs = product.load_batch([("work", f"-DN={n}") for n in (1, 2, 3, 4)], threads=4)
        before = compiled_files(product)
        for n, program in enumerate(programs, 1):
            assert program.origin == origin and "hand back" not in program.text
            assert (product.run_work(program, KERNEL.name) == WORK_INPUT * 2 + n).all()
        assert (compiled_files(product) == before) == (origin == "cache")
        product.exit()


def test_with_pocls_cache_turned_off_the_entry_is_its_binary(pack, host):
    product = host("pocl3", env={"POCL_KERNEL_CACHE": "0"}).open(pack)
    assert "hand back" not in product.load().text
    assert KERNEL.work(product) == "cache"


def test_where_pocl_keeps_its_own_cache_only_prepare_stores(pack, host):
    product = host("pocl3").open(pack, allow_driver_caches=True)
    assert "only prepare stores it" in product.load().text
    product.prepare()
    assert KERNEL.work(product) == "cache"


# Kernels whose result depends on the program's options, attributes or variables.
WITH_METADATA = ("attributes", "async_copies", "denorms_zero", "fast_math", "kernel_calls_kernel")


@pytest.mark.parametrize(
    ("name", "driver"),
    [
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in itertools.product(WITH_METADATA, FIRST_ORIGINS)
        ),
        *itertools.product(["cl20_program_variables"], ["pocl6", "pocl7"]),
    ],
)
def test_the_cached_program_compiles_to_the_first_starts_result(name, driver, shared_pack, host):
    options = source_options(driver, CORPUS[name].options)
    pack = shared_pack(None, ("spirv",), CORPUS[name].source, f'options = "{options}"')
    first = host(driver).open(pack)
    program = first.load("work", options)
    later = host(driver).open(pack)
    cached = later.load("work", options, origins=["cache"])
    np.testing.assert_array_equal(later.run_work(cached), first.run_work(program))
