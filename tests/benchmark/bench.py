"""The work folder, and running programs in it."""

import json
import random
import resource
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmark import kernel_sets
from support.machine import built
from support.project import Keys
from support.sandbox import Sandbox


@dataclass
class Run:
    """One process. Times are in milliseconds."""

    whole: float
    cpu: float  # its children's included
    stamps: list  # each phase's name and length, in order; the last is "exit"
    values: dict  # a set for each name
    output: str
    megabytes: float | None  # of the largest process at its peak, if that was asked for

    def __getitem__(self, phases):
        """The time of these phases together."""
        return sum(length for name, length in self.stamps if name in phases.split())


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e3


class Bench:
    def __init__(self, options, scratch):
        self.options = options
        self.folder = options.work.resolve()
        self.sandbox = Sandbox(scratch)
        self.keys = Keys(self.folder / "keys/acme")
        self.step("keys", lambda folder: self.clpack("keygen", "--out", folder / "acme"))

    def step(self, name, make):
        """The folder that `make(folder)` fills. It is made once, unless that is cut short."""
        folder = self.folder / name
        if not (folder / "done.json").exists():
            print("preparing", name, file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True, mode=0o700)
            before = _children_cpu()
            make(folder)
            (folder / "done.json").write_text(json.dumps({"cpu": _children_cpu() - before}))
        return folder

    def cases(self, usual):
        """The (driver, kernel set) pairs of `usual`, as --drivers and --sets change them."""
        drivers = self.options.drivers or list(usual)
        for driver in drivers:
            for name in self.options.sets or usual.get(driver, ("small", "darktable")):
                yield driver, self.kernel_set(name)

    def kernel_set(self, name):
        return kernel_sets.BY_NAME[name]().first(self.options.programs)

    def rounds(self, usual):
        return self.options.rounds or usual

    @contextmanager
    def empty_folder(self):
        with tempfile.TemporaryDirectory(dir=self.sandbox.root) as folder:
            yield Path(folder)

    def run(self, *command, driver=None, home=None, memory=False, env=None):
        """Times a fresh process. Every cache is under `home`, and with none they start empty."""
        with self.empty_folder() as scratch:
            home = home or scratch
            if memory:  # a child of Python would start from Python's own peak
                command = ("/usr/bin/time", "-f%M", "-o", scratch / "peak", *command)
            variables = {"HOME": home, "XDG_CACHE_HOME": home / ".cache"} | (env or {})
            cpu = _children_cpu()
            marks = [("", time.monotonic_ns())]
            output = self.sandbox.run(*command, driver=driver, env=variables).stdout
            end = time.monotonic_ns()
            cpu = _children_cpu() - cpu
            megabytes = int((scratch / "peak").read_text()) / 1024 if memory else None
        values = {}
        for kind, name, value in (line.split() for line in output.splitlines() if _is_fact(line)):
            if kind == "stamp":
                marks.append((name, int(value)))
            else:
                values.setdefault(name, set()).add(value)
        marks.append(("exit", end))
        stamps = [(b[0], (b[1] - a[1]) / 1e6) for a, b in zip(marks, marks[1:], strict=False)]
        return Run((end - marks[0][1]) / 1e6, cpu, stamps, values, output, megabytes)

    def clpack(self, *arguments, **how):
        return self.run(built("bin/clpack"), *arguments, **how)

    def contest(self, program, mode, plan, **how):
        if program == "pyopencl":
            command = (sys.executable, Path(__file__).parent / "contestants/pyopencl_cache.py")
        else:
            command = (built(f"bin/clpack-bench-{program}"),)
        return self.run(*command, mode, plan, **how)


def _is_fact(line):
    return line.startswith(("stamp ", "value "))


def interleave(runners, rounds):
    """Each runner's results. The order is shuffled each round, so none always follows another."""
    results = {name: [] for name in runners}
    order = random.Random(1)
    for _ in range(rounds):
        for name in order.sample(list(runners), len(runners)):
            results[name].append(runners[name]())
    return results
