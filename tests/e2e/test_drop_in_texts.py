"""Which texts the drop-in takes for a packed program, and which mean other code."""

import shutil
import textwrap

import pytest

from support.adoption import SCALE, Application
from support.machine import ROOT

GOLDEN = ROOT / "tests/vectors/golden"

HELPER = """\
// A helper.
#define TRIPLE(x) \\
  (3 * (x))
float triple(float x) { return TRIPLE(x); }
"""
CALLER = "kernel void work(global float* x) {\n  x[get_global_id(0)] = triple(FACTOR);\n}\n"
LINES = "\nkernel void work(global float* x) {\n\n  x[get_global_id(0)] = __LINE__ * FACTOR;\n}\n"


@pytest.fixture
def app(sandbox, keys):
    return Application(sandbox, keys, "pocl7")


def write_manifest(app, program):
    app.recorded.mkdir()
    app.manifest.write_text(f'product = "p"\ntargets = ["spirv"]\n[programs.work]\n{program}\n')


def test_files_and_their_stand_ins_may_be_indented(app):
    app.write("helper.cl", HELPER)
    app.write("caller.cl", CALLER)
    app.script("""
        import textwrap
        helper, caller = open("helper.cl").read(), open("caller.cl").read()
        text = textwrap.indent(helper, sys.argv[1]) + "  " + caller.strip()
        show(build("typedef int unused;\\n" + text, options="-DFACTOR=2"))
    """)
    plain = app.record("    ")
    assert app.programs()["caller"]["source"][1:] == ["kernels/helper.cl", "kernels/caller.cl"]
    app.pack()
    for name in None, "helper.cl", "caller.cl":
        if name:
            app.replace_with_stand_ins(name)
        done = app.run("\t")
        assert done.stdout == plain.stdout and "1 of 1 build" in done.stderr


def test_pyopencl_may_append_its_line_and_use_its_cache(app):
    app.write("scale.cl", SCALE)
    app.write(
        "main.py",
        textwrap.dedent("""
            import os, sys
            os.environ.pop("PYOPENCL_NO_CACHE", None)
            os.environ["XDG_CACHE_HOME"] = os.path.abspath(sys.argv[1])
            import numpy as np, pyopencl as cl, pyopencl.array
            context = cl.Context(cl.get_platforms()[0].get_devices())
            queue = cl.CommandQueue(context)
            program = cl.Program(context, open("scale.cl").read()).build("-DFACTOR=2")
            data = cl.array.to_device(queue, np.ones(2, np.float32))
            program.work(queue, (2,), None, data.data)
            print(data.get(), "defeat_cache" in program.source)
        """),
    )
    assert app.record("vendors").stdout == "[2. 2.] True\n"
    assert app.programs()["scale"]["source"] == "kernels/scale.cl"
    app.pack()
    app.replace_with_stand_ins("scale.cl")
    assert app.run("customers").stdout == "[2. 2.] True\n"
    assert app.run("customers").stdout == "[2. 2.] False\n"  # from the binary that PyOpenCL saved


def test_a_pack_of_format_2_takes_its_own_stand_ins_and_its_source(app, keys):
    golden = GOLDEN / "format-2-stand-ins"
    app.script("""
        first, second = (open(name).read() for name in ("first.cl", "second.cl"))
        show(build("#define FACTOR 3\\n" + first + "\\n" + second, options="-I ."))
    """)
    to_open = ("--trust", golden / "app.sign.pub", "--key", GOLDEN / "golden.product.pem")

    def run(**options):
        command = ("run", golden / "app.clpack", *to_open, "--", *app.command)
        return app.sandbox.clpack(*command, **app._options(options))

    for name in "first.cl", "second.cl", "offset.h":
        shutil.copy(golden / name, app.folder)
    plain = app.plain()
    for name in None, "first.cl", "offset.h", "second.cl":
        if name:
            shutil.copy(golden / "shipped" / name, app.folder)
        done = run()
        assert done.stdout == plain.stdout and "1 of 1 build" in done.stderr

    # A new pack needs new stand-ins, and says so.
    app.manifest = golden / "clpack.toml"
    app.pack()
    assert "be made by the clpack that made the pack" in app.run(status=1).stderr
    app.write("offset.h", "#define OFFSET 5\n")
    assert "packed with another" in run(status=1).stderr


@pytest.mark.parametrize(
    ("include", "header", "options"),
    [
        ('"lib/factor.h"', "headers/lib/factor.h", "-I nowhere -I headers"),
        ('"../factor.h"', "headers/factor.h", "-I headers/lib"),
        ('"factor.h"', "factor.h", ""),
        ('"FOLDER/headers/factor.h"', "headers/factor.h", ""),
        ("HEADER", "headers/factor.h", '-DHEADER="FOLDER/headers/factor.h"'),
    ],
)
def test_a_header_on_disk_that_has_changed_is_not_ignored(app, include, header, options):
    include, options = (one.replace("FOLDER", str(app.folder)) for one in (include, options))
    define = options.replace("-DHEADER=", "#define HEADER ") + "\n" if "HEADER" in options else ""
    app.write("scale.cl", f"#include {include}\n{SCALE}")
    app.write("headers/lib/unused.h", "")
    app.write(header, "#define FACTOR 2\n")
    app.script(
        "show(build(DEFINE, open('scale.cl').read(), options=OPTIONS))",
        DEFINE=define or "\n",
        OPTIONS="" if define else options,
    )
    twice = app.record().stdout
    app.pack()
    assert "1 of 1 build" in app.run().stderr

    app.write(header, "#define FACTOR 3\n")
    done = app.run(status=None)
    assert done.stdout == "[0.0, 3.0, 6.0, 9.0]\n" and "0 of 1 build" in done.stderr
    app.replace_with_stand_ins("scale.cl")
    assert f"packed with another {app.folder / header}" in app.run(status=1).stderr
    (app.folder / header).unlink()
    assert app.run().stdout == twice


def test_a_header_in_an_earlier_folder_hides_the_packed_one(app):
    app.write("shipped/factor.h", "#define FACTOR 2\n")
    app.script(
        "show(build('#include <factor.h>\\n' + SCALE, options='-I user -I shipped'))", SCALE=SCALE
    )
    app.record()
    app.pack()
    assert "1 of 1 build" in app.run().stderr
    app.write("user/factor.h", "#define FACTOR 3\n")
    assert app.run(status=None).stdout == "[0.0, 3.0, 6.0, 9.0]\n"


def test_line_numbers_are_recorded_with_all_that_comes_before_them(app):
    app.write("helper.cl", HELPER)
    app.write("lines.cl", LINES)
    app.script("""
        helper, lines = open("helper.cl").read(), open("lines.cl").read()
        show(build("#define FACTOR 1\\n", lines))
        show(build("\\n#define FACTOR 1\\n#define OTHER\\n\\n" + helper + "\\n\\n" + lines))
        show(build(helper, lines, options="-DFACTOR=1"))
        show(build(helper, "\\n", lines, options="-DFACTOR=1"))
    """)
    plain = app.record()
    assert [line[1:].split(".")[0] for line in plain.stdout.splitlines()] == ["5", "14", "8", "9"]
    app.pack()
    for name in None, "lines.cl", "helper.cl":
        if name:
            app.replace_with_stand_ins(name)
        done = app.run()
        assert done.stdout == plain.stdout and "4 of 4 builds" in done.stderr


def test_code_that_reads_its_line_loads_only_with_the_lines_that_were_packed(app):
    app.write("lines.cl", "#if FACTOR == 2\n" + SCALE + "#else" + LINES + "#endif\n")
    write_manifest(app, 'source = "../application/lines.cl"\nvariants = { FACTOR = [1, 2] }')
    app.pack()
    app.script("show(build(sys.argv[1] + open('lines.cl').read(), options=sys.argv[2]))")
    moved = [("#define FACTOR 1\n", ""), ("\n", "-DFACTOR=1")]
    for how in moved:
        assert app.run(*how, status=None).stdout == "[7.0, 7.0, 7.0, 7.0]\n"  # from source
    app.replace_with_stand_ins("lines.cl")
    for how in moved:
        assert "reads __LINE__" in app.run(*how, status=1).stderr
    assert app.run("", "-DFACTOR=1").stdout == "[6.0, 6.0, 6.0, 6.0]\n"
    assert app.run("#define FACTOR 2\n", "").stdout == "[0.0, 2.0, 4.0, 6.0]\n"
