"""How small packs are, and how long packing takes."""

import json
import subprocess
from functools import partial
from statistics import median

from benchmark.packs import extract, native_pack, pack, portable_pack
from benchmark.tables import number, print_table, summary, times
from support.machine import built

VARIANTS = "variants = { RADIUS = [1, 2, 3, 4, 5, 6, 7, 8], PASSES = [1, 2] }"
AMD = ["amd:gfx1010", "amd:gfx1030", "amd:gfx1031", "amd:gfx1032"]
INTEL = ["intel:tgllp", "intel:rkl", "intel:adl-s", "intel:dg1"]
NVIDIA = ["nvidia:sm_80", "nvidia:sm_86", "nvidia:sm_89", "nvidia:sm_90"]


def _zstd_size(path):
    return len(subprocess.check_output(["zstd", "-19", "--stdout", path]))


def size(bench):
    """packs against zstd -19 of each payload"""
    small = bench.kernel_set("small")
    real = bench.kernel_set("ten").first(4)
    cases = {
        "16 variants, SPIR-V": small.manifest(["spirv"], VARIANTS),
        "16 variants, Intel CPU": small.manifest(["local"], VARIANTS),
        "16 variants, one AMD GPU": small.manifest(AMD[1:2], VARIANTS),
        "16 variants, 4 NVIDIA GPUs": small.manifest(NVIDIA, VARIANTS),
        f"{len(real.sources)} darktable programs, 4 AMD GPUs": real.manifest(AMD),
        f"{len(real.sources)} darktable programs, 4 Intel GPUs": real.manifest(INTEL),
    }
    rows = []
    for name, manifest in cases.items():
        make = partial(pack, bench, manifest=manifest, driver="intel2026")
        folder = bench.step("size/" + name.replace(",", "").replace(" ", "-"), make)
        if bench.options.prepare:
            continue
        files = extract(bench, folder)
        distinct = len({file.read_bytes() for file in files})
        separate, packed = sum(map(_zstd_size, files)), (folder / "app.clpack").stat().st_size
        sizes = (number(total / 1000) for total in (separate, packed))
        rows.append([name, len(files), distinct, *sizes, times(separate / packed)])
    if rows:
        header = ["", "Payloads", "Distinct", "zstd -19, kB", "Pack, kB", "Smaller by"]
        print_table("Size", header, rows)


def packing(bench):
    """one job against two, packing again, and the audit's share"""
    for driver, kernels in bench.cases({"intel2026": ("darktable",)}):
        portable = portable_pack(bench, driver, kernels)
        native = native_pack(bench, driver, kernels)
        if not bench.options.prepare:
            _packing(bench, driver, kernels, portable, native)


def _audit_time(folder):
    command = [built("bin/clpack-bench-audit"), folder / "clpack.toml", folder / "plan"]
    return median(float(subprocess.check_output(command)) for _ in range(3)) * 1e3


def _packing(bench, driver, kernels, portable, native):
    manifest = (portable / "clpack.toml").read_text()
    with bench.empty_folder() as folder, bench.empty_folder() as home:
        one = pack(bench, folder, manifest, "-j1", driver=driver).whole
        two = pack(bench, folder, manifest, "-j2", driver=driver, home=home).whole
        again = [pack(bench, folder, manifest, driver=driver, home=home).whole for _ in range(7)]
    # The binaries were compiled while preparing, when the machine may have been busy.
    native_cpu = json.loads((native / "done.json").read_text())["cpu"]
    audits = _audit_time(portable), _audit_time(native)
    rows = [
        ["fallback, one job", number(one), ""],
        ["fallback, two jobs", number(two), f"{times(one / two)} faster"],
        ["the same again, with nothing changed", summary(again), ""],
        ["the audit of the fallback", number(audits[0]), f"{audits[0] / one:.1%} of one job"],
        [f"binaries for {driver}, CPU time", number(native_cpu), ""],
        ["the audit of those", number(audits[1]), f"{audits[1] / native_cpu:.1%} of that"],
    ]
    print_table(f"Packing {kernels.name}", ["", "ms", ""], rows)
