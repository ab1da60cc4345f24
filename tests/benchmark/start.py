"""How long a product takes to start."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmark.bench import interleave
from benchmark.packs import fallback_origin, native_pack, portable_pack, write_plan
from benchmark.tables import number, print_table, summary, times
from support.machine import SPIRV_DRIVERS

KERNELS = "open load kernels"
RESULT = KERNELS + " result"
COLUMNS = {
    "Before main": "main",
    "Keys and open": "open",
    "Context": "context",
    "All kernels": KERNELS,
    "First result": RESULT,
    "Exit": "end exit",
}

RAW = "raw binaries"
RAW_FIRST = "raw binaries, first start"
SAVED = "saved binary, warm driver cache"
SAVED_FIRST = "saved binary, first start"
SINGLE = "clpack, one load at a time"
BATCH = "clpack, batch"
BATCH_FIRST = "clpack, batch, first start"
CACHED = "clpack, from its cache"
WARM_CACHES = {
    "source, warm driver cache": ("plain", "source"),
    "Boost.Compute, warm": ("boost", "source"),
    "PyOpenCL, warm": ("pyopencl", "source"),
}


@dataclass
class Contestant:
    program: str
    mode: str
    plan: Path
    home: Path | None = None  # with none, each run is a first start
    origin: str | None = None  # that each of clpack's loads must have

    def run(self, bench, driver):
        run = bench.contest(self.program, self.mode, self.plan, driver=driver, home=self.home)
        if self.origin and run.values["origin"] != {self.origin}:
            raise RuntimeError(f"{self} loaded from {run.values['origin']}")
        return run


def _contestants(bench, driver, kernels):
    def warm(name, program, mode, plan, origin=None, first_mode=None):
        def start_once(home):
            bench.contest(program, first_mode or mode, plan, driver=driver, home=home)

        home = bench.step(f"{kernels.name}/{driver}/home-{name}", start_once)
        return Contestant(program, mode, plan, home, origin)

    def save_binaries(folder):
        binaries = {name: (folder / name, "") for name in kernels.sources}
        plan = write_plan(bench, folder / "plan", kernels, binaries=binaries)
        bench.contest("plain", "save", plan, driver=driver)

    plan = native_pack(bench, driver, kernels) / "plan"
    has_cache = not driver.startswith("intel")
    field = {}
    for name, (program, mode) in WARM_CACHES.items():
        if has_cache if program == "plain" else program in bench.options.peers:
            field[name] = warm(program, program, mode, plan)
    if has_cache:
        saved = bench.step(f"{kernels.name}/{driver}/saved", save_binaries) / "plan"
        field[SAVED] = warm("saved", "plain", "binary", saved)
        field[SAVED_FIRST] = Contestant("plain", "binary", saved)
        field[RAW_FIRST] = Contestant("plain", "binary", plan)
    field[RAW] = warm("raw", "plain", "binary", plan)
    field[SINGLE] = warm("clpack", "clpack", "single", plan, "native")
    if len(kernels.sources) > 1:
        field[BATCH] = warm("clpack", "clpack", "batch", plan, "native")
    if driver == "nvidia":
        field[BATCH_FIRST] = Contestant("clpack", "batch", plan, None, "native")
    if driver in (*SPIRV_DRIVERS, "nvidia"):
        fallback = portable_pack(bench, driver, kernels) / "plan"
        filling = "prepare" if driver.startswith("pocl") else "single"
        field[CACHED] = warm("cache", "clpack", "single", fallback, "cache", filling)
    return field


def check_agreement(results):
    """No time counts unless everyone made the same kernels and computed the same thing."""
    facts = {
        (name, int(*run.values["kernels"]), float(*run.values["sum"]))
        for name, runs in results.items()
        for run in runs
    }
    _, count, total = min(facts)
    if any(n != count or not math.isclose(s, total, rel_tol=1e-4) for _, n, s in facts):
        raise RuntimeError(f"the contestants disagree: {sorted(facts)}")
    return count


def _print_times(driver, kernels, results):
    count = check_agreement(results)
    rounds = len(next(iter(results.values())))
    rows = [
        [
            name,
            *(summary(run[phases] for run in runs) for phases in COLUMNS.values()),
            summary(run.whole for run in runs),
        ]
        for name, runs in results.items()
    ]
    title = f"{driver}, {kernels.name} ({count} kernels), {rounds} runs each"
    print_table(title, ["ms", *COLUMNS, "Whole process"], rows)


def _print_ratios(results, pairs):
    def middle(name, phases):
        return median(run[phases] for run in results[name])

    rows = []
    for over, under in pairs:
        if over in results and under in results:
            measures = (KERNELS, RESULT, RESULT + " context")
            ratios = [middle(over, phases) / middle(under, phases) for phases in measures]
            whole = [median(run.whole for run in results[name]) for name in (over, under)]
            gap = middle(over, KERNELS) - middle(under, KERNELS)
            ratios.append(whole[0] / whole[1])
            rows.append([f"{over} ÷ {under}", *map(times, ratios), number(gap)])
    header = ["All kernels", "First result", "The same with the context", "Whole process"]
    print_table("Ratios of medians", ["", *header, "Gap at all kernels, ms"], rows)


def start(bench):
    """every warm cache, raw binaries and clpack"""
    usual = {
        "intel2026": ("small", "darktable", "silx"),
        "pocl7": ("small", "silx"),
        "pocl3": ("small",),
    }
    for driver, kernels in bench.cases(usual):
        field = _contestants(bench, driver, kernels)
        if bench.options.prepare:
            continue
        runners = {name: partial(one.run, bench, driver) for name, one in field.items()}
        results = interleave(runners, bench.rounds(15))
        _print_times(driver, kernels, results)
        warm = [name for name in (*WARM_CACHES, SAVED) if name in results]
        best = min(warm, key=lambda n: median(run[KERNELS] for run in results[n]), default=None)
        pairs = [(best, name) for name in (BATCH, BATCH_FIRST, SINGLE)]
        pairs += [(SINGLE, RAW), (SINGLE, RAW_FIRST), (SAVED_FIRST, SINGLE)]
        pairs += [(CACHED, RAW), (CACHED, RAW_FIRST)]
        _print_ratios(results, pairs)


def first_start(bench):
    """source and the fallback, with every cache empty"""
    usual = {driver: ("small",) for driver in SPIRV_DRIVERS}
    usual |= {"pocl3": ("small", "darktable"), "pocl7": ("small", "silx")}
    usual |= {"intel2026": ("small", "darktable")}
    for driver, kernels in bench.cases(usual):
        plan = portable_pack(bench, driver, kernels) / "plan"
        if not bench.options.prepare:
            _first_start(bench, driver, kernels, plan)


def _first_start(bench, driver, kernels, plan):
    origin = fallback_origin(bench, driver)
    source, off, on = "source", f"clpack, {origin}, cache off", f"clpack, {origin}, cache on"
    following = []

    def with_cache():
        with bench.empty_folder() as home:
            first = Contestant("clpack", "single", plan, home, origin).run(bench, driver)
            following.append(Contestant("clpack", "single", plan, home).run(bench, driver))
        return first

    runners = {
        source: partial(Contestant("plain", "source", plan).run, bench, driver),
        off: partial(Contestant("clpack", "no-cache", plan, None, origin).run, bench, driver),
        on: with_cache,
    }
    results = interleave(runners, bench.rounds(3 if kernels.name == "small" else 1))
    next_start = f"the start after that, from {'+'.join(sorted(following[0].values['origin']))}"
    results[next_start] = following
    _print_times(driver, kernels, results)
    _print_ratios(results, [(on, off), (on, source), (on, next_start)])


def overheads(bench):
    """loading libclpack, and making and removing the private folder"""
    if bench.options.prepare:
        return
    plan = write_plan(bench, bench.sandbox.root / "plan", bench.kernel_set("small"))
    field = {
        "a program that does nothing": ("plain", "idle"),
        "the same, linked with libclpack": ("clpack", "idle"),
        "the same, making and removing the private folder": ("clpack", "protect"),
    }
    runners = {name: partial(bench.contest, *how, plan) for name, how in field.items()}
    rows, before = [], 0
    for name, runs in interleave(runners, bench.rounds(51)).items():
        whole = [run.whole for run in runs]
        rows.append([name, summary(whole), number(median(whole) - before) if before else ""])
        before = median(whole)
    print_table("Without OpenCL", ["ms", "Whole process", "Added"], rows)
