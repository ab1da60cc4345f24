"""The option string chooses a variant or a constant's value, and never another kernel."""

import numpy as np
import pytest

from support.host import refused
from support.kernels import ADD, assert_adds

VARIANTS = "variants = { MYID = [100, 123] }"


@pytest.mark.parametrize("driver", ["pocl7", "intel2026"])
@pytest.mark.parametrize("origin", ["native", "spirv", "cache"])
def test_variants_stay_apart_in_one_process(shared_pack, host, driver, origin):
    pack = shared_pack(driver, settings=VARIANTS)
    if origin == "cache":
        pack = shared_pack(targets=("spirv",), settings=VARIANTS)
        host(driver).open(pack).prepare()
    product = host(driver).open(pack, cache=origin == "cache")
    for value in (100, 123, 100):
        program = product.load("work", f"-DMYID={value}", origins=[origin])
        assert program.origin == origin
        assert_adds(product, program, value)


@pytest.mark.parametrize("options", ["-DMYID=7", ""])
def test_a_value_that_was_not_packed_lists_those_that_were(shared_pack, host, options):
    product = host("intel2026").open(shared_pack("intel2026", settings=VARIANTS))
    with refused("OPTIONS_MISMATCH", "MYID=100", "MYID=123"):
        product.load("work", options)
    with refused("NO_SUCH_PROGRAM", "'wrok'", "'work'"):
        product.load("wrok")


RULES_SOURCE = "kernel void work(global float* d) { d[get_global_id(0)] += 100 * A + B + FIXED; }"
RULES = """
implied = "-cl-mad-enable -DFIXED=1000"
variants = { A = [1, 2], B = [3] }
ignore_defines = ["NVIDIA"]
"""


def test_spellings_of_the_same_options_load_the_same_kernel(shared_pack, host):
    product = host("intel2026").open(shared_pack("intel2026", ("local",), RULES_SOURCE, RULES))
    for options, a in [
        ("-DA=2 -DB=3", 2),
        ("-DB=3 -DA=2", 2),
        ("  -D A=2\t-D  B=3\n", 2),
        ('-DA="2" "-DB=3"', 2),
        ("-DA -DB=3", 1),
        ("-DA=2 -DB=3 -DA=1", 1),
        ('-DA=2 -DB=3 -w -I. -I "/some folder" -DNVIDIA=1', 2),
        ("-DA=2 -DB=3 -DFIXED=1000 -cl-mad-enable -cl-mad-enable", 2),
    ]:
        assert_adds(product, product.load("work", options), 100 * a + 1003)


def test_any_other_difference_is_an_error_that_names_it(shared_pack, host, layer):
    pack = shared_pack("intel2026", ("local",), RULES_SOURCE, RULES)
    product = host("intel2026", layer=layer).open(pack)
    for extra, status, named in [
        ("-DFIXED=999", "OPTIONS_MISMATCH", "FIXED=999"),
        ("-UFIXED", "OPTIONS_MISMATCH", "FIXED"),
        ("-Dd=data", "OPTIONS_MISMATCH", "-Dd=data"),
        ("-DA=02", "OPTIONS_MISMATCH", "A=02"),
        ("-cl-fast-relaxed-math", "OPTIONS_MISMATCH", "-cl-fast-relaxed-math"),
        ("-cl-std=CL2.0", "OPTIONS_MISMATCH", "-cl-std=CL2.0"),
        ('-DX="open', "INVALID_ARGUMENT", "quote"),
        (" " * 65536, "LIMIT", "64 KiB"),
    ]:
        with refused(status, named):
            product.load("work", f"-DA=2 -DB=3 {extra}")
    assert layer.payloads() == []


SEED = 'constants = { MYID = { type = "int", prebuild = [42] } }'


@pytest.mark.parametrize("driver", [pytest.param("pocl7", marks=pytest.mark.slow), "intel2026"])
def test_a_constant_takes_any_value(shared_pack, host, driver):
    pack = shared_pack(driver, settings=SEED)
    values = (42, 7, -1, 42)
    first = host(driver).open(pack)
    expected = {v: first.run_work(first.build_source(ADD, f"-DMYID={v}")) for v in set(values)}

    def origins(product):
        programs = [product.load("work", f"-DMYID={value}") for value in values]
        for value, program in zip(values, programs, strict=True):
            np.testing.assert_array_equal(product.run_work(program), expected[value])
        return [program.origin for program in programs]

    assert origins(first) == ["native", "spirv", "spirv", "native"]
    if driver == "pocl7":  # a load does not wait for PoCL to make a binary
        first.prepare([("work", "-DMYID=7"), ("work", "-DMYID=-1")])
    first.exit()
    assert origins(host(driver).open(pack)) == ["native", "cache", "cache", "native"]


def test_a_constant_that_is_left_out_has_the_default_of_its_source(shared_pack, host):
    product = host("intel2026").open(shared_pack("intel2026", settings=SEED))
    assert_adds(product, product.load(), 1)


def test_a_character_literal_has_its_value_as_from_source(shared_pack, host):
    product = host("intel2026").open(shared_pack("intel2026", settings=SEED))
    for program in (product.load("work", "-DMYID='0'"), product.build_source(ADD, "-DMYID='0'")):
        assert_adds(product, program, ord("0"))


def test_a_value_that_does_not_fit_its_type_is_an_error(shared_pack, host):
    product = host("intel2026").open(shared_pack("intel2026", settings=SEED))
    for value in ("2147483648", "-2147483649", "1.5", "abc", "1/0"):
        with refused("OPTIONS_MISMATCH", f"MYID={value}", "int"):
            product.load("work", f"-DMYID={value}")
