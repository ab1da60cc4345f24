"""An unchanged application whose generated kernels call a library through the drop-in."""

import pytest

from support.adoption import Application
from support.traces import files_under

HEADER = """\
#ifndef CURVES_H
#define CURVES_H
typedef struct { float gain; } Curve;
float bend(Curve curve, float x);
#endif
"""
SOURCE = """\
#include "curves.h"
static float canary_square(float x) { return x * x; }
float bend(Curve curve, float x) { return curve.gain * canary_square(x); }
"""
MANIFEST = 'product = "acme"\n[libraries.curves]\nsource = "curves.cl"\nheader = "curves.h"\n'
START = """
library, header = open("curves.cl").read(), '#include "curves.h"\\n'
def kernel(gain):
    body = f"x += get_global_id(0); *x = bend((Curve){{{gain}}}, *x);"
    return "kernel void work(global float* x) {" + body + "}"
"""
WAYS = """
show(build(library, kernel(1), options="-I."))
show(build('#include "curves.cl"\\n' + kernel(2), options="-I ."))
show(link(compile_text('#include "f.cl"\\n' + kernel(3), "-I.", {"f.cl": library})))
shared = link(compile_text(library, "-I."), options="-create-library")
show(link(shared, compile_text(header + kernel(4), "-I.")))
helper = compile_text(header + "#define GAIN 9\\nfloat five(void) { return 5; }", "-I.")
main = header + "#ifdef GAIN\\n#error\\n#endif\\nfloat five(void);" + kernel("five()")
show(link(helper, compile_text(library, "-I."), compile_text(main, "-I.")))
show(link(compile_text(library, "-I."), compile_text(open("curves.h").read() + kernel(6))))
"""
RESULTS = "".join(f"{[gain * float(x * x) for x in range(4)]}\n" for gain in range(1, 7))


@pytest.fixture
def app(sandbox, keys):
    made = Application(sandbox, keys, "intel2026")
    made.write("curves.h", HEADER)
    made.write("curves.cl", SOURCE)
    made.manifest = made.write("clpack.toml", MANIFEST)
    return made


@pytest.mark.parametrize(
    "driver", ["intel2026", "pocl3", pytest.param("nvidia", marks=pytest.mark.nvidia)]
)
def test_a_stand_in_may_be_pasted_included_or_linked(app, sandbox, driver):
    app.script(START + WAYS)
    app.pack()
    app.replace_with_stand_ins("curves.cl")
    done = app.run(driver=driver)
    assert done.stdout == RESULTS and "6 of 6 builds" in done.stderr
    places = sandbox.home, sandbox.tmp, app.folder, sandbox.cache
    assert not [one for one in files_under(*places) if b"__cp_" in one.read_bytes()]


def test_each_object_keeps_what_it_includes_inside_a_function(app):
    app.write("step.inc", "*x = bend((Curve){2}, *x);\n")
    app.script(
        START
        + """
step = '\\n#include "step.inc"\\n}'
other = header + "void other(global float* x) {" + step
main = header + "kernel void work(global float* x) { x += get_global_id(0);" + step
show(link(*(compile_text(one, "-I.") for one in (other, main, library))))
"""
    )
    app.pack()
    app.replace_with_stand_ins("curves.cl")
    assert app.run().stdout == "[0.0, 2.0, 8.0, 18.0]\n"


def test_the_gate_compares_callers_with_their_source_builds(app):
    app.script(START + WAYS)
    app.pack()
    done = app.compare()
    assert done.stdout == RESULTS and "6 of 6 builds" in done.stderr


def test_the_application_gets_its_own_log_and_text(app):
    app.script(
        START
        + """
source = library + "#warning mind this\\n" + kernel(1)
program = build(source)
given_back = text(info("clGetProgramInfo", program, SOURCE))
print("mind this" in text(build_info(program, BUILD_LOG)), given_back == source)
show(build(header + "kernel void work(global float* x) { *x = sizeof(Curve); }", options="-I."))
program = from_text('#include "curves.cl"\\n' + kernel("absent"))
print(try_build(program), text(build_info(program, BUILD_LOG)))
"""
    )
    app.pack()
    app.replace_with_stand_ins("curves.cl")
    first, own, *log = app.run(status=None).stdout.splitlines()
    assert (first, own) == ("True True", "[4.0, 1.0, 2.0, 3.0]")
    assert (
        log[0].startswith("-11 ") and "<source>:2:" in "".join(log) and "'absent'" in "".join(log)
    )
    assert "__c" not in "".join(log)


def test_record_proposes_a_library_and_then_leaves_its_callers_alone(app):
    app.script(START + "for gain in range(3): build(library + kernel(gain), options='-I.')")
    app.manifest = app.recorded / "clpack.toml"
    said = app.record().stderr
    assert (
        "3 generated texts share the functions of curves.cl" in said
        and "[libraries.curves]" in said
    )
    assert "curves.h" not in said
    app.manifest.write_text(MANIFEST.replace('"curves.', f'"{app.folder}/curves.'))
    said = app.record().stderr
    assert "added 0 programs" in said and "[libraries" not in said
