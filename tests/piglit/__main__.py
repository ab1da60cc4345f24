"""Records, packs and runs each of piglit's OpenCL program tests. docs/testing.md has the method."""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support.adoption import Application
from support.machine import ALL_DRIVERS, DEV_HOME, ROOT
from support.project import Keys
from support.sandbox import Sandbox

PIGLIT = DEV_HOME / "piglit"

SAME = "pass from the pack wherever they pass from source"
NOT_FROM_SOURCE = "have no program that builds and passes from source"
EXCEPTED = "are known exceptions"
FAILED = "fail"

# The tests that may fail from a pack, each with a part of its failure's text. docs/testing.md
# gives the causes.
EXCEPTIONS = {
    "execute/bswap": "passed only from source",
    "execute/calls": "the code depends on __gfx703__",
    "execute/clz-optimizations": "v_clz_u16 passed only from source",
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/test-piglit", description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="only the tests whose names match this regex")
    add("--driver", choices=(*ALL_DRIVERS, "nvidia"), default="intel2026", help="(intel2026)")
    add("--target", default="spirv", help="what to pack for (spirv)")
    add("--out", type=Path, default=ROOT / "build-piglit", help="where results are kept")
    add("--again", action="store_true", help="also repeat the tests that passed in an earlier run")
    return parser.parse_args()


def all_tests():
    """The command of each test, by its name."""
    tester = PIGLIT / "bin/cl-program-tester"
    tests = {path.name: [path] for path in sorted(PIGLIT.glob("bin/*")) if path != tester}
    for folder in ("tests/cl/program", "generated_tests/cl"):
        for path in sorted((PIGLIT / folder).rglob("*")):
            if path.suffix in (".cl", ".program_test"):
                tests[str(path.relative_to(PIGLIT / folder).with_suffix(""))] = [tester, path]
    return tests


def passes_in(output):
    """The subtests that passed, and "result" if the whole test did."""
    found = re.findall(r'^PIGLIT: .*"([^"]*)" ?: "pass"', output, re.MULTILINE)
    return Counter(found)


class Test:
    """Its folder keeps the recording, so that a later run only packs it and runs the pack."""

    def __init__(self, command, folder, application, target):
        self.folder, self.target = folder, target
        self.application = application
        application.command = command
        application.folder = PIGLIT  # some tests name include folders from there
        application.env = {"LD_LIBRARY_PATH": PIGLIT / "lib"}
        application.recorded = folder / "recorded"
        application.manifest = application.recorded / "clpack.toml"

    def from_source(self):
        log = self.folder / "source.log"
        if not log.exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            done = self.application.record(status=None)
            log.write_text(done.stdout + done.stderr)
        return log.read_text()

    def problem(self, expected):
        """What goes wrong from a pack. Empty if nothing does."""
        manifest = self.application.manifest
        targets = f"targets = {json.dumps([self.target])}"
        manifest.write_text(re.sub(r"(?m)^targets *=.*", targets, manifest.read_text()))
        done = self.application.pack(status=None)
        if done.returncode != 0:
            return f"it does not pack:\n{done.stderr}"
        done = self.application.run(status=None)
        output = done.stdout + done.stderr
        if not re.search(r"\b([1-9]\d*) of \1 builds? came from the pack", done.stderr):
            return f"not every build came from the pack:\n{output}"
        lost = expected - passes_in(done.stdout)
        return f"{', '.join(lost)} passed only from source:\n{output}" if lost else ""

    def verdict(self, name, again):
        log = self.from_source()
        expected = passes_in(log)
        if not expected or "the application built no program" in log:
            return NOT_FROM_SOURCE
        result = self.folder / f"{self.target}.log"
        if again or not result.exists() or result.read_text():
            is_recorded = self.application.manifest.exists()
            result.write_text(self.problem(expected) if is_recorded else f"not recorded:\n{log}")
        problem = result.read_text()
        if not problem:
            return SAME
        if name in EXCEPTIONS and EXCEPTIONS[name] in problem:
            return EXCEPTED
        print(f"{result}: {' '.join(problem.split())[:240]}", flush=True)
        return FAILED


def main():
    arguments = parse_arguments()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="clpack-piglit-") as scratch:
        keys = Keys.generate(Sandbox(Path(scratch, "keys")))
        for name, command in all_tests().items():
            if not re.search(arguments.pattern, name):
                continue
            sandbox = Sandbox(Path(scratch, "test"))
            application = Application(sandbox, keys, arguments.driver)
            folder = arguments.out.resolve() / arguments.driver / name
            test = Test(command, folder, application, arguments.target)
            counts[test.verdict(name, arguments.again)] += 1
            shutil.rmtree(sandbox.root)
    for verdict in (SAME, NOT_FROM_SOURCE, EXCEPTED, FAILED):
        print(f"{counts[verdict]:4} {verdict}")
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
    return counts[FAILED] > 0 or counts[SAME] == 0


sys.exit(main())
