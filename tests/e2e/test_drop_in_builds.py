"""The drop-in never leaves an application with other code than its latest build asked for."""

import pytest

from support.adoption import SCALE, Application
from support.layer import CL_OUT_OF_RESOURCES
from support.machine import built

TWO_DEVICES = {"POCL_DEVICES": "cpu cpu"}


@pytest.fixture
def app(sandbox, keys):
    """It has a pack of scale.cl, with -DFACTOR=2 and -DFACTOR=3."""
    made = Application(sandbox, keys, "pocl7")
    made.write("scale.cl", SCALE)
    made.recorded.mkdir()
    made.manifest.write_text(
        'product = "p"\ntargets = ["spirv"]\n[programs.scale]\n'
        'source = "../application/scale.cl"\nvariants = { FACTOR = [2, 3] }\n'
    )
    made.pack()
    return made


def test_a_program_is_not_built_again_while_a_kernel_is_being_created(app, layer):
    layer.fail("clCreateKernel", "hang")
    app.script("""
        import os, threading, time
        program = build(open("scale.cl").read(), options="-DFACTOR=2")
        threading.Thread(target=kernel_of, args=[program]).start()
        for _ in range(1000):  # until the other thread is in the call
            if number(info("clGetProgramInfo", program, PROGRAM_REFERENCES)) == 2: break
            time.sleep(0.01)
        print(try_build(program, "-DFACTOR=3"), flush=True)
        os._exit(0)
    """)
    assert app.run(layer=layer).stdout == "-59\n"  # CL_INVALID_OPERATION


def test_a_device_whose_build_fails_loses_its_earlier_code(app, layer):
    app.replace_with_stand_ins("scale.cl")
    app.script("""
        program = build(open("scale.cl").read(), options="-DFACTOR=2")
        print(try_build(program, "-DFACTOR=5", devices[1:]))
        print([number(build_info(program, BUILD_STATUS, one)) for one in (0, 1)])
        show(program)
    """)
    assert app.run(env=TWO_DEVICES, layer=layer).stdout == "-11\n[0, -2]\n[0.0, 2.0, 4.0, 6.0]\n"
    # PoCL crashes on a launch for a device with no code, so the calls must show what is left.
    for_both_devices = layer.calls("clBuildProgram")[0].program
    assert for_both_devices in [call.program for call in layer.calls("clReleaseProgram")]
    assert layer.live_programs() == 1


LINK_FOR_DEVICES = """
    program = from_text(open("scale.cl").read())
    for device, factor in zip(devices, sys.argv[1:]):
        options, no_more = f"-DFACTOR={factor}".encode(), (0, None, None, None, None)
        assert cl.clCompileProgram(program, 1, byref(device), options, *no_more) == 0
    linked = link(program)
    print([launch(kernel_of(linked), device=one)[1] for one in range(len(sys.argv) - 1)])
"""


def test_a_link_leaves_out_a_device_that_nothing_was_compiled_for(app):
    app.script(LINK_FOR_DEVICES)
    done = app.run(3, env=TWO_DEVICES)
    assert done.stdout == "[3.0]\n" and "1 of 1 build" in done.stderr


def test_a_link_gives_each_device_its_own_options(app, layer):
    app.script(LINK_FOR_DEVICES)
    assert app.compare(2, 3, env=TWO_DEVICES).stdout == "[2.0, 3.0]\n"
    # The pack lacks 5, so the driver compiles for each device. PoCL would crash on that link.
    layer.fail("clLinkProgram", CL_OUT_OF_RESOURCES)
    app.run(2, 5, env=TWO_DEVICES, layer=layer, status=1)
    assert [call.error for call in layer.calls("clCompileProgram")] == ["0", "0"]


def test_a_backslash_at_the_end_of_the_options_does_not_hide_a_leading_define(app):
    app.edit_manifest(
        "variants = { FACTOR = [2, 3] }", 'constants.FACTOR = { type = "int", default = 2 }'
    )
    app.pack()
    app.script(
        "show(build('#define FACTOR 7\\n', open('scale.cl').read(), options=OPTIONS))",
        OPTIONS="-I C:\\kernels\\",
    )
    done = app.run()
    assert done.stdout == "[0.0, 7.0, 14.0, 21.0]\n" and "1 of 1 build" in done.stderr


def test_a_saved_binary_is_refused_once_the_pack_lacks_its_options(app):
    app.script("""
        if sys.argv[1] == "save":
            program = build(open("scale.cl").read(), options="-DFACTOR=2")
            open("saved", "wb").write(binary_of(program))
        from_binary(open("saved", "rb").read())
    """)
    app.run("save")
    app.edit_manifest("[2, 3]", "[3]")
    app.pack()
    assert "clCreateProgramWithBinary gave -42" in app.run("load", status=1).stderr


def test_a_pack_that_does_not_open_fails_only_its_stand_ins_and_is_tried_again(app, keys):
    app.write("headers/scale.h", SCALE)
    app.replace_with_stand_ins("scale.cl", "headers/scale.h")
    app.script(
        """
        sdk, keys = ctypes.CDLL(LIBRARY), Handle()
        sdk.clpack_keys_create(byref(keys)), sdk.clpack_keys_add_signer_file(keys, SIGNER)
        options = struct.pack("QQQII", 32, 0, 0, 0, 1)  # it allows the drivers' caches
        opener = ctypes.CFUNCTYPE(c_int, Handle)(
            lambda pack: sdk.clpack_open_file(PACK, keys, options, Handle(pack)))
        sdk.clpack_drop_in_named(b"extras", opener, 1, None)
        sdk.clpack_drop_in_hooks.restype = ctypes.POINTER(Handle)
        hooks = sdk.clpack_drop_in_hooks()
        cl.clCreateProgramWithSource = ctypes.CFUNCTYPE(
            Handle, Handle, c_int, Handle, Handle, Handle)(hooks[26])
        cl.clGetProgramBuildInfo = ctypes.CFUNCTYPE(
            c_int, Handle, Handle, c_int, c_size_t, Handle, Handle)(hooks[33])

        show(build(SCALE, options="-DFACTOR=5"))
        for source in '#include "scale.h"', open("scale.cl").read():
            program = from_text(source)
            status = try_build(program, "-DFACTOR=2 -I headers")
            print(status, text(build_info(program, BUILD_LOG)).splitlines()[0])
        sdk.clpack_keys_add_product_key_file(keys, KEY)
        assert try_build(program, "-DFACTOR=2") == 0
        show(program)
        """,
        LIBRARY=str(built("lib/libclpack.so")),
        SCALE=SCALE,
        PACK=bytes(app.pack_file),
        SIGNER=bytes(keys.sign_pub),
        KEY=bytes(keys.product_pem),
    )
    own, included, stand_in, later = app.plain().stdout.splitlines()
    assert (own, later) == ("[0.0, 5.0, 10.0, 15.0]", "[0.0, 2.0, 4.0, 6.0]")
    for failed in included, stand_in:
        assert failed.startswith("-11 ") and "the pack extras does not open" in failed
        assert "product key" in failed


def test_a_release_callback_may_release_a_kernel_under_compare(app):
    app.driver = "intel2026"
    app.script("""
        first, second = (build(open("scale.cl").read(), options=f"-DFACTOR={n}") for n in (2, 3))
        kernel, other = kernel_of(first), kernel_of(second)
        launch(kernel)
        callback = Callback(lambda *_: print(cl.clReleaseKernel(other)))
        assert cl.clSetProgramReleaseCallback(first, callback, None) == 0
        cl.clReleaseProgram(first), cl.clReleaseKernel(kernel)
    """)
    assert app.compare(timeout=60).stdout == "0\n"
