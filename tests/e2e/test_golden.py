"""Real packs: each golden one on a driver, and a fresh one in the independent reader."""

import hashlib

import numpy as np
import pytest

from reader.vector_folder import open_pack
from support.host import refused
from support.kernels import ADD
from support.machine import ROOT

GOLDEN = ROOT / "tests/vectors/golden"


@pytest.mark.parametrize(
    ("options", "meaning"),
    [("-DSTEPS=2", "-DSTEPS=2 -DGAIN=0.5f -DOFFSET=4"), ("-DSTEPS=3 -DGAIN=2.0f -DOFFSET=-7",) * 2],
)
@pytest.mark.parametrize(("driver", "origin"), [("pocl7", "spirv"), ("pocl3", "translated")])
def test_the_golden_pack_computes_what_its_source_does(host, options, meaning, driver, origin):
    product = host(driver)
    product.set_keys([GOLDEN / "golden.sign.pub"], [GOLDEN / "golden.product.pem"])
    program = product.open(GOLDEN / "format-1.clpack", product="golden").load("work", options)
    reference = product.build_source((GOLDEN / "work.cl").read_text(), meaning)
    assert program.origin == origin
    np.testing.assert_array_equal(product.run_work(program), product.run_work(reference))


def test_the_golden_pack_of_format_2_keeps_its_meaning(host):
    product = host("pocl7")
    product.set_keys([GOLDEN / "format-2.sign.pub"], [GOLDEN / "golden.product.pem"])
    product.open(GOLDEN / "format-2.clpack", product="golden")
    source, implied = (GOLDEN / "format-2.cl").read_text(), "-DCURVE(x)=(x*2.0f)"
    always = "-cl-mad-enable -DBIAS"
    for given, default in [
        (f"{always} -DGAIN=0.5", "-DSTEPS=2"),
        (f"{always} -DGAIN=4.0f -DSTEPS=2 {implied}", ""),
        (f"{always} -DGAIN=1.0f -DOFFSET=2*3 -DSTEPS=3 -cl-no-signed-zeros", ""),
    ]:
        reference = product.build_source(source, f"{given} {default} {implied}")
        loaded = product.run_work(product.load("work", given))
        np.testing.assert_array_equal(loaded, product.run_work(reference))
    for given, phrase in [
        ("-DBIAS -DGAIN=0.5", "-cl-mad-enable"),
        (always, "-DGAIN=VALUE"),
        (f"{always} -DGAIN=1", "has the type int"),
        (f"{always} -DGAIN=0.5 -DOFFSET=1<<2", "parentheses"),
        (f"{always} -DGAIN=0.5 -DCURVE(x)=x", "without -DCURVE(x)=x"),
        (f"{always} -DGAIN=0.5 -UOTHER", "without -UOTHER"),
    ]:
        with refused("OPTIONS_MISMATCH", phrase):
            product.load("work", given)


def test_the_golden_pack_of_format_3_is_signed_with_p256_and_ignores_an_unread_define(host):
    """It is made from the manifest and source of format 2."""
    product = host("intel2026")
    product.set_keys([GOLDEN / "format-3.sign.pub"], [GOLDEN / "golden.product.pem"])
    product.open(GOLDEN / "format-3.clpack", product="golden")
    given = "-cl-mad-enable -DBIAS -DGAIN=4.0f -DSTEPS=2 -DCURVE(x)=(x*2.0f)"
    reference = product.build_source((GOLDEN / "format-2.cl").read_text(), given)
    loaded = product.load("work", f"{given} -DUNREAD=1")
    np.testing.assert_array_equal(product.run_work(loaded), product.run_work(reference))


def test_an_implied_define_is_hashed_as_the_format_says():
    with open(GOLDEN / "format-2.clpack", "rb") as file:
        index = open_pack(file, GOLDEN, product=b"golden", release=4).index
    (program,) = index.programs
    steps, curve = (
        hashlib.sha256(b"clpack/2 implied" + program.recipe + option).digest()
        for option in (b"-DSTEPS=2", b"-DCURVE(x)=(x*2.0f)")
    )
    assert program.implied == [steps]
    assert [settings.implied for settings in index.settings] == [sorted([steps, curve])] * 2


def test_a_pack_of_format_1_stays_so_through_merge_and_reseal(project, host, keys):
    old = GOLDEN / "format-1.clpack"
    to_open = ("--trust", GOLDEN / "golden.sign.pub", "--key", GOLDEN / "golden.product.pem")
    product = host("pocl7").start()
    meaning = "-DSTEPS=2 -DGAIN=0.5f -DOFFSET=4"
    expected = product.run_work(product.build_source((GOLDEN / "work.cl").read_text(), meaning))
    for command in (["reseal", old], ["merge", old, old]):
        out = project.folder / f"{command[0]}.clpack"
        project.sandbox.clpack(*command, *to_open, *keys.to_pack, "-o", out)
        assert project.inspect(out)["format"] == 1
        program = product.open(out, allow_driver_caches=True).load("work", "-DSTEPS=2 -UOTHER")
        np.testing.assert_array_equal(product.run_work(program), expected)

    new = project.pack_source(ADD)
    parts = (new, out, *keys.to_open, *keys.to_pack)
    done = project.sandbox.clpack("merge", *parts, "-o", "mixed.clpack", status=1)
    assert "pack format 1, not 3" in done.stderr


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
