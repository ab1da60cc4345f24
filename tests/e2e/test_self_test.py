"""clpack-selftest passes on sound drivers, and tells what is wrong with others."""

import re
import shutil

import pytest

from support.layer import Layer
from support.machine import ALL_DRIVERS, ROOT, built, tool


@pytest.fixture
def self_test(sandbox):
    """Runs the executable with no other file of the build near it, and gives its report."""
    executable = shutil.copy(built("bin/clpack-selftest"), sandbox.root)

    def run(*arguments, **options):
        sandbox.run(executable, *arguments, **options)
        assert not list(sandbox.tmp.glob("clpack-selftest-*"))
        return (sandbox.root / "clpack-report.txt").read_text()

    return run


def test_it_needs_neither_libclpack_nor_a_loader(sandbox):
    libraries = sandbox.run(tool("readelf"), "-d", built("bin/clpack-selftest")).stdout
    assert "libc.so" in libraries and not re.search("libclpack|libOpenCL", libraries)


def test_it_passes_and_shows_that_its_search_sees(self_test):
    report = self_test("--only", "canary", driver="pocl7")
    assert "canary: the same from spirv, cache\n" in report
    assert "The search does find the one that was built from source" in report
    assert report.endswith("Result: passed\n")


@pytest.mark.parametrize(
    "driver",
    [
        *(pytest.param(one, marks=pytest.mark.slow) for one in ALL_DRIVERS),
        pytest.param("nvidia", marks=pytest.mark.nvidia),
    ],
)
def test_every_kernel_passes(self_test, driver):
    report = self_test(driver=driver)
    print(report)
    least = {"clover": 6, "rusticl": 12}.get(driver, 17)  # Mesa fails on the rest from source.
    assert report.count(": the same from") >= least


def test_its_kernels_pack_for_the_gpus_that_an_archive_has(project):
    targets = "--target", "nvidia:sm_90", "--target", "amd:gfx1030", "--target", "intel:dg2"
    manifest, out = ROOT / "selftest/clpack.toml", project.folder / "selftest.clpack"
    done = project.sandbox.clpack("pack", manifest, *targets, *project.keys.to_pack, "-o", out)
    assert "not covered" not in "".join(done.stdout.splitlines()[:4])


def test_a_planted_difference_fails(self_test, project, keys):
    source = (ROOT / "tests/kernels/vectors.cl").read_text()
    project.write("vectors.cl", source.replace("data[i] = ", "data[i] = (i == 200) + "))
    shutil.copy(ROOT / "selftest/canary.cl", project.folder)
    lines = (ROOT / "selftest/clpack.toml").read_text().splitlines(keepends=True)
    manifest = "".join(line for line in lines if "../tests" not in line)
    pack = project.pack(manifest + 'vectors.source = "vectors.cl"\n', "--target", "spirv")
    arguments = "--only", "vectors", "--pack", pack, *keys.to_open
    report = self_test(*arguments, driver="intel2026", status=1)
    assert "FAILED: vectors from spirv: element 200 is" in report
    assert "canary: the same from" in report


def test_a_driver_that_leaves_the_canary_fails(self_test, sandbox):
    (sandbox.cache / "driver").mkdir()
    keeps_payloads = Layer(sandbox.cache / "driver")
    report = self_test("--only", "canary", driver="intel2026", layer=keeps_payloads, status=1)
    failures = re.findall("FAILED: (.*)", report)
    left = f"packed code was left in {keeps_payloads.folder}"
    assert failures and all(one.startswith(left) for one in failures)


@pytest.mark.parametrize(
    ("fault", "told"),
    [("crash", "crashed with status"), pytest.param("hang", "hung", marks=pytest.mark.slow)],
)
def test_it_outlives_a_faulty_driver(self_test, layer, fault, told):
    layer.fail("clCreateProgramWithIL", fault)
    arguments = "--only", "canary", "--timeout", "20" if fault == "hang" else "180"
    report = self_test(*arguments, driver="intel2026", layer=layer, status=1)
    assert f"FAILED: canary from spirv: {told}" in report
    assert "canary: the same from translated" in report
    assert "No file has the packed canary" in report


def test_a_machine_with_no_device_does_not_pass(self_test):
    assert "FAILED: this machine has no OpenCL device" in self_test(status=1)
