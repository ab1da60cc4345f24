"""The origin `translated`. test_kernels.py compares its results with source builds."""

import re
import resource

import numpy as np
import pytest

from support import darktable
from support.arguments import Image
from support.corpus import KERNELS
from support.host import refused
from support.kernels import ADD, assert_adds
from support.layer import CL_BUILD_PROGRAM_FAILURE
from support.machine import tool
from support.processes import limited
from support.spirv import assemble, pack_module
from support.traces import NamedKernel, files_under


@pytest.fixture
def portable(shared_pack):
    return shared_pack(targets=("spirv",))


@pytest.mark.parametrize("driver", ["pocl3", "rusticl"])
def test_a_driver_without_spirv_runs_a_pack_with_nothing_else(portable, host, driver):
    product = host(driver).open(portable)
    assert product.query().origin == "translated"
    program = product.load()
    assert program.origin == "translated"
    assert "the driver takes no SPIR-V" in program.text
    assert_adds(product, program)
    assert product.output() == ""


def test_it_comes_after_a_refusal_of_the_spirv(portable, host, layer):
    layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, nth=1)
    product = host("intel2026", layer=layer).open(portable)
    program = product.load()
    assert (program.origins("failed"), program.origin) == (["spirv"], "translated")
    assert_adds(product, program)


def test_a_module_newer_than_the_driver_is_translated(project, host, layer):
    module = assemble({"work": "%r = OpIAdd %uint %a %b"}, version="1.4")
    layer.override("il_version", "SPIR-V_1.0 SPIR-V_1.2")
    program = host("intel2026", layer=layer).open(pack_module(project, module)).load()
    assert program.origin == "translated"
    assert "the driver takes up to 1.2" in program.text
    assert layer.calls("clCreateProgramWithIL") == []


@pytest.mark.parametrize("driver", ["pocl3", "intel2026"])
def test_the_build_is_paid_once(portable, host, layer, driver):
    host(driver).open(portable).prepare(origins=["translated"])
    product = host(driver, layer=layer).open(portable)
    program = product.load()
    assert (program.origin, layer.texts()) == ("cache", [])
    assert_adds(product, program)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "-w -cl-std=CL1.2"),
        ("-cl-std=CL1.1 -cl-mad-enable", "-w -cl-mad-enable -cl-std=CL1.2"),
        ("-cl-std=CL2.0", "-w -cl-std=CL3.0"),
    ],
)
def test_the_driver_gets_the_flags_and_a_language(project, host, layer, options, expected):
    pack = project.pack_source(ADD, f'options = "{options}"')
    host("pocl3", layer=layer).open(pack).load("work", options)
    assert layer.calls("clBuildProgram")[0].detail == expected


def test_opencl_c_2_that_the_device_does_not_list_is_tried(project, host, layer):
    source = """global float amount = 4;
    kernel void work(global float* x) { if (*x < 0) amount = 0; x[get_global_id(0)] += amount; }"""
    product = host("pocl3", layer=layer)
    product.open(project.pack_source(source, 'implied = "-cl-std=CL2.0"'))
    program = product.load()
    assert "it needs __opencl_c_program_scope_global_variables" in program.text
    assert layer.calls("clBuildProgram")[0].detail == "-w -cl-std=CL2.0"
    assert_adds(product, program, 4)


def test_one_program_serves_two_unlike_devices(portable, host):
    product = host("pocl3", env={"POCL_DEVICES": "pthread basic"}).open(portable)
    program = product.load(devices=[0, 1])
    assert program.origin == "translated"
    for device in (0, 1):
        assert_adds(product, program, device=device)


def test_the_text_has_no_name_but_the_kernels(project, host, layer):
    source = """
    struct canary_struct { float canary_field; };  // canary_comment
    constant float canary_table[2] = {1.5f, 2.5f};
    __attribute__((noinline)) float canary_helper(struct canary_struct* canary_pointer, int i) {
      return canary_pointer->canary_field * canary_table[i & 1];
    }
    kernel void work(global float* canary_argument) {
      local float canary_tile[64];
      struct canary_struct canary_variable = {canary_argument[1]};
      canary_tile[get_local_id(0)] = canary_helper(&canary_variable, get_global_id(0));
      canary_argument[0] = canary_tile[0];
    }"""
    host("pocl3", layer=layer).open(project.pack_source(source)).load()
    (text,) = layer.texts()
    assert "\nwork\n" in text and "canary" not in text


@pytest.mark.parametrize("driver", ["pocl3", "rusticl", "pocl7", "intel2026"])
def test_the_text_stays_in_no_folder(project, host, sandbox, driver):
    kernel = NamedKernel()
    pack = project.pack_source(kernel.source)

    def run(**options):
        product = host(driver).open(pack, **options)
        product.run_work(product.load(origins=["translated"]), kernel.name)
        product.exit()
        return kernel.left_behind(sandbox)

    assert run() == []
    if driver.startswith("pocl"):  # So the search can find it.
        assert run(allow_driver_caches=True) != []


def test_amds_runtime_keeps_nothing(project, host, sandbox):
    pack = project.pack(darktable.manifest(["spirv"], ["sharpen"]))
    product = host("rocm5:gfx1031").open(pack)
    program = product.load("sharpen")
    assert (program.origin, len(product.create_kernels(program))) == ("translated", 3)
    product.exit()
    files = files_under(sandbox.home, sandbox.cache, sandbox.tmp)
    assert [file for file in files if b"sharpen_mix" in file.read_bytes()] == []


def test_kernels_may_have_the_names_that_the_text_would_use(project, host):
    names = ["z0_f1", "z1_", "v1", "start", "L1", "p1", "größe"]
    source = "constant float table[] = {1, 2}; float pick(int i) { return table[i]; }\n" + "".join(
        f"kernel void {name}(global float* x) {{ x[get_global_id(0)] += pick(*x > 99); }}\n"
        for name in names
    )
    product = host("intel2026").open(project.pack_source(source))
    program = product.load(origins=["translated"])
    assert sorted(product.create_kernels(program)) == sorted(names)
    assert_adds(product, program, kernel="z0_f1")


def test_what_cannot_be_translated_is_named_when_packing_and_never_built(project, host, layer):
    module = assemble({"work": "%r = OpIAdd %uint %a %b"}).replace(b"work", b"w(){")
    product = host("pocl3", layer=layer).open(pack_module(project, module))
    assert "a kernel whose name is no identifier" in project.last.stdout + project.last.stderr
    with refused("NO_CANDIDATE") as caught:
        product.load()
    assert "OpenCL C cannot say all that it does" in caught.value.report.text
    assert layer.texts() == []


def test_unroll_hints_reach_the_driver(project, host, layer):
    source = """kernel void work(global float* x, int n) {
      _Pragma("nounroll") for (int i = 0; i < n; ++i) x[i] *= 2;
      _Pragma("unroll") for (int i = 0; i < 8; ++i) x[i] -= 3;
    }"""
    host("pocl3", layer=layer).open(project.pack_source(source)).load()
    assert re.findall(r"#pragma unroll ?(\d*)\nfor", layer.texts()[0]) == ["1", ""]


@pytest.mark.parametrize("driver", ["pocl3", "intel2026"])
def test_only_what_the_source_contracts_is_fused(project, host, driver):
    source = """kernel void work(global float* x) {
      float product = x[0] * x[0];
      x[2] = product + x[1];
      x[3] = x[4] * x[4] + x[1];
    }"""
    data = np.float32([1 + 2**-12, -1 - 2**-11, 9, 9, 1 + 2**-12])
    product = host(driver).open(project.pack_source(source))
    program = product.load(origins=["translated"])
    (result,) = product.run(program, "work", [data], 1)
    assert result[2] == 0
    assert result[3] == product.run(product.build_source(source), "work", [data], 1)[0][3]


@pytest.mark.parametrize("driver", ["pocl3", "intel2026"])
def test_integer_pixels_keep_their_sign(project, host, driver):
    source = """kernel void work(read_only image2d_t in, write_only image2d_t out) {
      write_imagei(out, (int2)(0), read_imagei(in, (int2)(0)) - 7);
    }"""
    pixels = np.int32([[[-5, 0, 3, 2**31 - 1]]])
    product = host(driver).open(project.pack_source(source))
    program = product.load(origins=["translated"])
    result = product.run(program, "work", [Image(pixels), Image(pixels * 0)], 1)[1]
    np.testing.assert_array_equal(result, pixels - 7)


def test_a_constant_may_be_the_only_half(project, host):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void work(write_only image2d_t out) {
      write_imageh(out, (int2)(0), (half4)(0.5h, 1.0h, 2.0h, -3.0h));
    }"""
    product = host("intel2026").open(project.pack_source(source))
    image = Image(np.zeros((1, 1, 4), np.float16), type="HALF_FLOAT")
    (result,) = product.run(product.load(origins=["translated"]), "work", [image], 1)
    assert result.ravel().tolist() == [0.5, 1, 2, -3]


def test_a_half_may_be_computed_only_by_a_constant(project, host):
    constants = """%half = OpTypeFloat 16
    %small = OpConstant %half 1.5
    %wide = OpSpecConstantOp %float FConvert %small"""
    kernel = {"work": "%r = OpBitcast %uint %wide"}
    module = assemble(kernel, constants=constants, preamble="OpCapability Float16")
    product = host("intel2026").open(pack_module(project, module))
    program = product.load(origins=["translated"])
    assert product.run(program, "work", [np.zeros(1, np.float32)] * 3, 1)[0] == [1.5]


def test_an_alignment_may_be_given_by_a_constant(project, host, layer):
    kernel = "OpDecorateId %cell AlignmentId %c16; OpStore %cell %a; %r = OpLoad %uint %cell"
    host("pocl3", layer=layer).open(pack_module(project, assemble({"work": kernel}, "1.2"))).load()
    assert re.search(r"uint v\d+ __attribute__\(\(aligned\(16\)", layer.texts()[0])


@pytest.mark.parametrize("chain", ["OpAccessChain", "OpInBoundsAccessChain"])
def test_only_an_index_that_is_in_bounds_is_pointer_arithmetic(project, host, layer, chain):
    constants = "%row = OpTypeArray %uint %c2\n%to_row = OpTypePointer CrossWorkgroup %row"
    kernel = f"%p = OpBitcast %to_row %first; %q = {chain} %global_uint %p %a; %r = OpLoad %uint %q"
    module = assemble({"work": kernel}, constants=constants)
    host("pocl3", layer=layer).open(pack_module(project, module)).load()
    assert ("*4ul" in layer.texts()[0]) == (chain == "OpAccessChain")


@pytest.mark.parametrize(
    ("construct", "kernel", "extras"),
    [
        (
            "arithmetic on the address of a built-in variable",
            "%p = OpBitcast %input_byte %ids; %q = OpPtrAccessChain %input_byte %p %c8;"
            "%byte = OpLoad %uchar %q; %r = OpUConvert %uint %byte",
            {"constants": "%input_byte = OpTypePointer Input %uchar"},
        ),
        (
            "its own mode of rounding",
            "%r = OpIAdd %uint %a %b",
            {
                "preamble": "OpCapability RoundingModeRTZ\n"
                'OpExtension "SPV_KHR_float_controls"\n'
                "OpExecutionMode %kernel_work RoundingModeRTZ 32"
            },
        ),
    ],
    ids=["built-in", "rounding"],
)
def test_what_the_text_would_get_wrong_is_refused(project, construct, kernel, extras):
    pack_module(project, assemble({"work": kernel}, **extras))
    assert construct in project.last.stdout + project.last.stderr


def test_constants_that_nest_through_pointers_are_bounded(project):
    depth = 150
    lines = [
        "%pointer = OpTypePointer UniformConstant %uint",
        "%box = OpTypeStruct %pointer",
        "%p0 = OpConstantNull %pointer",
    ]
    for n in range(depth):
        lines.append(f"%box{n} = OpSpecConstantComposite %box %p{n}")
        lines.append(f"%p{n + 1} = OpSpecConstantOp %pointer CompositeExtract %box{n} 0")
    module = assemble({"work": f"%r = OpLoad %uint %p{depth}"}, constants="\n".join(lines))
    pack_module(project, module)
    assert "constants nested too deeply" in project.last.stdout + project.last.stderr


def test_a_vast_constant_is_refused_before_it_is_repeated(project):
    lines = ["%s0 = OpSpecConstantOp %uint IAdd %c1 %c2"]
    lines += [f"%s{n + 1} = OpSpecConstantOp %uint IAdd %s{n} %s{n}" for n in range(18)]
    lines += ["%format = OpTypePointer UniformConstant %uchar", "%text = OpConstantNull %format"]
    call = "%r = OpExtInst %uint %std printf %text" + " %s18" * 1000  # 2 MiB each
    module = assemble({"work": call}, constants="\n".join(lines))
    pack_module(project, module, preexec_fn=limited(resource.RLIMIT_DATA, 512 << 20))
    assert "times its size" in project.last.stdout + project.last.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["control_flow", "integer_functions", "loop_shapes"])
def test_a_spv_file_from_another_compiler(project, host, name, level):
    source, module = KERNELS / f"{name}.cl", project.folder / "made.spv"
    compile_options = ["-cl-std=CL1.2", "--target=spirv64", "-fgnu89-inline", level]
    project.sandbox.run(tool("clang-22"), *compile_options, "-c", source, "-o", module)
    product = host("pocl3").open(pack_module(project, module.read_bytes()))
    expected = product.run_work(product.build_source(source.read_text()))
    np.testing.assert_allclose(product.run_work(product.load()), expected, 1e-6)
