"""Each LLVM pass turns tests/cases/passes/PASS.CASE.before.ll into PASS.CASE.after.ll.

With CLPACK_UPDATE_CASES=1, the test writes the second file. Read the diff before you commit it.
"""

import os

import pytest

from support.machine import ROOT, built

CASES = sorted((ROOT / "tests/cases/passes").glob("*.before.ll"))


@pytest.mark.parametrize("before", CASES, ids=lambda path: path.name.removesuffix(".before.ll"))
def test_a_pass_gives_the_expected_code(sandbox, before):
    done = sandbox.run(
        built("bin/clpack-llvm"), before.name.split(".")[0], input=before.read_text()
    )
    # The module's name and the intrinsics' attributes say nothing about the pass.
    noise = ("; ModuleID", "source_filename", "; Function Attrs", "attributes #")
    lines = [line for line in done.stdout.splitlines() if not line.startswith(noise)]
    code = "\n".join(lines).strip() + "\n"
    after = before.with_name(before.name.replace(".before.", ".after."))
    if os.environ.get("CLPACK_UPDATE_CASES"):
        after.write_text(code)
    assert code == after.read_text()
