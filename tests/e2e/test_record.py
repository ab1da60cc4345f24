"""`clpack record` and `clpack stub`. What they write is packed, and the application run on it."""

import shlex
import signal
import subprocess

import pytest

from support.adoption import SCALE, Application
from support.machine import built
from support.traces import files_under

COMMON = "#define OWN_SECRET 3\nfloat triple(float x) { return OWN_SECRET * x; }"
BLUR = """\
// Blurs.
#include "lib/offset.h"
kernel void work(global float* x) { x[get_global_id(0)] = triple(x[get_global_id(0)]) + OFFSET; }
"""


@pytest.fixture
def app(sandbox, keys):
    return Application(sandbox, keys, "intel2026")


def stored(app):
    return [str(path.relative_to(app.recorded)) for path in files_under(app.recorded)]


def test_files_headers_and_defines_are_recorded_and_their_stand_ins_run(app, layer):
    app.write("cl/common.cl", COMMON)
    app.write("cl/blur.cl", BLUR.replace("\n", "\r\n"))
    app.write("headers/lib/offset.h", '#include "../base.h"\n#define OFFSET (BASE + WIDTH)\n')
    app.write("headers/base.h", "#define BASE 100\n")
    app.script("""
        common, blur = (open(f"cl/{name}.cl", newline="").read() for name in ("common", "blur"))
        show(build("#define WIDTH 1\\n", common, blur, options="-I headers"))
        show(build("#define WIDTH 2\\n" + common + "\\n" + blur, options="-Iheaders -w"))
        show(build(common, blur, options="-cl-mad-enable -I headers -D WIDTH=2"))
        show(build(common, blur, options="-D WIDTH=1 -I headers"))
    """)
    done = app.record()
    assert done.stdout.splitlines()[1] == "[102.0, 105.0, 108.0, 111.0]"
    assert "On other devices" in done.stderr
    assert list(app.programs()) == ["blur"]
    assert app.programs()["blur"]["source"] == ["kernels/common.cl", "kernels/blur.cl"]
    assert app.variants("blur") == ["-DWIDTH=1", "-DWIDTH=2", "-cl-mad-enable -DWIDTH=2"]
    headers = ["include/base.h", "include/lib/offset.h"]
    assert stored(app) == ["clpack.toml", *headers, "kernels/blur.cl", "kernels/common.cl"]
    app.pack()

    for name in (None, "cl/blur.cl", "cl/common.cl", "headers/lib/offset.h"):
        if name:
            app.replace_with_stand_ins(name)
        packed = app.run(layer=layer)
        assert packed.stdout == done.stdout and "4 of 4 builds came from the pack" in packed.stderr
    assert not layer.calls("clCreateProgramWithSource")
    assert "triple" not in (app.folder / "cl/common.cl").read_text()
    assert "stand-in" in app.plain(status=1).stderr


def test_later_runs_and_child_processes_add_to_the_manifest_and_keep_its_edits(app, layer):
    app.script("show(build(f'#define FACTOR {sys.argv[1]}\\n' + SCALE))", SCALE=SCALE)
    one = shlex.join(map(str, app.command))
    app.record(2)
    app.edit_manifest("[programs.work]", "# Mine.\n[programs.scale]")
    app.edit_manifest("programs.work.", "programs.scale.")
    edited = app.manifest.read_text()

    app.command = ("sh", "-c", f"{one} 2; {one} 3 & {one} 3; wait; exit 7")
    done = app.record(status=7, layer=layer)
    assert "FACTOR. A size could be a constant" in done.stderr
    assert app.manifest.read_text().startswith(edited)
    assert app.variants("scale") == ["-DFACTOR=2", "-DFACTOR=3"]
    assert stored(app) == ["clpack.toml", "kernels/work.cl"]

    app.manifest.write_text(
        'product = "p"\n[programs.scale]\nsource = "kernels/work.cl"\n'
        'constants = { FACTOR = { type = "int" } }\n'
    )
    assert "added 0 programs and 0 variants" in app.record(status=7).stderr


def test_a_define_that_the_code_cannot_read_adds_no_variant(app):
    app.script("show(build(SCALE, options=sys.argv[1]))", SCALE=SCALE)
    for options in ("-DFACTOR=2 -DINTEL=1", "-DFACTOR=2 -DUNKNOWN=1", "-DFACTOR=3 -DINTEL=1"):
        app.record(options)
    assert app.variants("work") == ["-DFACTOR=2 -DINTEL=1", "-DFACTOR=3 -DINTEL=1"]


def test_a_program_with_no_variants_keeps_its_own_options_when_it_gains_one(app):
    app.script("show(build(SCALE, options=sys.argv[1]))", SCALE="#pragma once\n" + SCALE)
    app.record("-DFACTOR=2")
    app.edit_manifest("\n[[programs.work.variant]]\n", "")
    app.record("-DFACTOR=2 -cl-mad-enable")
    app.record("-DFACTOR=3")
    assert app.variants("work") == ["", "-cl-mad-enable", "-DFACTOR=3"]
    app.pack()
    assert "1 of 1 build came" in app.run("-DFACTOR=2").stderr


def test_compiled_and_linked_objects_become_one_program(app, layer):
    app.script(
        """
        headers = {"triple.h": f"float triple(float);\\n#define OFFSET {sys.argv[1]}\\n"}
        library = link(compile_text(COMMON), options="-create-library")
        show(link(library, compile_text(BLUR.replace("lib/offset", "triple"), "-DUNUSED", headers)))
        """,
        COMMON="// Colours.\n" + COMMON,
        BLUR=BLUR,
    )
    assert app.record(1).stdout == "[1.0, 4.0, 7.0, 10.0]\n"
    app.pack()
    assert app.run(1, layer=layer).stdout == "[1.0, 4.0, 7.0, 10.0]\n"
    assert not layer.calls("clCreateProgramWithSource") and not layer.calls("clCompileProgram")
    app.compare(1)

    # The same texts with another header are another program.
    other = app.run(2)
    assert other.stdout == "[2.0, 5.0, 8.0, 11.0]\n" and "0 of 1 build" in other.stderr
    assert "another triple.h" in app.record(2, status=1).stderr


def test_options_that_no_manifest_can_hold_cost_only_their_own_program(app):
    app.script(
        """
        build(SCALE, options="-DFACTOR=2")
        latin_1 = b"-DFACTOR=3 -DUNUSED=\\xe9"
        assert cl.clBuildProgram(from_text(SCALE), 0, None, latin_1, None, None) == 0
        """,
        SCALE=SCALE,
    )
    assert "the program with work is left out" in app.record(status=1).stderr
    assert app.variants("work") == ["-DFACTOR=2"]


def test_a_failed_build_logs_what_record_needs(app, clpack):
    app.write("scale.cl", SCALE)
    app.script("show(build(open('scale.cl').read(), options=f'-DFACTOR={sys.argv[1]}'))")
    app.record(2)
    app.pack()
    app.replace_with_stand_ins("scale.cl")
    failed = app.run(5, status=1)
    assert "-DFACTOR=5" in failed.stderr and "not in the pack" in failed.stderr

    log = app.write("customer.log", failed.stderr.replace("\n", "\r\n12:00 [gpu] "))
    clpack("record", "-o", app.recorded, "--from-log", log)
    app.record(6, status=1)  # the driver refuses the stand-in, and the options are still noted
    assert app.variants("scale") == ["-DFACTOR=2", "-DFACTOR=5", "-DFACTOR=6"]
    app.pack()
    assert app.run(5).stdout == "[0.0, 5.0, 10.0, 15.0]\n"


def test_the_application_gets_its_arguments_as_they_are(app):
    app.script("build(SCALE, options='-DFACTOR=2'); print(sys.argv[1:])", SCALE=SCALE)
    words = ["", "[a,b]", "++", "--", "-o", "--help"]
    assert app.record(*words).stdout == f"{words}\n"


def test_a_run_that_builds_nothing_says_why(app, clpack):
    app.script("assert try_build(from_text('nonsense')) == -11")
    assert "built no program" in app.record(status=1).stderr
    done = clpack("record", "-o", app.recorded, "--", "true", status=1)
    assert "did not use OpenCL" in done.stderr
    done = clpack("record", "-o", app.recorded, "--", "./absent", status=1)
    assert "cannot start ./absent" in done.stderr
    assert not stored(app)


def test_an_application_that_is_stopped_is_still_recorded(app):
    app.script("build(SCALE, options='-DFACTOR=2'); print(flush=True); input()", SCALE=SCALE)
    with subprocess.Popen(
        [built("bin/clpack"), "record", "-o", app.recorded, "--", *app.command],
        env=app.sandbox.environment(app.driver, env=app.env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert app.variants("work") == ["-DFACTOR=2"]


def test_stub_overwrites_only_stand_ins(app, clpack):
    source, other = app.write("a/scale.cl", SCALE), app.write("b/scale.cl", COMMON)
    assert "not overwritten" in clpack("stub", source, "-o", source.parent, status=1).stderr
    assert "two different files" in clpack("stub", source, other, "-o", "out", status=1).stderr
    assert source.read_text() == SCALE and not (app.sandbox.root / "out").exists()
    clpack("stub", other, "-o", "out")
    clpack("stub", source, "-o", "out")
