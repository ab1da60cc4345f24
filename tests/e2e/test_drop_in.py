"""The drop-in: its programs answer an application's calls as a driver's own would."""

import shutil

import pytest

from support.adoption import SCALE, Application
from support.loaders import renamed_loader
from support.traces import NamedKernel

# It prints only what the specification fixes, so a driver must print the same.
QUERIES = """
def state(program):
    print(number(build_info(program, BUILD_STATUS)), number(info(P, program, NUM_DEVICES)),
          text(info(P, program, SOURCE)) == TEXT,
          number(info(P, program, PROGRAM_CONTEXT)) == context.value,
          number(info(P, program, DEVICES)) == devices[0].value)

P, error, called = "clGetProgramInfo", c_int(), []
program = from_text(TEXT[:20], TEXT[20:])
state(program)
cl.clCreateKernel(program, b"work", byref(error))
print(error.value, info(P, program, NUM_KERNELS), info(P, program, 0x1234))
print(cl.clBuildProgram(program, 1, None, None, None, None),
      cl.clBuildProgram(program, 0, None, None, None, byref(error)))

for factor in (2, 3):
    options = f"-DFACTOR={factor} -cl-kernel-arg-info"
    note = Callback(lambda built, _: called.append(built == program.value))
    print(try_build(program, options, callback=note))
    while len(called) < factor - 1: pass
    state(program)
    print(called, text(build_info(program, BUILD_OPTIONS)) == options,
          number(build_info(program, BINARY_TYPE)), text(info(P, program, KERNEL_NAMES)))
    kernel = Handle()
    print(cl.clCreateKernelsInProgram(program, 1, byref(kernel), None), launch(kernel))
    if factor == 2: cl.clReleaseKernel(kernel)

for position, name in (0, ARGUMENT_NAME), (0, ARGUMENT_TYPE), (1, ARGUMENT_NAME):
    print(text(info("clGetKernelArgInfo", kernel, position, name)))
print(try_build(program, options))
print(cl.clGetProgramInfo(program, SOURCE, c_size_t(2), byref(error), None))
before = number(info(P, program, PROGRAM_REFERENCES))
cl.clRetainProgram(program)
print(number(info(P, program, PROGRAM_REFERENCES)) - before)

# Its kernels keep a program alive.
clone = create("clCloneKernel", kernel)
cl.clRetainKernel(clone)
for release, one in [(cl.clReleaseProgram, program), (cl.clReleaseKernel, kernel)]:
    release(one)
cl.clReleaseProgram(program), cl.clReleaseKernel(clone)
print(number(info("clGetKernelInfo", clone, KERNEL_PROGRAM)) == program.value, launch(clone))
state(program)
cl.clReleaseKernel(clone)
"""


@pytest.fixture
def app(sandbox, keys):
    return Application(sandbox, keys, "pocl7")


def test_a_program_answers_as_the_drivers_own_does(app, layer):
    app.script(QUERIES, TEXT=SCALE)
    plain = app.record()
    assert app.programs()["work"]["argument_info"]
    app.pack()
    for app.driver in ("intel2026", "pocl7"):
        done = app.run(layer=layer)
        assert done.stdout == plain.stdout and "2 of 2 builds" in done.stderr
    assert not layer.calls("clCreateProgramWithSource") and layer.live_programs() == 0


KERNELS = """
typedef uint4 wide;
kernel void late(global float* x);
kernel void caller(global float* x) { late(x); }
kernel __attribute__((vec_type_hint(wide))) __attribute__((reqd_work_group_size(4, 1, 1)))
__attribute__((work_group_size_hint(2, 1, 1)))
void hinted(global const float* restrict a, constant int* b, local volatile uint* c, const int d,
            read_only image2d_t e, write_only image2d_t f, sampler_t g) { c[0] = 1; }
kernel void late(global float* x) { x[0] = 2; }
"""

# Drivers spell attributes in their own ways.
KERNEL_QUERIES = """
import re
program, kernels = build(KERNELS, options="-cl-kernel-arg-info"), (Handle * 3)()
assert cl.clCreateKernelsInProgram(program, 3, kernels, None) == 0
print(text(info("clGetProgramInfo", program, KERNEL_NAMES)))
for kernel in map(Handle, kernels):
    name, attributes = (text(info("clGetKernelInfo", kernel, query)) for query in (0x1190, 0x1195))
    print(name, sorted(re.findall(r"[a-z]\\w+\\([\\w,]+\\)", attributes.replace(" ", ""))))
    print(info("clGetKernelWorkGroupInfo", kernel, devices[0], 0x11B1))
    for position in range(number(info("clGetKernelInfo", kernel, 0x1191))):
        print([info("clGetKernelArgInfo", kernel, position, q) for q in (0x1196, 0x1197, 0x1199)])
"""


@pytest.mark.parametrize("driver", ["pocl3", "rusticl", "pocl7", "intel2026"])
def test_kernels_answer_as_those_from_source_do(app, driver):
    app.driver = driver
    app.script(KERNEL_QUERIES, KERNELS=KERNELS)
    plain = app.record().stdout
    assert "vec_type_hint(uint4)" in plain and "argument_info" not in app.manifest.read_text()
    for targets in "spirv", "local":
        app.pack("--target", targets)
        done = app.run()
        assert done.stdout == plain and "1 of 1 build" in done.stderr


def test_a_saved_binary_has_no_code_and_loads_again(app):
    kernel = NamedKernel()
    app.script(
        """
        if sys.argv[1] == "save":
            open("saved", "wb").write(binary_of(build(TEXT)))
        program = from_binary(open("saved", "rb").read())
        assert try_build(program) == 0
        show(program, TEXT.split()[2].split("(")[0])
        """,
        TEXT=kernel.source,
    )
    plain = app.record("save")
    app.pack()
    shutil.rmtree(app.sandbox.cache)  # of the build from source, and the packer
    app.sandbox.cache.mkdir(0o700)
    assert app.compare("save").stdout == plain.stdout
    assert app.run("load").stdout == plain.stdout
    assert (app.folder / "saved").stat().st_size < 200
    sandbox = app.sandbox
    assert kernel.traces(app.folder, sandbox.home, sandbox.cache, sandbox.tmp) == [app.command[-1]]


def test_each_device_may_be_built_for_in_turn_with_its_own_options(app):
    two = {"env": {"POCL_DEVICES": "cpu cpu"}}
    app.script("for factor in 2, 3: build(SCALE, options=f'-DFACTOR={factor}')", SCALE=SCALE)
    app.record()
    app.pack()
    app.script(
        """
        program = from_text(SCALE)
        for device, factor in enumerate(sys.argv[1:]):
            print([number(build_info(program, BUILD_STATUS, one)) for one in (0, 1)])
            assert try_build(program, f"-DFACTOR={factor}", [devices[device]]) == 0
        print([launch(kernel_of(program), device=one)[1] for one in (0, 1)])
        """,
        SCALE=SCALE,
    )
    assert app.run(2, 2, **two).stdout == "[-1, -1]\n[0, -1]\n[2.0, 2.0]\n"
    assert app.run(2, 3, **two).stdout == "[-1, -1]\n[0, -1]\n[2.0, 3.0]\n"


def test_threads_build_launch_and_release_at_once(app):
    app.driver = "intel2026"
    app.script(
        """
        from concurrent.futures import ThreadPoolExecutor
        shared = build(SCALE, options="-DFACTOR=2")
        def work(turn):
            program = build(SCALE, options="-DFACTOR=2") if turn % 8 == 0 else shared
            kernel = kernel_of(program)
            if program is not shared: cl.clReleaseProgram(program)
            result = launch(kernel)[3], number(info("clGetKernelInfo", kernel, KERNEL_PROGRAM))
            cl.clReleaseKernel(kernel)
            return result == (6, program.value)
        print(all(ThreadPoolExecutor(8).map(work, range(int(sys.argv[1])))))
        print(number(info("clGetProgramInfo", shared, PROGRAM_REFERENCES)))
        """,
        SCALE=SCALE,
    )
    app.record(0)
    app.pack()
    assert app.run(400).stdout == app.compare(100).stdout == "True\n1\n"


def test_a_header_must_be_the_one_that_its_program_was_packed_with(app):
    for factor in 2, 3:
        app.write(f"{factor}.h", f"#define FACTOR {factor}\n")
        app.write(f"{factor}.cl", f'// For {factor}.\n#include "lib/factor.h"\n{SCALE}')
    app.script("""
        source, header = (open(name).read() for name in sys.argv[1:])
        show(link(compile_text(source, "", {"lib/factor.h": header, "unused/factor.h": "?"})))
    """)
    twice, thrice = app.record("2.cl", "2.h").stdout, app.record("3.cl", "3.h").stdout
    app.pack()
    assert twice != thrice and app.run("2.cl", "3.h").stdout == thrice  # built from source

    for name in "2.cl", "3.h", "2.h":
        app.replace_with_stand_ins(name)
        assert app.run("2.cl", "2.h").stdout == twice
        assert "packed with another lib/factor.h" in app.run("2.cl", "3.h", status=1).stderr


def test_a_damaged_pack_never_leads_to_a_build_from_source(app, layer):
    app.script("show(build(SCALE, options='-DFACTOR=2'))", SCALE=SCALE)
    app.record()
    app.pack()
    damaged = bytearray(app.pack_file.read_bytes())
    damaged[-20] ^= 1
    app.pack_file.write_bytes(damaged)
    assert "damaged" in app.run(layer=layer, status=1).stderr
    assert not layer.calls("clCreateProgramWithSource")


def test_an_application_with_its_own_loader_is_recorded_and_run(app):
    app.script(
        """
        show(build(SCALE, options="-DFACTOR=2"))
        assert "libOpenCL.so" not in open("/proc/self/maps").read()
        """,
        SCALE=SCALE,
    )
    own = {"env": {"LOADER": renamed_loader(app.folder)}}
    plain = app.record(**own)
    app.pack()
    assert app.compare(**own).stdout == plain.stdout
