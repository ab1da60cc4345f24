import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmark import (
    compare,
    driver_update,
    drop_in,
    fallback,
    kernel_sets,
    libraries,
    one_kernel,
    packing,
    run_time,
    scale,
    shipping,
    start,
)
from benchmark.bench import Bench
from support.machine import BUILD

SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (
        start.start,
        start.first_start,
        one_kernel.one_kernel,
        fallback.later_start,
        fallback.batch,
        driver_update.driver_update,
        start.overheads,
        drop_in.drop_in,
        compare.compare,
        run_time.run_time,
        libraries.libraries,
        packing.size,
        packing.compilers,
        packing.packing,
        scale.scale,
        scale.commands,
        shipping.shipping,
    )
}


def _words(text):
    return [word for word in text.split(",") if word]


def parse_options():
    listing = "".join(f"  {name:<15}{section.__doc__}\n" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description="Measures clpack beside its peers, and prints Markdown tables.",
        epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="all of them by default")
    add("--prepare", action="store_true", help="only make the packs and warm the caches")
    add("--work", type=Path, default=BUILD / "benchmark-work", help="where those are kept")
    add("--drivers", type=_words, help="such as intel2026,pocl7 or nvidia")
    add("--sets", type=_words, help=f"of {','.join(kernel_sets.BY_NAME)}")
    add("--spirv", action="store_true", help="on NVIDIA, fall back on SPIR-V and not on PTX")
    add("--peers", type=_words, default="boost,pyopencl", help="of boost,pyopencl; may be ''")
    add("--programs", type=int, metavar="N", help="use only N programs of each set")
    add("--rounds", type=int, metavar="N", help="runs of each contestant")
    options = parser.parse_args()
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {name}")
    for name in set(options.sets or ()) - set(kernel_sets.BY_NAME):
        parser.error(f"there is no set {name}")
    return options


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        bench = Bench(options, scratch)
        for name in options.sections or SECTIONS:
            began = time.monotonic()
            SECTIONS[name](bench)
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


main()
