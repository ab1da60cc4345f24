"""Real packs: the golden one of format 1 on a driver, and a fresh one in the independent reader."""

import numpy as np
import pytest

from reader.manifest import open_pack
from support.kernels import ADD
from support.machine import ROOT

GOLDEN = ROOT / "tests/vectors/golden"


@pytest.mark.parametrize(
    ("options", "meaning"),
    [("-DSTEPS=2", "-DSTEPS=2 -DGAIN=0.5f -DOFFSET=4"), ("-DSTEPS=3 -DGAIN=2.0f -DOFFSET=-7",) * 2],
)
def test_the_golden_pack_computes_what_its_source_does(host, options, meaning):
    product = host("pocl7")
    product.set_keys([GOLDEN / "golden.sign.pub"], [GOLDEN / "golden.product.pem"])
    program = product.open(GOLDEN / "format-1.clpack", product="golden").load("work", options)
    reference = product.build_source((GOLDEN / "work.cl").read_text(), meaning)
    assert program.origin == "spirv"
    np.testing.assert_array_equal(product.run_work(program), product.run_work(reference))


def test_the_independent_reader_opens_the_golden_pack():
    with open(GOLDEN / "format-1.clpack", "rb") as file:
        pack = open_pack(file, GOLDEN, product=b"golden", release=3)
        assert [payload[:4] for payload in pack.payloads()] == [b"\x03\x02\x23\x07"] * 2
    assert [record.base for record in pack.records] == [0, 0, 1]


def test_the_independent_reader_finds_what_extract_does_in_a_fresh_pack(project, keys):
    settings = "variants = { MYID = [1, 2] }"
    path = project.pack_source(ADD, settings, ("spirv", "local"), driver="pocl3")
    with open(path, "rb") as file:
        pack = open_pack(file, keys.sign_pub.parent)
        assert sorted(pack.payloads()) == sorted(project.extract(path).values())
    (program,) = pack.index.programs
    assert [variant.options for variant in program.variants] == [b"-DMYID=1", b"-DMYID=2"]
    assert [len(variant.entries) for variant in program.variants] == [2, 2]
