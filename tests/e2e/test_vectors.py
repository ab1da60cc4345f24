"""The format's vectors in the independent reader, and the large ones in the SDK too."""

import resource

import pytest

from reader.vector_folder import license_outcome, outcome, read_manifest
from support.machine import ROOT, built
from vectors.generate import documented_statuses, small_cases, write_licenses, write_vectors
from vectors.large_cases import large_cases

VECTORS = ROOT / "tests/vectors"
MEMORY_CAP = 256_000_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write_vectors(folder, large_cases())
    yield folder
    for pack in (folder / "packs").iterdir():
        pack.unlink()  # pytest keeps its folders, and two of these files look like 64 GiB


def run_sdk_on(folder, sandbox, **options):
    unit_tests = built("bin/clpack_unit_tests")
    done = sandbox.run(unit_tests, "[vectors]", env={"CLPACK_VECTORS": folder}, **options)
    assert "All tests passed" in done.stdout


def test_the_independent_reader_agrees_on_every_vector(large):
    for folder in (VECTORS, large):
        rows = read_manifest(folder)
        assert [outcome(folder, row) for row in rows] == rows


def test_the_independent_reader_agrees_on_every_license():
    rows = read_manifest(VECTORS, "licenses.tsv")
    assert [license_outcome(VECTORS, row) for row in rows] == rows


def test_the_sdk_agrees_on_all_of_them_under_a_memory_cap(large, sandbox):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    for folder in (VECTORS, large):
        run_sdk_on(folder, sandbox, preexec_fn=cap_memory)


def test_every_documented_rule_has_a_vector(large):
    rows = read_manifest(VECTORS) + read_manifest(large) + read_manifest(VECTORS, "licenses.tsv")
    assert {row["rule"] for row in rows} - {"-"} == documented_statuses().keys()


def test_the_committed_vectors_are_what_the_generator_writes(tmp_path):
    def files_in(folder):
        paths = [
            one
            for kind in ("*.tsv", "packs/*", "licenses/*", "keys/*")
            for one in folder.glob(kind)
        ]
        return {str(path.relative_to(folder)): path.read_bytes() for path in paths}

    write_vectors(tmp_path, small_cases())
    write_licenses(tmp_path)
    assert files_in(tmp_path) == files_in(VECTORS)
