"""A program whose source is a .spv file."""

import numpy as np

from support.host import WORK_INPUT
from support.machine import tool
from support.packing import kernel_storing
from support.spirv import assemble, pack_module

MANIFEST = 'product = "acme"\n[programs.work]\nsource = "work.spv"\n'
NAMED = """
constant float secret_table[] = {1, 2};
float secret_helper(float secret_argument) { return secret_argument * 2; }
kernel void work(global float* data) {
  int i = get_global_id(0);
  data[i] = secret_helper(data[i]) + secret_table[i & 1];
}
"""


def compile_with_clang(project, source, triple="spirv64v1.2"):
    """Writes and gives work.spv, as LLVM's own back end makes it, with all its names."""
    text, module = project.write("in.cl", source), project.folder / "work.spv"
    flags = ("-c", "-O0", "-fno-discard-value-names", f"--target={triple}")
    project.sandbox.run(tool("clang-22"), *flags, text, "-o", module)
    return module.read_bytes()


def test_a_spv_file_is_stripped_and_runs(project, host):
    assert b"secret_helper" in compile_with_clang(project, NAMED)
    pack = project.pack(MANIFEST, "--target=spirv", "--target=local", driver="pocl7")
    assert not any(b"secret_" in payload for payload in project.extract(pack).values())
    customer = host("pocl7").open(pack)
    for origin in ("native", "spirv"):
        result = customer.run_work(customer.load(origins=[origin]))
        np.testing.assert_allclose(result, WORK_INPUT * 2 + np.tile([1, 2], 128), 1e-6)


def test_annotations_and_opaque_types_lose_their_text(project):
    body = 'OpDecorate %r UserSemantic "secret_note"; %r = OpIAdd %uint %a %b'
    module = assemble({"work": body}, "1.4", constants='%hidden = OpTypeOpaque "secret_type"')
    assert module.count(b"secret_") == 2
    [payload] = project.extract(pack_module(project, module)).values()
    assert b"secret_" not in payload


def test_a_spv_files_specialization_constant_is_a_constant(project, host):
    declaration = "__attribute__((overloadable)) int __spirv_SpecConstant(int, int);"
    compile_with_clang(project, declaration + kernel_storing("__spirv_SpecConstant(0, 1)"))
    settings = 'constants = {{ N = {{ type = "{}", default = 5 }} }}'
    project.pack(MANIFEST + settings.format("long"), status=1)
    assert "N is long" in project.last.stderr
    customer = host("intel2026").open(project.pack(MANIFEST + settings.format("int")))
    for options, value in (("", 5), ("-DN=7", 7)):
        assert set(customer.run_work(customer.load("work", options))) == {value}


def test_a_bad_spv_file_is_refused_with_the_cause(project):
    good = compile_with_clang(project, NAMED)
    for module, cause in (
        (good[:-3], "not SPIR-V"),
        (good[:-8], "not valid"),
        (b"text" * 9, "not valid"),
        (compile_with_clang(project, NAMED, "spirv32"), "32-bit"),
        (
            compile_with_clang(project, "float elsewhere(void);" + kernel_storing("elsewhere()")),
            "elsewhere",
        ),
    ):
        project.write("work.spv", module)
        project.pack(MANIFEST, status=1)
        assert cause in project.last.stderr
