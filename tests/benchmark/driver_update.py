"""The first start after a GPU driver's update, with the fallback already cached."""

import shutil
import time
from dataclasses import replace
from functools import partial
from statistics import median

from benchmark.bench import interleave
from benchmark.packs import pack, targets_for
from benchmark.tables import print_table, summary, times
from support.host import Host
from support.layer import Layer
from support.sandbox import Sandbox

# The driver before the update, and the native target. Where we have no older release that makes
# the same kind of code, the new one reports an older version.
BEFORE = {
    "rocm-sid:gfx1030": ("rocm5:gfx1030", "amd:gfx1030"),
    "neo-sid:dg2": (None, "intel:dg2"),
    "nvidia": (None, None),
}


def driver_update(bench):
    """the fallback's first start after an update, beside native code and source"""
    rows = []
    for driver in bench.options.drivers or ["rocm-sid:gfx1030", "neo-sid:dg2"]:
        if driver in BEFORE and not bench.options.prepare:
            with bench.empty_folder() as folder:
                rows.append(_row(bench, folder, driver))
    if rows:
        header = ["All kernels, ms", "Source", "Native", "Fallback", "÷ source", "÷ native"]
        print_table("The first start after an update", header, rows)


def _start(bench, cache, driver, make_programs, file=None, layer=None):
    """Gives the time without the context, and the origins. `cache` is clpack's alone."""
    with bench.empty_folder() as folder:
        host = Host(Sandbox(folder), bench.keys, driver, layer=layer)
        host.protect()
        host.start()
        began = time.monotonic()
        if file:
            host.open(file, cache_folder=cache)
        programs = make_programs(host)
        for program in programs:
            host.create_kernels(program)
        length = (time.monotonic() - began) * 1e3
        host.exit()
    return length, {program.origin for program in programs}


def _row(bench, folder, driver):
    old_driver, target = BEFORE[driver]
    kernels = bench.kernel_set("darktable" if driver == "nvidia" else "silx")
    if driver.startswith("rocm"):  # The simulated GPU has no images.
        plain = {n: one for n, one in kernels.sources.items() if "image2d_t" not in one.read_text()}
        kernels = replace(kernels, sources=plain)
    files = {}
    for name, one in {"native": target or targets_for(bench, driver)[0], "cache": "spirv"}.items():
        (folder / name).mkdir()
        pack(bench, folder / name, kernels.manifest([one]))
        files[name] = folder / name / "app.clpack"

    def load(host):
        return [host.load(name) for name in kernels.sources]

    def build(host):
        options = f"-I {kernels.include}"
        return [host.build_source(one.read_text(), options) for one in kernels.sources.values()]

    older = None
    if not old_driver:
        (folder / "layer").mkdir()
        older = Layer(folder / "layer")
        older.override("driver_version", "1.0")
    _start(bench, folder / "filled", old_driver or driver, load, files["cache"], older)

    def after_update(origin):
        with bench.empty_folder() as copy:
            cache = shutil.copytree(folder / "filled", copy / "cache")
            length, origins = _start(bench, cache, driver, load, files[origin])
        if origins != {origin}:
            raise RuntimeError(f"{driver} loaded from {origins}")
        return length

    source, _ = _start(bench, None, driver, build)
    runners = {origin: partial(after_update, origin) for origin in files}
    native, cached = interleave(runners, bench.rounds(7)).values()
    ratios = f"{median(cached) / source:.4f}x", times(median(cached) / median(native))
    return [
        f"{driver}, {kernels.name}",
        summary([source]),
        summary(native),
        summary(cached),
        *ratios,
    ]
