"""The layer of `record` and `run`, with each loader and each way of using one."""

import pytest

from support.adoption import SCALE, Application
from support.loaders import OTHER_LOADERS, other_loader

# The memory of a closed loader is taken, so that the next copy is not at the same address.
REOPENS = """
import _ctypes, ctypes, mmap
first = ctypes.CDLL("libOpenCL.so.1")
assert first.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_int())) == 0
_ctypes.dlclose(first._handle)
taken = [mmap.mmap(-1, 1 << 16) for _ in range(64)]
from support.plain_opencl import *
show(build(open("scale.cl").read(), options="-DFACTOR=2"))
"""

# It does what Khronos's newest loader does, with the driver's own table under the layer.
NEW_ENTRY_POINT = """
import os
layer = ctypes.CDLL(os.environ.pop("OPENCL_LAYERS"))
from support.plain_opencl import *
table, count = ctypes.POINTER(Handle)(), c_int()
below = Handle.from_address(context.value)
assert layer.clInitLayerWithProperties(149, below, byref(count), byref(table), None) == 0
cl.clCreateProgramWithSource = ctypes.CFUNCTYPE(Handle, Handle, c_int, *[Handle] * 3)(table[26])
cl.clBuildProgram = ctypes.CFUNCTYPE(c_int, Handle, c_int, *[Handle] * 4)(table[30])
build(open("scale.cl").read(), options="-DFACTOR=2")
"""


@pytest.fixture
def app(sandbox, keys):
    made = Application(sandbox, keys, "pocl7")
    made.write("scale.cl", SCALE)
    return made


@pytest.mark.parametrize("loader", [None, *OTHER_LOADERS])
def test_an_application_may_close_its_loader_and_open_it_again(app, loader):
    app.env["LD_LIBRARY_PATH"] = loader and other_loader(loader, app.folder / "loader")
    app.write("main.py", REOPENS)
    plain = app.record()
    assert plain.stdout == "[0.0, 2.0, 4.0, 6.0]\n"
    app.pack()
    assert app.compare().stdout == plain.stdout
    app.replace_with_stand_ins("scale.cl")
    assert app.run().stdout == plain.stdout


def test_the_layer_starts_through_the_entry_point_with_properties(app):
    app.driver = "pocl3"
    app.write("main.py", "import ctypes\n" + NEW_ENTRY_POINT)
    app.record()
    app.pack()
    app.replace_with_stand_ins("scale.cl")
    assert "1 of 1 build" in app.run().stderr
