"""How small packs are, and how long packing takes."""

import json
import random
import subprocess
from functools import partial
from statistics import median

from benchmark.bench import interleave
from benchmark.packs import extract, native_pack, pack, portable_pack
from benchmark.tables import number, print_table, summary, times
from support.machine import built, tool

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


def _plain_compiles(bench, commands):
    """The time of clang -O2 to SPIR-V, with LLVM's own back end, for each list of arguments."""
    start = (tool("clang-22"), "-O2", "-w", "--target=spirv64", "-c", "-o", "/dev/null")
    return sum(bench.run(*start, *arguments).cpu for arguments in commands)


def _packed_once(bench, manifest, **how):
    with bench.empty_folder() as folder:
        return pack(bench, folder, manifest, "-j1", "--no-cache", **how)


def _tables_manifest(folder):
    """20 MB of source: twenty tables of 100,000 random floats."""
    numbers = random.Random(1)
    rows = (",".join(f"{numbers.random():.6f}f" for _ in range(100_000)) for _ in range(20))
    text = "".join(f"constant float t{i}[] = {{{row}}};\n" for i, row in enumerate(rows))
    total = " + ".join(f"t{i}[get_global_id(0)]" for i in range(20))
    (folder / "tables.cl").write_text(
        f"{text}kernel void work(global float* x) {{ *x = {total}; }}"
    )
    return f'product = "tables"\n[programs.work]\nsource = {json.dumps(str(folder / "tables.cl"))}'


def compilers(bench):
    """packing for spirv against plain clang -O2, in CPU time"""
    if bench.options.prepare:
        return
    small, real = bench.kernel_set("small"), bench.kernel_set("darktable")
    (blur,) = small.sources.values()
    cases = {
        "60 variants of a small kernel": (
            small.manifest(["spirv"], f"variants = {{ RADIUS = {list(range(1, 61))} }}"),
            [(blur, f"-DRADIUS={radius}") for radius in range(1, 61)],
        ),
        real.name: (real.manifest(["spirv"]), [(path,) for path in real.sources.values()]),
    }
    rows = []
    for name, (manifest, commands) in cases.items():
        runners = {
            "clpack": lambda manifest=manifest: _packed_once(bench, manifest).cpu,
            "plain": partial(_plain_compiles, bench, commands),
        }
        ours, plain = map(median, interleave(runners, bench.rounds(3)).values())
        rows.append([name, number(ours), number(plain), f"{times(plain / ours)} faster"])
    with bench.empty_folder() as folder:
        run = _packed_once(bench, _tables_manifest(folder), memory=True)
    rows.append(["20 MB of tables", number(run.cpu), "", f"{run.megabytes:.0f} MB at most"])
    print_table("Packing for spirv, CPU ms", ["", "clpack", "clang -O2", ""], rows)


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
    audit = _audit_time(portable)
    rows = [
        ["fallback, one job", number(one), ""],
        ["fallback, two jobs", number(two), f"{times(one / two)} faster"],
        ["the same again, with nothing changed", summary(again), ""],
        ["the audit of the fallback", number(audit), f"{audit / one:.1%} of one job"],
        [f"binaries for {driver}, CPU time", number(native_cpu), ""],
    ]
    print_table(f"Packing {kernels.name}", ["", "ms", ""], rows)
