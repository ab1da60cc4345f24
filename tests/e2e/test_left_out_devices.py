"""A device on which the source does not build is left out of the pack, and is told why."""

import pytest

from support.host import refused
from support.packing import kernel_storing, source_value, stored_value

ONLY_WITH_HALVES = kernel_storing(
    "sizeof(real)",
    "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "typedef half real;\n#endif\n",
)


def test_the_warning_names_the_devices_and_shows_the_error(project, host):
    for _ in ("compiled", "from the build cache"):
        pack = project.pack_source(ONLY_WITH_HALVES)
        for phrase in ("warning", "for devices without cl_khr_fp16", "work.cl:5:", "'real'"):
            assert phrase in project.last.stderr
    assert stored_value(host("intel2026").open(pack)) == 2
    customer = host("pocl3").open(pack)
    with pytest.raises(RuntimeError):
        source_value(customer, ONLY_WITH_HALVES)
    with refused("NO_CANDIDATE", "needs half precision"):
        customer.load()


@pytest.mark.parametrize("typo", ["flaot x;", "int f(void) { return mssing(); }", "int y = ;"])
def test_strict_makes_it_an_error(project, typo):
    project.write("work.cl", kernel_storing(1, f"#ifndef cl_khr_fp16\n{typo}\n#endif\n"))
    manifest = 'product = "acme"\n[programs.work]\nsource = "work.cl"\n'
    project.pack(manifest, "--quiet")
    assert "work.cl:2:" in project.last.stderr
    assert not project.pack(manifest, "--strict", out="strict.clpack", status=1).exists()
    assert "work.cl:2:" in project.last.stderr and "without cl_khr_fp16" in project.last.stderr


def test_a_native_target_is_left_out_in_the_same_way(project, host):
    pack = project.pack_source(ONLY_WITH_HALVES, targets=["spirv", "local"], driver="pocl3")
    assert "local (Portable Computing Language" in project.last.stderr
    assert stored_value(host("intel2026").open(pack)) == 2


def test_a_source_for_some_vendors_alone_keeps_each_ones_branch(project, host):
    source = kernel_storing(
        "ROWS * sizeof(real)",
        "#if defined(cl_intel_required_subgroup_size)\n#define ROWS 4\n"
        "#elif defined(cl_qcom_reqd_sub_group_size)\n#define ROWS 8\n#endif\n"
        "#ifdef cl_khr_fp64\ntypedef double real;\n#endif\n",
    )
    pack = project.pack_source(source)
    assert "'ROWS'" in project.last.stderr and "'real'" in project.last.stderr
    assert stored_value(host("intel2026").open(pack)) == 32
    with refused("NO_CANDIDATE", "cl_intel_required_subgroup_size, or cl_qcom_reqd_sub_group_size"):
        host("pocl3").open(pack).load()


def test_a_variant_that_no_device_gets_fails_the_pack(project):
    source = kernel_storing(1, "#if N == 2\nint y = ;\n#endif\n")
    project.pack_source(source, "variants = { N = [1, 2] }", status=1)
    assert "(-DN=2)" in project.last.stderr and "work.cl:2:" in project.last.stderr


@pytest.mark.parametrize(
    "gap", ['__asm__("nop");', "intel_unheard_of();", "__builtin_unheard_of();"]
)
def test_a_gap_in_our_own_compiler_fails_the_pack(project, gap):
    source = f"kernel void work(global float* x) {{\n#ifdef cl_khr_fp16\n{gap}\n#endif\n}}\n"
    project.pack_source(source, status=1)
    assert "work.cl:3:" in project.last.stderr


def test_a_device_without_halves_is_told_so(project, host):
    source = kernel_storing(
        "(half)x[0] + (half)x[1]", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    )
    with refused("NO_CANDIDATE", "needs half precision (cl_khr_fp16)") as caught:
        host("pocl3").open(project.pack_source(source)).load()
    assert "Add the target" not in caught.value.message
