"""`record --as` and `run --as`, and what else must hold for a gate to stand for a customer."""

import json
import shutil
import sys

import pytest

from support.adoption import SCALE, Application
from support.traces import files_under

# It chooses its options as hashcat and darktable do.
BY_DEVICE = """
platform, count = Handle(number(info("clGetDeviceInfo", devices[0], 0x1031))), c_int()
has_gpu = cl.clGetDeviceIDs(platform, c_uint64(4), 0, None, byref(count)) == 0
has_cpu = cl.clGetDeviceIDs(platform, c_uint64(2), 0, None, byref(count)) == 0
ask = lambda query: info("clGetDeviceInfo", devices[0], query)
vendor, halves = number(ask(0x1001)), "cl_khr_fp16" in text(ask(0x1030))
name = text(info("clGetPlatformInfo", platform, 0x902))
print(name, has_gpu, has_cpu, halves, number(ask(0x4003)))
show(build(SCALE, options=f"-DFACTOR={vendor % 100} " + " ".join(sys.argv[1:])))
"""
SEEN = {
    "nvidia": "NVIDIA CUDA True False False 32\n[0.0, 18.0, 36.0, 54.0]\n",
    "amd": "AMD Accelerated Parallel Processing True False True -30\n[0.0, 98.0, 196.0, 294.0]\n",
    "intel": "Intel(R) OpenCL HD Graphics True False True -30\n[0.0, 2.0, 4.0, 6.0]\n",
    "apple": "Apple True False False -30\n[0.0, 0.0, 0.0, 0.0]\n",
}


@pytest.fixture
def app(sandbox, keys):
    return Application(sandbox, keys, "intel2026")


def test_an_application_asks_for_what_it_would_on_each_makers_device(app):
    app.script(BY_DEVICE, SCALE=SCALE)
    app.record()
    app.pack()
    assert "not in the pack" in app.compare(flags=("--as", "nvidia"), status=1).stderr
    for maker, seen in SEEN.items():
        assert app.record(flags=("--as", maker)).stdout == seen
    assert app.variants("work") == [f"-DFACTOR={one}" for one in (2, 18, 98, 0)]
    app.pack("--target", "local")  # so only a load for the real device works
    assert app.compare(flags=("--as", "nvidia")).stdout == SEEN["nvidia"]
    assert "'nvdia' is none" in app.record(flags=("--as", "nvdia"), status=2).stderr


def test_a_customers_device_list_stands_for_that_device(app):
    app.script(BY_DEVICE, SCALE=SCALE)
    theirs = app.plain(driver="pocl3").stdout
    assert theirs != app.plain().stdout
    listing = json.loads(app.sandbox.clpack("devices", "--json", driver="pocl3").stdout)
    as_file = {"flags": ("--as", app.write("theirs.json", json.dumps(listing)))}
    assert app.record(**as_file).stdout == theirs

    listing[0]["answers"]["CL_DEVICE_VENDOR_ID"] = "many"
    app.write("theirs.json", json.dumps(listing))
    assert "CL_DEVICE_VENDOR_ID has the wrong type" in app.record(**as_file, status=1).stderr
    del listing[0]["answers"]  # as clpack 1.1 wrote it
    app.write("theirs.json", json.dumps(listing))
    assert app.record(**as_file).stdout.startswith("Portable Computing Language False True")


def test_a_makers_own_flags_and_assembly_do_not_stop_a_recording(app):
    with_ptx = """
    kernel void work(global float* x) {
    #if FACTOR == 18
      asm volatile("mul.f32 %0, %0, 18.0;" : "+f"(x[get_global_id(0)]));
      asm("exit;");
    #endif
    }"""
    app.script(
        """
        build(PTX, options="-DFACTOR=18")
        build(SCALE, options="-DFACTOR=2 -cl-nv-maxrregcount=32")
        """,
        PTX=with_ptx,
        SCALE=SCALE,
    )
    app.driver = "pocl3"
    app.record(flags=("--as", "nvidia"))
    assert len(app.programs()) == 2 and 'targets = ["nvidia"]' in app.manifest.read_text()
    app.edit_manifest('targets = ["spirv"]', 'targets = ["ptx:sm_75"]')
    assert "2 programs" in app.pack().stdout


def test_a_build_that_only_the_other_device_takes_is_recorded_unless_it_was_a_probe(app):
    app.script(
        """
        build(SCALE, options="-DFACTOR=2")
        failed = try_build(from_text(SCALE), "-DFACTOR=amd_unpack0(1u)")
        sys.exit(3 if failed and "needed" in sys.argv else 0)
        """,
        SCALE=SCALE,
    )
    assert "not recorded" in app.record(flags=("--as", "amd")).stderr
    assert app.variants("work") == ["-DFACTOR=2"]
    app.record("needed", flags=("--as", "amd"), status=3)
    assert len(app.variants("work")) == 2


def test_a_build_that_fails_here_is_named_and_can_be_recorded(app):
    app.script(
        """
        build(SCALE, options="-DFACTOR=2")
        try_build(from_text(SCALE), "-DFACTOR=amd_unpack0(1u)")
        """,
        SCALE=SCALE,
    )
    assert "did not build the program with work. That is not recorded" in app.record().stderr
    app.pack()
    assert "the program with work builds neither" in app.run().stderr
    app.record(flags=("--failed-builds",))
    assert len(app.variants("work")) == 2


def test_an_applications_own_drop_in_stands_aside(app):
    app.driver = "pocl3"  # which gets a translation
    app.write("work.cl", SCALE)
    app.script("show(build(open('work.cl').read(), options=sys.argv[1]))")
    app.record("-DFACTOR=2")
    app.pack()
    app.sandbox.clpack("bundle", app.pack_file, *app.keys.to_open, "-o", app.folder / "ship")
    app.env["LD_LIBRARY_PATH"] = app.folder / "ship"
    shutil.rmtree(app.recorded)
    app.record("-DFACTOR=2")
    assert [one.read_text() for one in files_under(app.recorded / "kernels")] == [SCALE]
    assert "1 launch gave the same" in app.compare("-DFACTOR=2").stderr


def test_run_leaves_pyopencls_cache_on_and_starts_it_empty(app):
    app.write(
        "main.py",
        f"""
import os, numpy as np, pyopencl as cl
assert "PYOPENCL_NO_CACHE" not in os.environ or not os.path.exists("gate")
context = cl.Context(cl.get_platforms()[0].get_devices())
work = cl.Program(context, {SCALE!r}).build("-DFACTOR=2").work
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(4, np.float32))
work(cl.CommandQueue(context), (4,), None, data).wait()
""",
    )
    app.plain()  # this leaves the driver's binary in the cache
    app.record()
    app.pack()
    app.write("gate", "")
    app.command = ("sh", "-c", f"{sys.executable} main.py && {sys.executable} main.py")
    assert "2 of 2 builds came from the pack, and 2 launches" in app.compare().stderr


def test_a_run_ends_with_what_it_never_reached(app):
    two = SCALE + "kernel void idle(global float* x) {}"
    app.script("show(build(TWO, options=sys.argv[1]))", TWO=two)
    for factor in (2, 3):
        app.record(f"-DFACTOR={factor}")
    app.pack()
    ending = "never loaded:\n  work with -DFACTOR=3\nclpack: loaded 1 of 2 variants.\n"
    assert app.run("-DFACTOR=2").stderr.endswith(ending)
    ending = "  work: idle\n  work with -DFACTOR=3\n"
    ending += "clpack: compared 1 of 2 kernels and 1 of 2 variants.\n"
    assert app.compare("-DFACTOR=2").stderr.endswith(ending)


def test_headers_that_a_macro_or_an_absolute_path_names_are_copied(app):
    fixed = app.write("elsewhere/fixed.h", '#include "beside.h"\n')
    app.write("elsewhere/beside.h", "#define C 300\n")
    app.write("v1/cl/a.h", "#define A 1\n#define LATER QUOTE(FOLDER/sub/b.h)\n")
    app.write("v1/cl/sub/b.h", "#define B 20\n")
    app.write("v1/own/d.h", "#define D 4000\n")
    app.write(
        "work.cl",
        f"""#pragma once
#define QUOTE_(x) #x
#define QUOTE(x) QUOTE_(x)
#include QUOTE(FOLDER/a.h)
#include LATER
#include QUOTE(HEADER)
#include "{fixed}"
kernel void work(global float* x) {{ *x = A + B + C + D; }}
""",
    )
    app.script("""
        top = os.path.abspath(sys.argv[1])
        options = f"-DFOLDER={top}/cl -DHEADER={top}/own/d.h"
        show(build(open("work.cl").read(), options=options), count=1)
    """)
    assert app.record("v1").stdout == "[4321.0]\n"
    assert app.variants("work") == ["-DFOLDER=cl -DHEADER=own/d.h"]
    (app.folder / "v1").rename(app.folder / "v2")
    assert "added 0 programs and 0 variants" in app.record("v2").stderr
    for name in ("v2", "elsewhere"):
        shutil.rmtree(app.folder / name)
    app.pack()
    app.replace_with_stand_ins("work.cl")
    assert app.run("v3").stdout == "[4321.0]\n"


def test_a_tuners_other_winners_are_proposed(app):
    app.script(
        """
        tiles = [f"-DFACTOR={a} -DTILE={b}" for a in (2, 3) for b in (4, 8)]
        for options in tiles: build(SCALE.replace("FACTOR", "FACTOR + TILE"), options=options)
        show(build(SCALE.replace("work", "network"), options=tiles[int(sys.argv[1])]), "network")
        """,
        SCALE=SCALE,
    )
    assert 'Under [programs.network], add: variants_of = "work"' in app.record(0).stderr
    app.edit_manifest("[programs.network]\n", '[programs.network]\nvariants_of = "work"\n')
    assert "variants_of" not in app.record(0).stderr
    app.pack()
    assert "5 of 5 builds" in app.compare(3).stderr


def test_a_text_never_takes_the_name_of_another_file(app):
    app.write("common.cl", '#include "editor.h"\nfloat twice(float x) { return 2 * x; }\n')
    app.write("scale.cl", SCALE)
    app.write("other.cl", "kernel void unused_here(global int* x) {}\n")
    app.script("""
        common = "".join(one for one in open("common.cl") if not one.startswith("#include"))
        build("typedef int generated;\\n", common, open("scale.cl").read(), options="-DFACTOR=2")
        build("kernel void other(global int* x) { *x = 1; }")
    """)
    app.record()
    names = [one.name for one in files_under(app.recorded / "kernels")]
    assert names == ["common.cl", "other-text.cl", "scale-text.cl", "scale.cl"]
    assert (app.recorded / "kernels/scale.cl").read_text() == SCALE
