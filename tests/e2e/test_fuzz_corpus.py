"""Replays what the fuzzers have found, in the ordinary build. scripts/fuzz looks for more."""

import tarfile

import pytest

from support.machine import ROOT, built

CORPUS = ROOT / "tests/fuzz/corpus"
TARGETS = sorted(path.name.removesuffix(".tar.xz") for path in CORPUS.glob("*.tar.xz"))


def test_every_target_has_a_corpus(sandbox):
    assert sandbox.run(built("bin/clpack-fuzz"), status=2).stdout.split() == TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_the_corpus_gives_no_fault(target, sandbox, tmp_path):
    with tarfile.open(CORPUS / f"{target}.tar.xz") as archive:
        archive.extractall(tmp_path)
    inputs = sorted(tmp_path.iterdir())
    done = sandbox.run(built("bin/clpack-fuzz"), *inputs, env={"CLPACK_FUZZ_TARGET": target})
    assert done.stderr.count("Running: ") == len(inputs) > 0
