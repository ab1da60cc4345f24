"""The commands of docs/tutorial.md work as they stand, and print what the page shows."""

import os
import re

from support.machine import ROOT, TOOL_PATH, tool

PAGE = (ROOT / "docs/tutorial.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


def test_the_tutorial_ends_with_a_folder_that_runs_without_source(sandbox, prefix):
    (sandbox.root / "samples").symlink_to(ROOT / "samples")
    env = {"PATH": f"{prefix / 'bin'}{os.pathsep}{TOOL_PATH}"}
    done = sandbox.run(tool("bash"), "-ec", blocks("sh"), driver="pocl", env=env)

    shown = blocks("text").splitlines()
    assert shown
    for line in shown:
        assert line in (done.stdout + done.stderr).splitlines()
    assert "not packed" in done.stdout.splitlines()

    folder = sandbox.root / "tutorial"
    assert (folder / "shipped.bmp").read_bytes() == (folder / "plain.bmp").read_bytes()
    assert (folder / "seven.bmp").read_bytes() != (folder / "plain.bmp").read_bytes()
    assert b"ripple_height" in (folder / "waves.cl").read_bytes()
    for file in (folder / "ship").iterdir():
        assert b"ripple_height" not in file.read_bytes(), file
