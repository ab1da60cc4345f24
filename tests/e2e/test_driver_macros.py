"""A source that asks about its device or driver gets the code that a source build would."""

import json
import re
from pathlib import Path

import pytest

from support.host import ClpackError, refused
from support.machine import ALL_DRIVERS, built
from support.packing import kernel_storing, source_value, stored_value


def choosing(*conditions):
    """A kernel that stores the position of the first condition that holds, from 1; else 0."""
    branches = "".join(f"#elif {one}\n#define N {i}\n" for i, one in enumerate(conditions, 1))
    return kernel_storing("N", f"#if 0\n{branches}#else\n#define N 0\n#endif\n")


def modules(project, pack):
    """The (needs, lacks) of each SPIR-V module."""
    (program,) = project.inspect(pack)["programs"]
    (variant,) = program["variants"]
    return sorted((entry["needs"], entry["lacks"]) for entry in variant["entries"])


def test_each_class_of_device_gets_a_module(project):
    pack = project.pack_source(choosing("defined(cl_khr_fp16)", "__OPENCL_VERSION__ >= 200"))
    assert modules(project, pack) == [
        ([], ["CL_VERSION_2_0", "cl_khr_fp16"]),
        (["CL_VERSION_2_0"], ["cl_khr_fp16"]),
        (["cl_khr_fp16"], []),
    ]


@pytest.mark.parametrize(
    "test",
    [
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n",
        "#if __x86_64__ && __clang_major__ > 9 || defined(__AMD__)\n#define UNUSED\n#endif\n",
        "#if __OPENCL_C_VERSION__ >= 200\n#define UNUSED\n#endif\n",
    ],
)
def test_a_test_that_changes_no_code_gives_one_module(project, test):
    assert modules(project, project.pack_source(kernel_storing(1, test))) == [([], [])]


def test_a_double_literal_does_not_shut_out_devices_without_doubles(project):
    pack = project.pack_source(kernel_storing("x[0] * 0.1"))
    assert modules(project, pack) == [([], ["cl_khr_fp64"]), (["cl_khr_fp64"], [])]


def test_too_many_classes_point_to_extensions(project):
    tests = " + ".join(f"defined(cl_khr_made_up_{n})" for n in range(20))
    source = choosing(f"{tests} == 1")
    project.pack_source(source, status=1)
    assert "`extensions`" in project.last.stderr
    pack = project.pack_source(source, 'extensions = ["cl_khr_made_up_3"]')
    assert modules(project, pack) == [(["cl_khr_made_up_3"], [])]


def test_a_name_that_is_pasted_together_counts(project):
    source = "#define HAS(x) cl_khr_##x\n" + choosing("HAS(fp16)")
    assert modules(project, project.pack_source(source)) == [
        ([], ["cl_khr_fp16"]),
        (["cl_khr_fp16"], []),
    ]


VENDORS = choosing(
    "defined(__NV_CL_C_VERSION)", "defined(__AMD__)", "POCL_DEVICE_ADDRESS_BITS == 64", "__SPIR64__"
)


def test_a_macro_that_tells_the_vendor_selects_a_module(project):
    needs = [needs for needs, _ in modules(project, project.pack_source(VENDORS))]
    assert ["driver:nvidia"] in needs and ["driver:amd"] in needs and [] in needs


@pytest.mark.parametrize("driver", ["pocl3", "pocl7", "intel2026", "clover"])
@pytest.mark.parametrize(
    "source",
    [VENDORS, choosing("__OPENCL_C_VERSION__ >= 200", "defined(__GNUC__)")],
    ids=["vendor", "language"],
)
def test_the_fallback_takes_the_branch_of_a_source_build(shared_pack, host, driver, source):
    customer = host(driver).open(shared_pack(targets=("spirv",), source=source))
    assert stored_value(customer) == source_value(customer, source)


UNLISTED = choosing(
    "defined(cl_khr_int64)", "defined(cl_khr_spir) || defined(cl_khr_il_program)", "cles_khr_int64"
)


@pytest.mark.parametrize(
    ("driver", "target"),
    [
        ("pocl3", "spirv"),
        ("intel2026", "spirv"),
        ("clover", "spirv"),
        ("pocl7", "local"),
        ("intel2026", "local"),
    ],
)
def test_a_macro_follows_the_compiler_and_not_the_list_of_extensions(
    shared_pack, host, driver, target
):
    pack = shared_pack(driver if target == "local" else None, (target,), UNLISTED)
    customer = host(driver).open(pack)
    assert stored_value(customer) == source_value(customer, UNLISTED)


@pytest.mark.parametrize("target", ["spirv", "local"])
def test_code_for_a_drivers_default_language_is_not_given_for_another(project, host, target):
    source = choosing("__OPENCL_C_VERSION__ >= 200", "defined(cl_khr_depth_images)")
    customer = host("pocl7").open(project.pack_source(source, targets=[target], driver="pocl7"))
    assert stored_value(customer) == source_value(customer, source) == 1
    assert source_value(customer, source, "-cl-std=CL1.2") == 0
    with pytest.raises(ClpackError) as caught:
        customer.load("work", "-cl-std=CL1.2")
    assert "-cl-std=CL1.2" in caught.value.message + caught.value.report.text


def macros_to_ask_for(device):
    """Each extension and feature that clang, Khronos's headers or the device names."""
    files = [*Path("/usr/lib/llvm-22").glob("lib/clang/*/include/opencl-c*.h")]
    files += Path("/usr/include/CL").glob("*.h")
    text = " ".join([*device["features"], *(file.read_text() for file in files)])
    vendors = "khr|ext|exp|amd|APPLE|arm|img|intel|nv|pocl|qcom"
    names = set(re.findall(rf"\b(?:cl(?:es)?_(?:{vendors})_|__opencl_c_)\w+", text))
    others = """cl_khr_int64 cles_khr_int64 cl_clang_storage_class_specifiers cl_nv_pragma_unroll
        __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __OPTIMIZE__ __LP64__ __SIZEOF_INT128__ __GNUC__ __AMD__
        __SPIR__ __SPIR32__ __SPIR64__ __SPIRV__ __NV_CL_C_VERSION POCL_DEVICE_ADDRESS_BITS"""
    return sorted(names | set(others.split()))


@pytest.mark.parametrize(
    "driver",
    [
        *ALL_DRIVERS,
        "rocm5:gfx1030",
        "neo22:dg2",
        pytest.param("neo22:bxt", marks=pytest.mark.slow),
        pytest.param("nvidia", marks=pytest.mark.nvidia),
    ],
)
def test_the_fallback_has_each_macro_that_the_real_compiler_has(sandbox, host, driver):
    # `clpack devices` would start this worker outside the launcher that AMD's runtime needs here.
    (sandbox.root / "caches").mkdir()
    sandbox.clpack("driver-worker", sandbox.root, "devices", driver=driver)
    listing = (sandbox.root / "devices").read_text()
    names = macros_to_ask_for(json.loads(listing)[0])
    # The kernels' names spell the answers, since not every driver can run a kernel here.
    source = "#define JOIN_(a, b) a##b\n#define JOIN(a, b) JOIN_(a, b)\n"
    for i, name in enumerate(names):
        source += f"#ifdef {name}\n#define BIT{i} 1\n#else\n#define BIT{i} 0\n#endif\n"
    for start in range(0, len(names), 50):
        spelt = f"from{start:03}_"
        for i in range(start, min(start + 50, len(names))):
            spelt = f"JOIN({spelt}, BIT{i})"
        source += f"kernel void {spelt}(global int* x) {{}}\n"

    def defined_in(text):
        bits = "".join(bits for _, bits in sorted(re.findall(r"from(\d+)_([01]+)", text)))
        return {name for name, bit in zip(names, bits, strict=True) if bit == "1"}

    customer, wrong, compared = host(driver), {}, []
    for options in ("", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"):
        try:
            program = customer.build_source(source, options)
        except RuntimeError:
            continue  # the driver does not have this language
        real = defined_in(" ".join(customer.create_kernels(program)))
        for name, text in (("device", listing), ("options", options), ("source", source)):
            (sandbox.root / name).write_text(text)
        sandbox.run(built("bin/clpack_unit_tests"), "[.macros]")
        ours = defined_in((sandbox.root / "preprocessed").read_text())
        compared.append(options)
        if ours != real:
            wrong[options] = {"missing": sorted(real - ours), "extra": sorted(ours - real)}
    assert "" in compared and not wrong, json.dumps(wrong)


# Each is 0 or more on every driver, and no two machines need agree on it.
UNKNOWABLE = kernel_storing(
    "__clang_major__ + 100 * HOST + 1000 * __OPENCL_C_VERSION__",
    "#if defined(__x86_64__) || defined(__aarch64__)\n"
    "#define HOST 1\n#else\n#define HOST 0\n#endif\n",
)


@pytest.mark.parametrize(
    "driver",
    [
        one if one in ("pocl7", "intel2026") else pytest.param(one, marks=pytest.mark.slow)
        for one in ALL_DRIVERS
    ],
)
def test_a_native_binary_has_its_drivers_own_macros(project, host, driver):
    customer = host(driver).open(project.pack_source(UNKNOWABLE, targets=["local"], driver=driver))
    assert stored_value(customer) == source_value(customer, UNKNOWABLE)


@pytest.mark.parametrize(
    ("condition", "macro"),
    [
        ("defined(__x86_64__)", "__x86_64__"),
        ("__clang_major__ == 15", "__clang_major__"),
        ("defined(__AVX2__) && defined(__linux__)", "__linux__"),
        ("defined(FP_FAST_FMAF)", "FP_FAST_FMAF"),
    ],
)
def test_a_macro_that_cannot_be_known_fails_the_pack(project, condition, macro):
    project.pack_source(choosing(condition), status=1)
    assert macro in project.last.stderr and "implied" in project.last.stderr


def test_an_unknown_macro_that_the_code_uses_as_a_number_fails_the_pack(project):
    project.pack_source(kernel_storing("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"), status=1)
    assert "-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE" in project.last.stderr


@pytest.mark.parametrize(("settled", "value"), [("-U__x86_64__", 0), ("-D__x86_64__", 1)])
def test_the_manifest_settles_such_a_macro(project, host, settled, value):
    pack = project.pack_source(choosing("defined(__x86_64__)"), f'implied = "{settled}"')
    assert stored_value(host("intel2026").open(pack)) == value


def without_halves(code):
    return kernel_storing(1, f"#ifndef cl_khr_fp16\n{code}\n#endif\n")


def test_an_error_directive_leaves_its_devices_out_and_the_summary_says_which(project, host):
    for _ in ("compiled", "from the build cache"):
        pack = project.pack_source(without_halves("#error halves are a must"))
        assert "devices without cl_khr_fp16 are left out (work.cl:2:" in project.last.stdout
        assert "halves are a must" in project.last.stdout
    with refused("NO_CANDIDATE"):
        host("pocl6").open(pack).load()


def test_an_error_directive_for_every_device_fails_the_pack(project):
    project.pack_source(kernel_storing(1, "#error not ready\n"), status=1)
    assert "not ready" in project.last.stderr


def test_devices_that_lack_what_the_code_uses_are_named(project):
    project.pack_source("kernel void work(global double* x) { x[0] *= x[1]; }")
    assert "devices without cl_khr_fp64 are left out (the code uses" in project.last.stdout


@pytest.mark.parametrize("target", ["spirv", "local"])
def test_a_branch_that_cannot_be_compiled_gives_way_to_the_plain_one(project, host, target):
    source = kernel_storing(
        "value()",
        'int value(void) {\n#ifdef POCL_DEVICE_ADDRESS_BITS\n__asm__("nop");\n#endif\n'
        "return 7; }\n",
    )
    pack = project.pack_source(source, targets=[target], driver="pocl7")
    assert "the code for" in project.last.stdout and "work.cl:3" in project.last.stdout
    assert stored_value(host("pocl7").open(pack)) == 7
