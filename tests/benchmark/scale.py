"""Every command and both APIs, on ordinary packs and on very large ones."""

import json
import os
import shutil
from functools import partial

from benchmark.bench import interleave
from benchmark.packs import extract, native_pack, pack, write_plan
from benchmark.tables import number, print_table, summary

DRIVER = "intel2026"
FILLER_TARGET = "amd:gfx1030"
LARGE_PACKS = {  # entries, and random bytes in each
    "1,000 entries": (1_000, 64),
    "10,000 entries": (10_000, 64),
    "100 MB": (100, 1_000_000),
    "1 GB": (1_000, 1_000_000),
}
API_CALLS = ("keys", "open", "list", "query", "load", "close")


def _large_manifest(bench, name):
    """The small kernel for this machine, among programs with one imported binary each.

    Those are a real AMD code object with random bytes after it, so that none is like another, none
    compresses and nothing slow is compiled.
    """
    small = bench.kernel_set("small")
    entries, padding = LARGE_PACKS[name]
    entries = min(entries, bench.options.programs or entries)

    def make_seed(folder):
        pack(bench, folder, small.manifest(["spirv", FILLER_TARGET]))
        for file in extract(bench, folder):
            file.rename(folder / f"seed{file.suffix}")

    def make_inputs(folder):
        code = (seed / "seed.hsaco").read_bytes()
        shutil.copy(seed / "seed.spv", folder)
        lines = [small.manifest(["local"], 'targets = ["local"]')]
        for i in range(entries - 1):
            (folder / f"{i}.hsaco").write_bytes(code + os.urandom(padding))
            binary = f'{{ target = "{FILLER_TARGET}", file = "{i}.hsaco" }}'
            lines += [f"[programs.p{i}]", 'source = "seed.spv"', f'targets = ["{FILLER_TARGET}"]']
            lines.append(f"binaries = [{binary}]")
        (folder / "clpack.toml").write_text("\n".join(lines) + "\n")

    seed = bench.step("scale/seed", make_seed)
    return bench.step(f"scale/{entries}x{padding}", make_inputs) / "clpack.toml"


def _reading_commands(bench, pack_file, folder):
    keys = bench.keys
    return {
        "verify": ("verify", pack_file, "--trust", keys.sign_pub),
        "inspect": ("inspect", pack_file, *keys.to_open),
        "inspect --json": ("inspect", pack_file, *keys.to_open, "--json"),
        "extract": ("extract", pack_file, *keys.to_open, "-o", folder / "payloads"),
        "reseal": ("reseal", pack_file, *keys.to_open, *keys.to_pack, "-o", folder / "resealed"),
    }


def _merge(bench, parts, output):
    return ("merge", *parts, *bench.keys.to_open, *bench.keys.to_pack, "-o", output)


def _api_cells(bench, plan):
    modes = {"C": "c", "C++": "c++"}
    runners = {
        api: partial(bench.contest, "clpack", mode, plan, driver=DRIVER, memory=True)
        for api, mode in modes.items()
    }
    cells = {}
    for api, runs in interleave(runners, bench.rounds(5)).items():
        cells |= {f"{api} {call}": summary(run[call] for run in runs) for call in API_CALLS}
        cells[f"{api} product's peak, driver included, MB"] = summary(r.megabytes for r in runs)
    return cells


def _print_columns(title, columns):
    names = next(iter(columns.values()))
    rows = [[name, *(cells[name] for cells in columns.values())] for name in names]
    print_table(title, ["", *columns], rows)


def _large_pack_cells(bench, manifest, folder):
    def timed(*command):
        run = bench.clpack(*command, memory=True)
        return f"{number(run.whole)} ({number(run.megabytes)} MB)"

    # The driver's part is packed apart, so that the peak memory of `pack` is the packer's own.
    fillers, real, merged = folder / "fillers", folder / "real", folder / "merged"
    packing = ("pack", manifest, *bench.keys.to_pack, "--no-cache", "--target")
    bench.clpack(*packing, "local", "-o", real, driver=DRIVER)
    cells = {"pack": timed(*packing, FILLER_TARGET, "-o", fillers)}
    cells["merge"] = timed(*_merge(bench, [fillers, real], merged))
    fillers.unlink()
    for name, command in _reading_commands(bench, merged, folder).items():
        cells[name] = timed(*command)
    report = json.loads(bench.clpack("inspect", merged, *bench.keys.to_open, "--json").output)
    facts = {"payloads": f"{report['payloads']:,}", "size, MB": number(report["size"] / 1e6)}
    plan = write_plan(bench, folder / "plan", bench.kernel_set("small"), merged)
    return facts | cells | _api_cells(bench, plan)


def scale(bench):
    """time and memory at 1,000 and 10,000 entries, and at 100 MB and 1 GB"""
    manifests = {name: _large_manifest(bench, name) for name in LARGE_PACKS}
    if bench.options.prepare:
        return
    columns = {}
    for name, manifest in manifests.items():
        with bench.empty_folder() as folder:
            columns[name] = _large_pack_cells(bench, manifest, folder)
    _print_columns("Scale, in ms (and peak memory); commands run once", columns)


def _command_cells(bench, kernels, packed):
    pack_file, keys = packed / "app.clpack", bench.keys
    sources = next(iter(kernels.sources.values())).parent

    def commands_in(folder):
        return {
            "keygen": ("keygen", "--out", folder / "key"),
            "init": ("init", sources, "--product", "acme", "-o", folder / "clpack.toml"),
            "embed": ("embed", *keys.to_open, "--function", "keys", "-o", folder / "keys.c"),
            "devices": ("devices",),
            "check": ("check", pack_file, *keys.to_open),
            "merge": _merge(bench, [pack_file, pack_file], folder / "merged"),
        } | _reading_commands(bench, pack_file, folder)

    rounds = []
    for _ in range(bench.rounds(3)):
        with bench.empty_folder() as folder:
            listed = commands_in(folder).items()
            rounds.append({name: bench.clpack(*one, driver=DRIVER).whole for name, one in listed})
    cells = {name: summary(one[name] for one in rounds) for name in rounds[0]}
    return cells | _api_cells(bench, packed / "plan")


def commands(bench):
    """every command but `pack`, and both APIs, on a small pack and on darktable's"""
    sets = [bench.kernel_set(name) for name in ("small", "darktable")]
    packs = [native_pack(bench, DRIVER, kernels) for kernels in sets]
    if not bench.options.prepare:
        pairs = zip(sets, packs, strict=True)
        columns = {kernels.name: _command_cells(bench, kernels, one) for kernels, one in pairs}
        _print_columns("Commands and calls, in ms", columns)
