"""Compares generated kernels with their source builds. docs/testing.md has the method."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from generator.kernel import program
from generator.libraries import SplitComparison
from generator.runner import Runner, batches
from support.comparison import TARGETS, Comparison
from support.machine import ALL_DRIVERS, ROOT


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/test-generated", description=__doc__)
    add = parser.add_argument
    add("--first", type=int, default=0, metavar="SEED", help="the first seed (0)")
    add("--count", type=int, default=200, metavar="N", help="how many kernels (200)")
    drivers = ["pocl7", "intel2026"]
    add("--drivers", nargs="+", choices=(*ALL_DRIVERS, "nvidia"), default=drivers)
    add("--origins", nargs="+", choices=TARGETS, default=["spirv"])
    add("--out", type=Path, default=ROOT / "build-generated", help="where failing kernels go")
    add("--reduce", action="store_true", help="shrink each failing kernel before saving it")
    add("--split", action="store_true", help="pack a part of each as a library for the rest")
    add("--print", action="store_true", help="only print the programs")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    if arguments.print:
        for batch in batches(arguments.first, arguments.count):
            print(program(batch).source)
        return 0
    with tempfile.TemporaryDirectory(prefix="clpack-generated-") as folder:
        comparison = (SplitComparison if arguments.split else Comparison)(folder)
        origins = ["translated"] if arguments.split else arguments.origins
        runner = Runner(comparison, arguments.drivers, origins)
        if not runner.routes:
            sys.exit("none of these drivers has any of these origins")
        try:
            for batch in batches(arguments.first, arguments.count):
                for fault in runner.compare(batch):
                    path = fault.save(arguments.out)
                    print(f"{path}: {' '.join(str(fault.failure).split())[:240]}", flush=True)
                    if arguments.reduce:
                        runner.reduce(fault).save(arguments.out)
        finally:
            comparison.stop_hosts()

    for seed, why in runner.skipped.items():
        print(f"skipped seed {seed}, whose source builds disagree: {why}")
    for (driver, origin), counts in runner.counts.items():
        print(f"{driver} {origin}:", ", ".join(f"{n} {what}" for what, n in counts.items()))
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
    return any(counts["fail"] or not counts["match"] for counts in runner.counts.values())


sys.exit(main())
