"""What `clpack run --compare` costs."""

import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmark.bench import interleave
from benchmark.tables import number, print_table, summary, times

APPLICATION = sys.executable, Path(__file__).parent / "contestants/pool.py"
MIB = 1 << 20
LAUNCHES = 200


def compare(bench):
    """a compared launch on a part of a pool, and a compared run's peak memory"""
    for driver in bench.options.drivers or ["intel2026"]:

        def make_pack(folder, driver=driver):
            bench.clpack("record", "-o", folder, "--", *APPLICATION, MIB, 1024, 0, driver=driver)
            bench.clpack(
                "pack", folder / "clpack.toml", *bench.keys.to_pack, "-o", folder / "app.clpack"
            )

        pack = bench.step(f"compare-{driver}", make_pack) / "app.clpack"
        if bench.options.prepare:
            continue
        gate = "run", pack, *bench.keys.to_open, "--compare", "--", *APPLICATION
        compared = partial(bench.clpack, *gate, driver=driver)

        runners = {size: partial(compared, size * MIB, 1024, LAUNCHES) for size in (1, 128)}
        small, large = (
            [run["launches"] / LAUNCHES for run in runs]
            for runs in interleave(runners, bench.rounds(7)).values()
        )
        row = [
            "A launch on 1 kB",
            summary(small),
            summary(large),
            times(median(large) / median(small)),
        ]
        print_table(f"{driver}, --compare", ["ms", "1 MiB pool", "128 MiB pool", "Ratio"], [row])

        whole = 512 * MIB, 512 * MIB, 1
        plain = bench.run(*APPLICATION, *whole, driver=driver, memory=True).megabytes
        peak = compared(*whole, memory=True).megabytes
        row = ["One buffer of 512 MiB", number(plain), number(peak), times(peak / plain)]
        print_table(f"{driver}, peak memory", ["MiB", "Plain", "--compare", "Ratio"], [row])
