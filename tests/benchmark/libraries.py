"""Kernels that call a protected library, against their source builds."""

import time
from statistics import median

import numpy as np

from benchmark.bench import interleave
from benchmark.tables import print_table, summary, times
from support import libraries as support
from support.host import Host
from support.project import Project
from support.sandbox import Sandbox


def libraries(bench):
    """Random123 as a library: its callers' run time and build time, against source builds"""
    if bench.options.prepare:
        return
    with bench.empty_folder() as folder:
        project = Project(Sandbox(folder / "vendor"), bench.keys)
        pack, options = support.pack_random123(project)
        for driver in bench.options.drivers or ("intel2026", "pocl7", "pocl3"):
            host = Host(Sandbox(folder / driver), bench.keys, driver).open(pack).start()
            rows = [_row(bench, host, driver, name, options) for name in support.GENERATORS]
            host.exit()
            header = ["Generator", "Source, ms", "Run ÷ source", "First build ÷ source"]
            print_table(f"{driver}, callers of a library", header, rows)


def _row(bench, host, driver, generator, options):
    # A CPU driver is timed by its process's CPU time, which other work on the machine leaves alone.
    is_gpu = driver == "nvidia"
    clock = time.CLOCK_MONOTONIC if is_gpu else ~host.pid << 3 | 2

    def timed(work):
        start = time.clock_gettime(clock)
        result = work()
        return (time.clock_gettime(clock) - start) * 1e3, result

    text = support.random123_caller(generator, 1_000_000 if is_gpu else 4000)
    buffer = np.zeros(4096, np.uint32)

    def run(program):
        return host.run(program, "work", [buffer], buffer.size, 64)[0]

    # Some drivers compile at the first launch, so a build is followed by one of a single group.
    def ready(program):
        host.run(program, "work", [buffer], 64, 64)
        return program

    # With its source on the include path, the library is still the pack's.
    builds = {
        "source": timed(lambda: ready(host.build_source(text, options))),
        "library": timed(lambda: ready(host.build(text, options))),
    }
    programs = {name: program for name, (_, program) in builds.items()}
    if not np.array_equal(*map(run, programs.values())):
        raise RuntimeError(f"{generator} gives another result from the library")
    runners = {name: lambda one=one: timed(lambda: run(one))[0] for name, one in programs.items()}
    lengths = interleave(runners, bench.rounds(9))
    ratio = median(a / b for a, b in zip(lengths["library"], lengths["source"], strict=True))
    build_ratio = builds["library"][0] / builds["source"][0]
    return [generator, summary(lengths["source"]), times(ratio), times(build_ratio)]
