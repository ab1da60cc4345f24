"""What the packer's OpenCL C front end accepts, and what it says when it does not."""

import re

import numpy as np
import pytest

from support.host import WORK_INPUT, refused
from support.machine import tool
from support.packing import kernel_storing


def manifest(source, settings=""):
    return f'product = "acme"\n[programs.work]\nsource = {source}\n{settings}\n'


def refusal(project, source, settings="", **options):
    pack = project.pack_source(source, settings, status=1, **options)
    assert not pack.exists()
    return project.last.stderr


def only_payload(project, pack):
    (payload,) = project.extract(pack).values()
    return payload


def test_an_error_names_the_users_file_and_line(project):
    project.write("kernels/first.cl", "#warning noise\n" + kernel_storing("1"))
    project.write("kernels/second.cl", '\n#include "parts/bad.h"\n')
    project.write("kernels/parts/bad.h", "\n\n#if N == 2\nfloat two = missing;\n#endif\n")
    sources = '["kernels/first.cl", "kernels/second.cl"]'
    project.pack(manifest(sources, "variants = { N = [1, 2] }"), status=1)
    for phrase in ("kernels/second.cl:2", "kernels/parts/bad.h:4:13", "missing"):
        assert phrase in project.last.stderr
    assert "program 'work' (-DN=2), target spirv" in project.last.stderr
    assert "noise" not in project.last.stderr


def test_an_error_for_a_local_target_is_the_same(project):
    message = refusal(project, "\n" + kernel_storing("missing"), targets=["local"], driver="pocl3")
    assert "work.cl:2:" in message


def test_files_are_joined_as_one_text(project, host):
    project.write("a/open.cl", "#if 1\nfloat value(void) { // no final newline")
    project.write("b/close.cl", '#include "near.h"\n}\n#endif\n' + kernel_storing("value() + TEXT"))
    project.write("b/near.h", "#include <far.h>\nreturn FAR + __LINE__;\n")
    project.write('-it\'s "é" here/far.h', b"\xef\xbb\xbf// caf\xe9\r\n#define FAR \\\r\n 40\r\n")
    settings = """include = ["-it's \\"é\\" here"]\ndefines = { TEXT = 'sizeof("a, b")' }"""
    pack = project.pack(manifest('["a/open.cl", "b/close.cl"]', settings))
    customer = host("clover").open(pack)
    assert set(customer.run_work(customer.load("work", """-DTEXT='sizeof("a, b")'"""))) == {47}


def test_no_payload_depends_on_the_folder(new_project):
    payloads = []
    for project in (new_project(), new_project()):
        project.write("inc/name.h", "constant char kHeader[] = __FILE__;\n")
        body = "kHeader[get_global_id(0)] + __FILE__[get_global_id(0)]"
        pack = project.pack_source(
            '#include "name.h"\n' + kernel_storing(body), 'include = ["inc"]'
        )
        payloads.append(only_payload(project, pack))
    assert payloads[0] == payloads[1]


def test_an_undefined_function_is_named(project):
    source = "float elsewhere(float);\n" + kernel_storing("elsewhere(1)")
    assert "elsewhere" in refusal(project, source)


@pytest.mark.parametrize(
    "flag", ["-Xclang", "-o/tmp/x", "-Wp,-MD,x", "-cl-std=CL9", "-cl-nv-verbose"]
)
def test_an_unknown_flag_is_refused(project, flag):
    assert flag in refusal(project, kernel_storing("1"), f'options = "{flag}"')


def test_werror_is_honoured(project):
    assert "careful" in refusal(
        project, "#warning careful\n" + kernel_storing("1"), 'options = "-Werror"'
    )


def test_debug_flags_change_no_payload(project):
    source = "float secret_helper(float x) { return x * 2; }\n" + kernel_storing("secret_helper(3)")
    plain = only_payload(project, project.pack_source(source))
    flagged = project.pack_source(source, 'options = "-g -cl-kernel-arg-info"', out="debug.clpack")
    assert only_payload(project, flagged) == plain
    assert b"secret_helper" not in plain


def test_a_clang_of_another_version_is_refused(project):
    older = project.write("clang", "#!/bin/sh\necho 15.0.6\n")
    older.chmod(0o700)
    message = refusal(project, kernel_storing("1"), env={"CLPACK_CLANG": older})
    assert "version 15.0.6" in message and "needs clang 22" in message
    project.pack_source(kernel_storing("1"), env={"CLPACK_CLANG": tool("clang-22")})


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ('int f(int n) { __asm__("nop"); return n; }', "inline assembly"),
        ("int f(int n) { return n < 2 ? 1 : n * f(n - 1); }", "recursion"),
        ("int f(int n) { return ((int*)__builtin_alloca(n))[n / 8]; }", "only at run time"),
        ("extern constant int far[]; int f(int n) { return far[n]; }", "far is used"),
        (
            "constant struct L { constant struct L* next; int n; } ring = {&ring, 1};"
            "int f(int n) { constant struct L* at = &ring;"
            "while (n--) at = at->next; return at->n; }",
            "its own address",
        ),
        (f"constant int t[] = {{{'1,' * 200_000} oops}}; int f(int n) {{ return t[n]; }}", "oops"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_compiled_gets_a_short_error_with_its_line(project, code, cause):
    message = refusal(project, f"\n\n{code}\n" + kernel_storing("f(x[0])"))
    assert "work.cl:3:" in message and cause in message
    assert len(message) < 1000


def test_a_very_long_expression_crashes_nothing(project):
    project.pack_source(kernel_storing(" + ".join(["x[1]"] * 30_000)))


def test_every_failing_program_is_reported_in_one_run(project):
    text = 'product = "acme"\n'
    for name, value in (("first", "lost"), ("sound", "1"), ("last", "gone")):
        project.write(f"{name}.cl", kernel_storing(value))
        text += f'[programs.{name}]\nsource = "{name}.cl"\nvariants = {{ N = [1, 2, 3] }}\n'
    project.pack(text, status=1)
    errors = re.findall(r"(\w+)\.cl:1:\d+: error", project.last.stderr)
    assert errors == ["first", "last"]


def test_a_source_that_is_only_opencl_c_3_packs_as_that_and_the_summary_says_so(project):
    project.pack_source("float first(float* p) { return *p; }\n" + kernel_storing("first(x)"))
    assert "compiled as OpenCL C 3.0" in project.last.stdout
    settings = 'options = "-cl-std=CL1.2"'
    project.pack_source(
        "void f(global int* p) { *(int*)p = 1; }\n" + kernel_storing("1"), settings, status=1
    )
    assert "address space" in project.last.stderr


@pytest.mark.parametrize(
    "body",
    [
        "float r; if (active) r = x[i]; r = 2 * r - 1; if (active) x[i] = r;",
        "float r[4]; for (int k = 0; k < 4; ++k) if (active) r[k] = x[i] + k;"
        "for (int k = 0; k < 4; ++k) r[k] = 2 * r[k] - 1; if (active) x[i] = r[0] + r[3];",
        "float4 r; r.y = 0; if (active) r.x = x[i]; r = 2 * r - 1; if (active) x[i] = r.x + r.y;",
    ],
    ids=["scalar", "array", "vector"],
)
def test_no_undefined_value_reaches_a_driver(project, host, body):
    start = (
        "kernel void work(global float* x) { int i = get_global_id(0), active = i < 16 + x[255];"
    )
    source = f"{start} {body} }}"
    pack = project.pack_source(source)
    module = project.write("work.spv", only_payload(project, pack))
    listing = project.sandbox.run(tool("spirv-dis"), module).stdout
    assert "OpUndef" not in listing and "4294967295" not in listing
    customer = host("pocl7").open(pack)
    result = customer.run_work(customer.load())
    np.testing.assert_array_equal(result[19:], WORK_INPUT[19:])
    np.testing.assert_array_equal(result, customer.run_work(customer.build_source(source)))


def test_the_summary_names_a_program_that_cannot_be_translated(project, host):
    address = "constant int table[] = {1, 2}; constant ulong at[] = {(ulong)table, 0};"
    project.write("odd.cl", address + kernel_storing("at[get_global_id(0) & 1]"))
    project.write("work.cl", kernel_storing("1"))
    pack = project.pack(manifest('"work.cl"', '[programs.odd]\nsource = "odd.cl"'))
    summary = project.last.stdout
    assert "NVIDIA  spirv (translated); only 1 of 2 variants (not all of odd)" in summary
    assert "for odd: drivers that take no SPIR-V are left out" in summary
    with refused("NO_CANDIDATE") as caught:
        host("intel2026").open(pack).load("odd", origins=["translated"])
    assert "OpenCL C cannot say" in caught.value.report.text
