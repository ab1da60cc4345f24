"""Programs that an application links from objects. The packer compiles each object alone too."""

import pytest

from support.adoption import Application

MAIN = "float one(void); kernel void work(global float* x) { x[get_global_id(0)] = one() + OWN; }"


@pytest.fixture
def app(sandbox, keys):
    return Application(sandbox, keys, "intel2026")


def assert_same_from_the_pack(app, expected):
    assert app.record().stdout == f"{[expected] * 4}\n"
    app.pack()
    done = app.run()
    assert done.stdout == f"{[expected] * 4}\n" and "1 of 1 build" in done.stderr


def test_objects_may_repeat_types_headers_and_static_names(app):
    app.write(
        "plain.h", "struct Pair { float a, b; };\nstatic inline float two(void) { return 2; }\n"
    )
    app.script(
        """
        start = '#include "plain.h"\\ntypedef struct { int n; } Own;\\n'
        first = '''static float k(void) { return 10; }
            float sum(struct Pair p) { return p.a + p.b + k(); }'''
        second = '''static float k(void) { return 100; } float sum(struct Pair p);
            kernel void work(global float* x) {
              x[get_global_id(0)] = sum((struct Pair){1, two()}) + k();
            }'''
        show(link(compile_text(start + first, "-I."), compile_text(start + second, "-I.")))
        """
    )
    assert_same_from_the_pack(app, 113.0)


def test_each_object_has_its_own_macros_flags_and_headers(app):
    app.script(
        """
        helper = '''#include "value.h"
            #if defined(ONLY) || !defined(__FAST_RELAXED_MATH__) || __OPENCL_C_VERSION__ != 120
            #error
            #endif
            #define LEAK
            float one(void) { return OWN * VALUE * ALL; }'''
        main = '#include "value.h"\\n#ifdef LEAK\\n#error\\n#endif\\n'
        main += MAIN.replace("OWN", "OWN * VALUE")
        options = "-DALL=1 -DOWN=2 -cl-fast-relaxed-math"
        first = compile_text(helper, options, {"value.h": "#define VALUE 3"})
        options = "-DALL=1 -DOWN=(4+1) -DONLY -cl-std=CL3.0"
        second = compile_text(main, options, {"value.h": "#define VALUE 7"})
        show(link(link(first, options="-create-library"), second))
        """,
        MAIN=MAIN,
    )
    assert_same_from_the_pack(app, 41.0)
    assert len(app.programs()["work"]["object"]) == 2


def test_a_define_for_another_object_than_was_recorded_is_another_variant(app):
    app.script(
        """
        helper = "float one(void) {\\n#ifdef OWN\\nreturn 2;\\n#endif\\nreturn 1; }"
        show(link(compile_text(helper, sys.argv[1]), compile_text(MAIN, "-DOWN=10")))
        """,
        MAIN=MAIN,
    )
    assert app.record("-DOWN=10").stdout == "[12.0, 12.0, 12.0, 12.0]\n"
    app.pack()
    done = app.run("-w", status=None)
    assert done.stdout == "[11.0, 11.0, 11.0, 11.0]\n" and "0 of 1 build" in done.stderr
    app.record("-w")
    assert app.variants("work") == ["-DOWN=10", "-object-2=-DOWN=10"]
    app.pack()
    done = app.run("-w")
    assert done.stdout == "[11.0, 11.0, 11.0, 11.0]\n" and "1 of 1 build" in done.stderr


def test_saved_binaries_of_objects_and_libraries_link_again(app):
    app.script(
        """
        first = compile_text("float half_of(float x) { return x * BY; }", "-DBY=0.5f")
        second = compile_text("float half_of(float); float one(void) { return half_of(2); }")
        library = link(first, second, options="-create-library")
        saved = binary_of(library), binary_of(compile_text(MAIN, "-DOWN=3"))
        show(link(*map(from_binary, saved)))
        """,
        MAIN=MAIN,
    )
    assert_same_from_the_pack(app, 4.0)


def test_two_objects_cannot_define_one_kernel(project):
    project.write("a.cl", "kernel void work(global float* x) {}")
    manifest = 'product = "acme"\n' + '[[programs.work.object]]\nsource = "a.cl"\n' * 2
    project.pack(manifest, status=1)
    assert "two objects define the kernel 'work'" in project.last.stderr
