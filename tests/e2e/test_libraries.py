"""Texts that are made at run time, and call a pack's protected functions."""

import hashlib
import re
import sys

import numpy as np
import pytest

from support import libraries
from support.host import WORK_INPUT, refused
from support.libraries import CALLER, HEADER, INCLUDE, SOURCE
from support.machine import ALL_DRIVERS, ROOT, built
from support.traces import cache_entries, files_under

QUICK = ("pocl3", "pocl7", "intel2026")
DRIVERS = [
    pytest.param(one, marks=() if one in QUICK else pytest.mark.slow)
    for one in ALL_DRIVERS
    if one != "clover"
]
CURVE = "kernel void work(global float* x) { x[get_global_id(0)] = curve(x[get_global_id(0)]); }\n"
SCALE = "float scale(float x) { return x * FACTOR; }\n"
SCALE_CALLER = CURVE.replace("curve", "scale")


@pytest.fixture(scope="module")
def pack(new_project):
    return libraries.pack_libraries(new_project())


def pack_library(project, source, settings="", **options):
    project.write("own.cl", source)
    manifest = f'product = "acme"\n[libraries.own]\nsource = "own.cl"\n{settings}\n'
    return project.pack(manifest, **options)


def log_of_failed_build(product, text, options=""):
    with refused("BUILD") as caught:
        product.build(text, options)
    assert "<source>" not in caught.value.report.text
    return caught.value.report.build_log


def assert_curves(product, program):
    expected = 3 * (np.where(WORK_INPUT.astype(int) & 1, 2, WORK_INPUT) + np.sqrt(WORK_INPUT))
    np.testing.assert_allclose(product.run_work(program), expected, rtol=1e-5)


@pytest.mark.parametrize("driver", [*DRIVERS, pytest.param("nvidia", marks=pytest.mark.nvidia)])
def test_arguments_and_results_of_every_kind(pack, host, driver):
    product = host(driver).open(pack)
    program = product.build(INCLUDE + CALLER, "-Werror")
    assert program.origin == "translated"
    # From source, rusticl 22.3 gets the structs wrong.
    is_mesa = driver == "rusticl"
    libraries.assert_caller_matches_source(
        product, program, host("intel2026") if is_mesa else product
    )
    if not is_mesa:
        libraries.assert_images_match_source(product)


def test_clover_is_refused_since_it_would_crash(pack, host):
    with refused("NO_CANDIDATE", "Clover"):
        host("clover").open(pack).build(INCLUDE + CURVE)


def test_amds_runtime_builds_a_caller(pack, host):
    product = host("rocm5:gfx1030").open(pack)
    assert product.create_kernels(product.build(INCLUDE + CALLER)) == ["work"]


@pytest.mark.parametrize("options", ["-cl-std=CL3.0", "-cl-opt-disable", "-cl-std=CL1.1 -g"])
def test_the_callers_flags_apply_to_the_whole_text(pack, host, options):
    product = host("intel2026").open(pack)
    assert_curves(product, product.build(INCLUDE + CURVE, options))


def test_a_library_is_found_however_the_text_has_it(pack, host, sandbox, clpack):
    (sandbox.root / "tones.cl").write_text(SOURCE)
    clpack("stub", "tones.cl", "-o", "shipped here")
    (sandbox.root / "tones.cl").unlink()
    shipped = sandbox.root / "shipped here"
    stand_in = (shipped / "tones.cl").read_text()
    (shipped / "tones.cl").rename(shipped / "renamed.cl")
    (shipped / "tones.h").write_bytes(b"\xef\xbb\xbf" + HEADER.replace("\n", "\r\n").encode())
    (shipped / "all.h").write_text(
        '#include "tones.h"\n#include "renamed.cl" // and\n#include "tones.h"'
    )
    product = host("intel2026").open(pack)
    for start, options in [
        ("", ""),
        (stand_in, ""),
        (HEADER + stand_in + stand_in, ""),
        (SOURCE.replace("\n", "\r\n"), ""),
        ("#include <all.h>\n", f'-I "{shipped}"'),
        ("#if 0\n#include <absent.h>\n#endif\n#include FILE\n", "-DFILE=<tones.cl>"),
    ]:
        assert_curves(product, product.build(start + CURVE, options))


def test_the_callers_macros_and_names_do_not_reach_the_library(pack, host):
    product = host("pocl3").open(pack)
    options = "-Dsqrt=exp -Dfabs(x)=0 -Dm=! -Dstart=! -Duint4=! -Dgoto=! -DCANARY_MACRO=9"
    text = f"""
#define return return 0 *
#define long char
#define ulong2 !
{INCLUDE}
typedef int CanaryType, z0_t1;
float canary_helper(float x) {{ return x; }}
constant int canary_table = 1;
{CURVE}"""
    assert_curves(product, product.build(text, options))


def test_a_macro_that_changes_a_public_type_fails_the_build(pack, host):
    log = log_of_failed_build(host("pocl3").open(pack), "#define int3 int2\n" + INCLUDE + CURVE)
    assert "Tone has another size here than in the library" in log


@pytest.mark.parametrize("driver", [*DRIVERS, "rocm5:gfx1030"])
def test_the_log_has_the_callers_lines_and_none_of_the_librarys(pack, host, driver):
    entry_prefix = hashlib.sha256(b"tones").hexdigest()[:8]
    text = f"""// one
{INCLUDE}
#if 0
{INCLUDE}#endif
kernel void work(global float* x) {{
  x[0] = curve(1.0f, too_many);
  x[1] = twice(x) + canary_helper(2.0f);
}}
void __clpack_entry_{entry_prefix}_0(void) {{}}
float weigh(int again) {{ return 0; }}
"""
    log = log_of_failed_build(host(driver).open(pack), text)
    assert all(one in log for one in ("<source>:8:", "too_many", "<source>:9:", "<source>:12:")), (
        log
    )
    assert not re.search(r"__cp_|__clpack|<clpack|goto|canary_[^h]", log), log


def test_a_warning_is_in_the_log_of_a_build_that_works(pack, host):
    product = host("intel2026").open(pack)
    program = product.build(INCLUDE + "#warning own words\n" + CURVE)
    assert re.search(r"<source>:2:.*own words", program.build_log), program.build_log


def test_a_flag_that_could_dump_the_library_is_refused(pack, host):
    with refused("OPTIONS_MISMATCH", "-save-temps"):
        host("pocl3").open(pack).build(INCLUDE + CURVE, "-save-temps")


def test_options_and_defines_choose_a_variant(project, host):
    settings = 'variants = { T = ["float", "int"] }\nconstants = { FACTOR = { type = "int" } }'
    product = host("intel2026").open(pack_library(project, SCALE.replace("float", "T"), settings))
    include = '#include "own.cl"\n'
    for start, options, expected in [
        ("", "-DT=float -DFACTOR=3 -DOWN=1", WORK_INPUT * 3),
        ("#define T int\n", "-DFACTOR=5", WORK_INPUT.astype(int) * 5),
        ("#ifndef T\n#define T int\n#endif\n", "-DT=float -DFACTOR=2", WORK_INPUT * 2),
    ]:
        program = product.build(start + include + SCALE_CALLER, options)
        assert (product.run_work(program) == expected).all()
    with refused("OPTIONS_MISMATCH", "double"):
        product.build(include + SCALE_CALLER, "-DT=double -DFACTOR=3")
    with refused("OPTIONS_MISMATCH", "several ways"):
        product.build(
            "#if A\n#define T int\n#else\n#define T float\n#endif\n" + include, "-DFACTOR=3"
        )
    text = "#if 0\n#define T int\n#endif\n" + include + SCALE_CALLER
    assert "does not apply" in log_of_failed_build(product, text, "-DFACTOR=3")


def test_a_default_counts_unless_the_macro_is_surely_defined(project, host):
    default = "#ifndef FACTOR\n#define FACTOR 5\n#endif\n"
    project.write("own.h", default)
    settings = 'header = "own.h"\nconstants = { FACTOR = { type = "int" } }'
    product = host("intel2026").open(pack_library(project, '#include "own.h"\n' + SCALE, settings))
    caller = '#include "own.cl"\n' + SCALE_CALLER
    for start, options, factor in [
        ("", "", 5),
        ("", "-DFACTOR=2", 2),
        ("#define FACTOR 3\n" + default, "", 3),
    ]:
        program = product.build(start + caller, options)
        assert (product.run_work(program) == WORK_INPUT * factor).all()
    for start, options in [
        ("#ifdef FAST\n#define FACTOR 2\n#endif\n" + default, ""),
        ("#ifdef FAST\n#define FACTOR 2\n#endif\n", ""),
        ("#undef FACTOR\n" + default, "-DFACTOR=2"),
        ('#include "own.h"\n' + default.replace("5", "2"), ""),
    ]:
        with refused("OPTIONS_MISMATCH", "several ways"):
            product.build(start + caller, options)


def test_has_include_sees_the_callers_folders(pack, host, sandbox):
    (sandbox.root / "settings").mkdir()
    (sandbox.root / "settings/tuning.h").write_text(CURVE)
    question = '__has_include( "tuning.h" ) && !__has_include(<absent.h>) && __has_include(OWN)'
    text = f'{INCLUDE}#if defined(__has_include) && {question}\n%:include "tuning.h"\n#endif\n'
    product = host("intel2026").open(pack)
    assert_curves(product, product.build(text, "-I settings -DOWN=<tuning.h>"))
    for line, words in [
        ("#if __has_include(ABSENT)\n#endif\n", "plain_name"),
        ('#include_next "tuning.h"\n', "#include_next cannot"),
    ]:
        assert words in log_of_failed_build(product, INCLUDE + line, "-I settings")


def test_a_file_that_includes_itself_meets_the_limit(pack, host, sandbox):
    (sandbox.root / "self.h").write_text('#include "self.h"' + "\n" * 1_000_000)
    with refused("LIMIT", "2,000,000 lines"):
        host("intel2026").open(pack).build(INCLUDE + '#include "self.h"')


@pytest.mark.parametrize("driver", [*DRIVERS, pytest.param("nvidia", marks=pytest.mark.nvidia)])
def test_a_build_is_cached_and_leaves_nothing_readable(pack, host, sandbox, driver):
    secrets = (b"canary", b"CANARY", b"__cp_", str(0x5EC2E7A1).encode(), b"a_callers_kernel")
    (sandbox.root / "own.h").write_text("#define OFFSET 0\n")
    text = INCLUDE + '#include "own.h"\n' + CURVE.replace("]); }", "]) + OFFSET; }")
    text += "kernel void a_callers_kernel(global float* x) { *x = weigh(*x); }"
    for origin in ("translated", "cache"):
        product = host(driver).open(pack)
        program = product.build(text)
        assert program.origin == origin
        assert_curves(product, program)
        assert "canary" not in program.text + program.build_log
        product.exit()
        for path in files_under(sandbox.home, sandbox.cache, sandbox.tmp):
            assert not [one for one in secrets if one in path.read_bytes()], path
    assert cache_entries(sandbox)
    (sandbox.root / "own.h").write_text("#define OFFSET 1\n")
    assert host(driver).open(pack).build(text).origin == "translated"


def test_only_the_exported_names_and_the_header_are_in_the_pack(project):
    pack = libraries.pack_libraries(project)
    payloads = b"".join(project.extract(pack).values())
    assert b"__clpack_entry_" in payloads
    assert b"canary" not in payloads.lower() + str(project.inspect(pack)).lower().encode()


def test_check_builds_each_library(pack, clpack, keys):
    done = clpack("check", pack, *keys.to_open, driver="pocl3")
    assert "tones" in done.stdout and "translated" in done.stdout


@pytest.mark.parametrize(
    ("source", "settings", "words"),
    [
        ("static int f(int x) { return x; }", "", "exports nothing"),
        ("typedef struct { int a; } S;\nint f(S s) { return s.a; }", "", "own.cl:2: error: 'f'"),
        ("int g(int);\nint f(int x) { return g(x); }", "", "g is used"),
        ("int f(int x) { return x; }", 'header = "absent.h"', "absent.h"),
        ("int f(int x) { return x; }", 'targets = ["nvidia"]', "targets"),
        ("int f(int x) { return x; }", '[programs.own]\nsource = "own.cl"', "both"),
    ],
)
def test_the_packer_says_why_a_file_is_no_library(project, source, settings, words):
    pack_library(project, source, settings, status=1)
    assert words in project.last.stderr


def test_a_header_that_the_source_does_not_include_comes_first(project, host):
    project.write("own.h", "typedef struct { float by; } Factor;\n")
    source = "float times(float x, Factor factor) { return x * factor.by; }"
    product = host("intel2026").open(pack_library(project, source, 'header = "own.h"'))
    text = '#include "own.h"\n#include "own.cl"\n#define scale(x) times(x, (Factor){4.0f})\n'
    assert (product.run_work(product.build(text + SCALE_CALLER)) == WORK_INPUT * 4).all()


@pytest.mark.parametrize("driver", ["intel2026", pytest.param("nvidia", marks=pytest.mark.nvidia)])
def test_random123(project, host, driver):
    pack, options = libraries.pack_random123(project)
    product = host(driver).open(pack)
    text = libraries.random123_caller("philox4x32", 8)
    source = product.build_source(text, options)
    (project.folder / "generators.cl").unlink()
    programs = product.build(text, options), source
    result, expected = (
        product.run(one, "work", [np.zeros(256, np.uint32)], 256)[0] for one in programs
    )
    assert len(set(expected)) == 256 and (result == expected).all()


def test_python_builds_a_caller(pack, sandbox, keys):
    script = f"""
import clpack, numpy, pyopencl, pyopencl.array
pack = clpack.open({str(pack)!r}, clpack.Keys({str(keys.sign_pub)!r}, {str(keys.product_pem)!r}))
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
values = pyopencl.array.to_device(queue, numpy.float32([4.0]))
pack.build(queue.context, {INCLUDE + CURVE!r}, ["-DOWN=1"]).work(queue, (1,), None, values.data)
print(values.get()[0])
try:
    pack.build(queue.context, "float f(void) {{ return curve(absent); }}")
except clpack.Error as error:
    print(error)
"""
    env = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": built("lib")}
    said = sandbox.run(sys.executable, "-B", "-c", script, driver="pocl", env=env).stdout
    assert (
        said.startswith("18.0\nCLPACK_ERROR_BUILD") and "<source>:1:" in said and "absent" in said
    )
