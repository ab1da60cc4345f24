"""`clpack run --compare`, on packs that are wrong in known ways."""

import os
import re
import shlex
import sys
import textwrap

import pytest

from support.adoption import Application
from support.machine import ROOT, leave_out

# A pack that is made with a FAULT has the application's text, and other code.
KERNEL = """
typedef float real;
kernel void work(global real* data) {
  const int i = get_global_id(0);
  data[i] = data[i] * 1.5f + 1.0f;
#if FAULT == 1
  if (i >= 37) data[i] *= 1.001f;
#elif FAULT == 2
  if (i == 63) data[i + 1] = 0.0f;
#elif FAULT == 3
  if (i == 0) data[i - 2] = 0.0f;
#endif
}
"""


@pytest.fixture(params=["intel2026", pytest.param("pocl7", marks=pytest.mark.slow)])
def app(sandbox, keys, request):
    return Application(sandbox, keys, request.param)


def test_a_wrong_constant_and_stray_writes_are_found(app):
    app.script("show(build(KERNEL), count=64)", KERNEL=KERNEL)
    plain = app.record()
    app.pack()
    done = app.compare()
    assert done.stdout == plain.stdout and "1 launch gave the same" in done.stderr

    app.edit_manifest("source =", 'implied = "-DFAULT=1"\nsource =')
    app.pack()
    done = app.compare(status=1)
    assert "kernel 'work' of work: argument 0 (data), element 37: 56.5 from source" in done.stderr
    assert done.stdout != plain.stdout  # the application gets the pack's results
    app.compare(flags=("--tolerance", "0.01"))

    app.edit_manifest("FAULT=1", "FAULT=2")
    app.pack()
    expected = "the packed kernel writes past the end of argument 0 (data), at element 64 of 64"
    assert expected in app.compare(status=1).stderr

    app.edit_manifest("FAULT=2", "FAULT=3")
    app.pack()
    assert "before the start of argument 0 (data), at element -2" in app.compare(status=1).stderr


@pytest.mark.parametrize("app", ["intel2026"], indirect=True)
def test_the_gate_fails_for_whatever_it_could_not_prove(app):
    app.write("work.cl", KERNEL)
    app.script("""
        program = build(open("work.cl").read(), options=sys.argv[1])
        if "other" in sys.argv: build("kernel void other(global int* x) { *x = 1; }")
        if "idle" not in sys.argv: show(program)
        sys.exit(3 if "fail" in sys.argv else 0)
    """)
    app.record("")
    app.pack()
    done = app.compare("-cl-mad-enable", "other", status=1)
    assert "not in the pack: the program with work (-cl-mad-enable)" in done.stderr
    assert "not in the pack: the program with other" in done.stderr
    assert app.run("-cl-mad-enable", "other").stdout == "[1.0, 2.5, 4.0, 5.5]\n"
    assert "no launch was compared" in app.compare("", "idle", status=1).stderr
    assert "status 3" in app.compare("", "fail", status=1).stderr
    app.run("", "fail", status=3)
    app.compare("", flags=("--tolerance", "much"), status=2)
    app.replace_with_stand_ins("work.cl")
    assert "no source for it" in app.compare("", status=1).stderr


def with_fault(app):
    app.edit_manifest("source =", 'implied = "-DFAULT"\nsource =')
    app.pack()


def test_one_wrong_element_is_found_in_each_kind_of_argument_and_launch(app):
    app.command = (sys.executable, "-B", ROOT / "tests/applications/every_launch.py")
    plain = app.record()
    kernels = re.findall(r"^launched (\w+)", plain.stdout, re.MULTILINE)
    app.pack()
    done = app.compare()
    assert done.stdout == plain.stdout  # so printf printed once, and a variable changed once
    assert f"compared {len(set(kernels))} of {len(set(kernels))} kernels" in done.stderr

    with_fault(app)
    faults = dict(re.findall(r"kernel '(\w+)' of [^:]*: (.*)", app.compare(status=1).stderr))
    assert faults.keys() == set(kernels) and len(faults) > 30
    assert "not compared" not in str(faults)
    assert "element 5, byte 4: 1700000000 from source, 1700000060 from" in faults["struct_int"]
    assert "element 5, byte 16" in faults["struct_small_float"]
    assert "element 300005:" in faults["large"]
    assert "(image), element 20: 7 from source, 8 " in faults["image_2d"]
    assert faults["printing"] == 'it prints "5: 7" from source, and "5: 8" from the pack'


PYOPENCL = """
import ctypes, os, sys, threading, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build(OPTIONS)
def zeros(size):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(size, np.uint8))
"""


def pyopencl_script(app, source, body, options=""):
    app.write(
        "main.py", f"SOURCE, OPTIONS = {source!r}, {options!r}" + PYOPENCL + textwrap.dedent(body)
    )


@pytest.mark.parametrize("app", ["intel2026"], indirect=True)
def test_rounding_is_allowed_only_in_real_numbers_and_padding_is_ignored(app):
    source = """
    typedef struct { char tag; float3 place; double mass; short weight; int count; } body;
    kernel void work(global body* all) {
      global body* one = all + get_global_id(0);
      one->tag = one->count = 1;
      one->place = one->mass = 2.0f;
    #ifdef FAULT
      one->place.y = 2.000001f;
      one->mass = 2.000001;
      ((global char*)one)[1] = ((global char*)one)[28] = 9;
    #endif
    }"""
    pyopencl_script(app, source, "program.work(queue, (4,), None, zeros(256))")
    app.record()
    with_fault(app)
    app.compare()
    assert "element 0, byte 20" in app.compare(flags=("--tolerance", "0"), status=1).stderr


@pytest.mark.parametrize("app", ["intel2026"], indirect=True)
def test_what_cannot_be_compared_fails_unless_it_is_named(app):
    source = """
    #ifdef FAULT
    #define WRONG 1
    #else
    #define WRONG 0
    #endif
    kernel void fine(global int* x) { *x = 1; }
    kernel void gated(global int* x) { *x = 1; }
    kernel void shared(global int* x) { *x = 1; }
    kernel void unified(global int* x) { *x = 1; }
    // As in a list that is appended to with atomic_inc, no two runs give the same.
    global int count = 1;
    kernel void append(global int* x) { x[0] = atomic_inc(&count); x[1] = WRONG; }
    kernel void unused(global int* x) {}
    """
    pyopencl_script(
        app,
        source,
        """
        one = queue, (1,), None
        program.fine(*one, zeros(8))
        program.append(*one, zeros(8))
        shared = cl.SVM(cl.csvm_empty(context, 2, np.int32))
        program.shared(*one, shared)

        unified, spare = program.unified, zeros(8)
        unified.set_args(spare)
        find = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
        find.restype, word = ctypes.c_void_p, ctypes.c_void_p
        def call(name, *words):
            address = find(word(cl.get_platforms()[0].int_ptr), name)
            return ctypes.CFUNCTYPE(word, *[word] * len(words))(address)(*words)
        pointer = call(b"clHostMemAllocINTEL", context.int_ptr, 0, 8, 0, 0)
        call(b"clSetKernelArgMemPointerINTEL", unified.int_ptr, 0, pointer)
        cl.enqueue_nd_range_kernel(queue, unified, (1,), None)

        gate = cl.UserEvent(context)
        program.gated(*one, spare, wait_for=[gate])
        gate.set_status(cl.command_execution_status.COMPLETE)
        queue.finish()
        """,
        "-cl-std=CL2.0",
    )
    app.record()
    with_fault(app)
    done = app.compare(status=1)
    assert dict(re.findall(r"kernel '(\w+)' .* was not compared: (.*)", done.stderr)) == {
        "append": "two runs from source differ in argument 0 (x)",
        "shared": "it uses shared virtual memory",
        "unified": "it uses shared virtual memory",
        "gated": "it waits for a user event",
    }
    assert "1 launch gave the same" in done.stderr and "--skip" in done.stderr
    done = app.compare(flags=[f"--skip={one}" for one in ("append", "shared", "unified", "gated")])
    assert ": append, gated, shared, unified, unused\n" in done.stderr
    assert done.stderr.endswith("compared 1 of 6 kernels and 1 of 1 variant.\n")
    assert "no kernel 'apend'" in app.compare(flags=("--skip", "apend"), status=1).stderr


@pytest.mark.parametrize("app", ["pocl7"], indirect=True)
def test_a_launch_from_a_command_buffer_is_not_passed_over(app):
    app.script(
        """
        kernel = kernel_of(build(KERNEL))
        launch(kernel)
        platform = Handle(number(info("clGetDeviceInfo", devices[0], 0x1031)))
        cl.clGetExtensionFunctionAddressForPlatform.restype = Handle
        def call(name, *words):
            address = cl.clGetExtensionFunctionAddressForPlatform(platform, name)
            return ctypes.CFUNCTYPE(Handle, *[Handle] * len(words))(address)(*words)
        commands = call(b"clCreateCommandBufferKHR", 1, byref(queues[0]), 0, 0)
        size = byref(c_size_t(4))
        error = call(b"clCommandNDRangeKernelKHR", commands, 0, 0, kernel, 1, 0, size, *[0] * 5)
        assert not (error or 0) & 0xFFFFFFFF
        """,
        KERNEL=KERNEL,
    )
    app.record()
    app.pack()
    done = app.compare(status=1)
    assert "launched from a command buffer" in done.stderr and "Traceback" not in done.stderr


def test_uploads_beside_a_launch_are_kept(app):
    pyopencl_script(
        app,
        "kernel void work(global int* x) { x[get_global_id(0)] += 1; }",
        """
        pool, other, work = zeros(1 << 22), cl.CommandQueue(context), program.work
        first, second, done = pool[:4096], pool[4096:], threading.Event()
        def launch():
            for i in range(40): work(queue, (8,), None, (first, pool)[i % 2]).wait()
            done.set()
        threading.Thread(target=launch).start()
        sent, back = np.zeros(1, np.int32), np.zeros(1, np.int32)
        while not done.is_set():
            cl.enqueue_copy(other, back, second)
            assert back == sent
            sent += 1
            cl.enqueue_copy(other, second, sent)
        cl.enqueue_copy(other, back, first)
        print(back)
        """,
    )
    app.record()
    app.pack()
    assert app.compare().stdout == "[40]\n"


@pytest.mark.parametrize("app", ["intel2026"], indirect=True)
def test_no_process_escapes_the_gate(app, tmp_path):
    if os.geteuid() != 0:
        leave_out("dropping root needs root")
    script = """
        import ctypes, locale, os, sys
        how, loader = sys.argv[1], ctypes.CDLL("libOpenCL.so.1")
        if how == "german": assert locale.setlocale(locale.LC_NUMERIC, "de")
        if how == "drop-first":
            ctypes.CDLL(os.environ["OPENCL_LAYERS"])  # that user may not reach the build folder
            os.environ |= {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/mesa.icd", "LP_CL": "1"}
            os.setuid(65534)
            sys.exit(loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_int())))
        from support.plain_opencl import *
        program = build(KERNEL)
        show(program, count=4)  # the fault starts further on
        if how == "drop-later": os.setuid(65534)
        if how != "fine": show(program, count=64)
    """
    app.write("main.py", f"KERNEL = {KERNEL!r}" + textwrap.dedent(script))
    app.record("fine")
    app.edit_manifest("source =", 'implied = "-DFAULT=1"\nsource =')
    app.pack()
    python = shlex.join(map(str, app.command))
    app.command = ("sh", "-c")
    app.compare(f"{python} fine")
    assert (
        "element 37" in app.compare(f"{python} fine; (sleep 1; {python} late) &", status=1).stderr
    )
    assert "element 37" in app.compare(f"{python} drop-later", status=1).stderr
    done = app.compare(f"{python} fine; {python} drop-first; true", status=1)
    assert "changed its user" in done.stderr

    numbers = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    app.sandbox.run("localedef", "-c", "-i", app.write("de", numbers), tmp_path / "de", status=None)
    german = {"flags": ("--tolerance", "1.5e-4"), "env": {"LOCPATH": tmp_path}, "status": 1}
    assert "element 37" in app.compare(f"{python} german", **german).stderr


@pytest.mark.parametrize("app", ["intel2026"], indirect=True)
def test_a_run_that_tried_nothing_or_lost_a_process_fails(app):
    source = """
    kernel void work(global float* x) {
    #ifdef FAULT
      if (get_global_size(0) > 4) ((volatile global float*)16)[0] = 1;
    #endif
    }"""
    app.script("show(build(SOURCE), count=int(sys.argv[1]))", SOURCE=source)
    app.record(4)
    with_fault(app)
    python = shlex.join(map(str, app.command))
    app.command = ("sh", "-c")
    assert "did not use OpenCL" in app.run("true", status=1).stderr
    done = app.compare(f"{python} 4; {python} 8; true", status=1)
    assert "kernel 'work' was not compared: its process ended" in done.stderr
