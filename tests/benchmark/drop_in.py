"""What the drop-in and a bundle cost."""

from dataclasses import replace
from functools import partial
from statistics import median

from benchmark.bench import interleave
from benchmark.packs import native_pack, write_plan
from benchmark.tables import print_table, summary


def drop_in(bench):
    """the drop-in's and a bundle's start beside pack.load, and launches beside the driver's"""
    for driver, kernels in bench.cases({"intel2026": ("small", "darktable"), "pocl7": ("small",)}):
        folder = native_pack(bench, driver, kernels)
        if bench.options.prepare:
            continue
        bench.clpack("stub", *kernels.sources.values(), "-o", folder / "shipped")
        files = {name: folder / "shipped" / path.name for name, path in kernels.sources.items()}
        stand_ins = write_plan(
            bench, folder / "stand-ins", replace(kernels, sources=files), folder / "app.clpack"
        )
        field = {
            "pack.load": ("clpack", "single", folder / "plan"),
            "drop-in, with stand-ins": ("drop-in", "source", stand_ins),
            "drop-in, with the source": ("drop-in", "source", folder / "plan"),
        }
        runners = {name: partial(bench.contest, *how, driver=driver) for name, how in field.items()}
        bench.clpack("bundle", folder / "app.clpack", *bench.keys.to_open, "-o", folder / "bundle")
        in_bundle = partial(bench.contest, "plain", env={"LD_LIBRARY_PATH": folder / "bundle"})
        runners["bundle, with stand-ins"] = partial(in_bundle, "source", stand_ins, driver=driver)
        results = interleave(runners, bench.rounds(31))
        if len({(*run.values["sum"],) for runs in results.values() for run in runs}) != 1:
            raise RuntimeError("the drop-in gives another result")
        rows = [_row(name, runs, results["pack.load"]) for name, runs in results.items()]
        header = ["ms", "Whole process", "÷ pack.load", "CPU", "÷ pack.load"]
        print_table(f"{driver}, {kernels.name}, start", header, rows)

        ways = {
            "loader": partial(bench.contest, "plain"),
            "loader and drop-in": partial(bench.contest, "drop-in"),
            "loader and bundle": in_bundle,
        }
        rows = [
            _launch_row(name, run("launches", stand_ins, driver=driver).stamps)
            for name, run in ways.items()
        ]
        print_table(f"{driver}, 500 empty launches", ["ms", "Driver", "This way", "Ratio"], rows)


def _launch_row(name, stamps):
    layered, direct = ([ms for at, ms in stamps if at == way] for way in ("layered", "direct"))
    return [name, summary(direct), summary(layered), _ratio(layered, direct)]


def _ratio(values, bases):
    return f"{median(value / base for value, base in zip(values, bases, strict=True)):.3f}x"


def _row(name, runs, bases):
    row = [name]
    for measure in ("whole", "cpu"):
        own, base = ([getattr(run, measure) for run in each] for each in (runs, bases))
        row += [summary(own), _ratio(own, base)]
    return row
