"""Kernels whose results are worked out here, since some drivers get them wrong from source.

Most of them do what OpenCL C allows and LLVM takes for undefined behaviour.
"""

import numpy as np
import pytest

from support.comparison import Program, has_origin
from support.corpus import CORPUS, KERNELS, assert_same_result
from support.host import WORK_INPUT
from support.machine import ALL_DRIVERS

X, ID = WORK_INPUT.astype(float), np.arange(256)


def guarded_divisions():
    quotient = np.where(ID % 3, 100 // np.maximum(ID % 3, 1), -1)
    remainder = np.where(ID & 3, 1000 % np.maximum(ID & 3, 1), 2000)
    return quotient + remainder + np.where(ID > 100, 0.5, ID // 7) + ID + ID // 2


def c_library():
    quotient = np.rint(ID / 64.5)
    functions = np.cbrt(X) + np.hypot(X, 2) + np.log1p(X) + np.arcsinh(X) + 8 * X
    parts = X % 1 + 3 * np.floor(X) + np.sin(X) + 2 * np.cos(X) + ID - 64.5 * quotient + quotient
    return functions + np.floor(np.log2(ID + 1)) + ID + parts


EXPECTED = {
    "bool_bytes": X + np.where((ID % 64 ^ 1) % 5, 5, 9),
    "builtin_c_library": c_library(),
    "builtin_machine_state": X + 1,
    "divide_by_zero": guarded_divisions(),
    "narrow_atomics_divergent": np.where(ID & 1, 22, 11),
    "unspecified_values": X + ID + 7,
}
PROGRAMS = [
    Program(name, (KERNELS / "known_results" / f"{name}.cl").read_text()) for name in EXPECTED
]
QUICK = [("intel2026", "spirv"), ("pocl7", "spirv"), ("pocl3", "translated")]


def routes():
    for driver in (*ALL_DRIVERS, "nvidia"):
        for origin in ("spirv", "native", "translated"):
            if not has_origin(driver, origin) or (driver, origin) == ("clover", "translated"):
                continue
            mark = pytest.mark.nvidia if driver == "nvidia" else pytest.mark.slow
            yield pytest.param(driver, origin, marks=() if (driver, origin) in QUICK else mark)


@pytest.mark.parametrize("program", PROGRAMS, ids=list(EXPECTED))
@pytest.mark.parametrize(("driver", "origin"), list(routes()))
def test_kernel_gives_its_known_result(comparison, program, driver, origin):
    comparison.pack(driver, origin, PROGRAMS)
    assert_same_result(comparison.from_pack(driver, origin, program), EXPECTED[program.name], 1e-5)


@pytest.mark.parametrize("target", ["ptx:sm_75", "amd:gfx1030"])
def test_they_all_compile_for_gpus(project, target):
    programs = [*PROGRAMS, CORPUS["narrow_atomics"]]
    source = "".join(one.source.replace("void work", f"void {one.name}") for one in programs)
    assert project.extract(project.pack_source(source, targets=[target]))


@pytest.mark.parametrize(
    ("statements", "options", "instruction"),
    [
        ("int d = x[1], q = 100 / d; x[0] = d ? q : -12345.0f;", "", "0fC640E400"),
        ("x[0] = min(1.0f, x[1] / 0.0f) * 12345.0f;", "-cl-fast-relaxed-math", "0f4640E400"),
        ("x[0] = fmin(INFINITY, x[1]) * 12345.0f;", "-cl-finite-math-only", "0f4640E400"),
        ("int unset; if (unset) x[1] = 1; x[0] = 12345.0f;", "", str(0x4640E400)),
    ],
)
def test_gpu_code_keeps_what_llvm_would_delete(project, statements, options, instruction):
    """With no GPU to run it on, the constant 12345 shows that the store has its right value."""
    source = f"kernel void work(global float* x) {{ {statements} }}"
    pack = project.pack_source(source, f'options = "{options}"', ["ptx:sm_75"])
    (ptx,) = project.extract(pack).values()
    assert instruction.encode() in ptx


@pytest.mark.parametrize("driver", ["pocl3", "rusticl"])
def test_a_translated_kernel_keeps_the_name_of_a_built_in_function(project, host, driver):
    customer = host(driver).open(project.pack_source(CORPUS["kernel_named_as_builtin"].source))
    program = customer.load()
    assert program.origin == "translated"
    names = {"step", "popcount", "atomic_add", "select", "work"}
    assert set(customer.create_kernels(program)) == names
    assert_same_result(customer.run_work(program, "select"), WORK_INPUT[ID ^ 63])


def test_a_name_that_nvidias_driver_cannot_have_gets_an_error_that_names_it(project):
    source = "kernel void größe(global float* x) { x[0] = 1; }"
    project.pack_source(source, targets=["ptx:sm_75"], status=1)
    assert "only ASCII" in project.last.stderr and "'größe'" in project.last.stderr
