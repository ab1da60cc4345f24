"""The commands that prepare a release, and what licenses and logs add to a product's start."""

import shutil
from dataclasses import replace
from functools import partial
from statistics import median

from benchmark.bench import interleave
from benchmark.packs import native_pack, write_plan
from benchmark.tables import print_table, summary, times
from support.machine import built
from support.project import Keys

DRIVER = "intel2026"
LOG_COPIES = 2000


def shipping(bench):
    """bundle, scan, license, logs and record --as, each beside the nearest plain job"""
    for name in bench.options.sets or ("small", "silx"):
        kernels = bench.kernel_set(name)
        packed = native_pack(bench, DRIVER, kernels)
        if bench.options.prepare:
            continue
        with bench.empty_folder() as folder:
            rows = [_row(bench, *case) for case in _cases(bench, kernels, packed, folder)]
        print_table(f"{DRIVER}, {name}", ["Whole process, ms", "", "Peer", "", "Ratio"], rows)


def _row(bench, name, run, peer_name, peer):
    results = interleave({"own": run, "peer": peer}, bench.rounds(9))
    own, other = ([one.whole for one in runs] for runs in results.values())
    return [name, summary(own), peer_name, summary(other), times(median(own) / median(other))]


def _cases(bench, kernels, packed, folder):
    """Each case is a name and a run, and the same for its peer."""
    keys, file, ship = bench.keys, packed / "app.clpack", folder / "ship"

    def clpack(*arguments, **how):
        return partial(bench.clpack, *arguments, **how)

    copy = partial(bench.run, "cp", file, built("bin/clpack-bundle.so"), folder)
    yield "`bundle`", clpack("bundle", file, *keys.to_open, "-o", ship), "`cp` of its files", copy

    bench.clpack("stub", *kernels.sources.values(), "-o", ship)
    shutil.copy(shutil.which("clang-22"), ship)
    shutil.copy("/usr/lib/llvm-22/lib/libLLVM.so.22.1", ship / "large.so")
    scan = clpack("scan", ship, "--manifest", packed / "clpack.toml")
    grep = partial(bench.run, "grep", "-rcE", "kernel void [a-z]+|clSetKernelArg", ship)
    yield "`scan` of 150 MB", scan, "`grep -r`", grep

    stand_ins = {name: ship / path.name for name, path in kernels.sources.items()}
    plan = write_plan(bench, folder / "plan", replace(kernels, sources=stand_ins), file)

    def start(bundle, **env):
        env["LD_LIBRARY_PATH"] = bundle
        return partial(bench.contest, "plain", "source", plan, driver=DRIVER, env=env)

    basic, licensed = Keys(folder / "basic"), folder / "licensed"
    bench.clpack("keygen", "--out", folder / "basic")
    grant = "--grant", keys.product_pem, "--to", basic.product_pub, "--sign", basic.sign_pem
    opening = "--trust", keys.sign_pub, "--key", basic.product_pem, "--issuer", basic.sign_pub
    bench.clpack("bundle", file, *opening, "--licenses", "a.license", "-o", licensed)
    issue = clpack("license", *grant, "--customer", "Acme", "-o", licensed / "a.license")
    yield "`license`", issue, "`clpack --version`", clpack("--version")
    yield "A start with a license", start(licensed), "with its own key", start(ship)

    log = folder / "support.log"
    yield "A start with `CLPACK_LOG`", start(ship, CLPACK_LOG=log), "without", start(ship)
    log.write_text(log.read_text() * LOG_COPIES)
    explain = clpack("inspect", file, *keys.to_open, "--log", log)
    size = f"{log.stat().st_size / 1e6:.0f} MB"
    yield f"`inspect --log` of {size}", explain, "`sort -u`", partial(bench.run, "sort", "-u", log)

    application = built("bin/clpack-bench-plain"), "source", packed / "plan"
    record = "record", "-o", folder / "recorded", "--as", "nvidia", "--", *application
    plain = partial(bench.run, *application, driver=DRIVER)
    yield "`record --as nvidia`", clpack(*record, driver=DRIVER), "the application alone", plain
