"""The fallback on the two compilers of NVIDIA's real driver, which need no GPU.

They are all of that driver that sees PTX or translated text. PoCL, under NVIDIA's name, stands in
for the part that loads their cubin, so nothing here is launched.
"""

import ctypes
import os
import re

import pytest

from support import darktable, libraries
from support.gpus import CANARY
from support.host import refused
from support.machine import DEV_HOME, ROOT, missing
from support.nvidia import act_like_nvidia
from support.payloads import readelf, section_of
from support.traces import NamedKernel

LIBRARIES = DEV_HOME / "nvidia-driver/cuda-compat"


@pytest.fixture
def cubin_for(host, layer):
    """Loads a program as far as the cubin that the driver is given, and leaves the product open."""
    if not LIBRARIES.exists():
        missing("conda-forge's cuda-compat-impl")
    act_like_nvidia(layer)
    layer.refuse_binaries()

    def load(pack, name="work", caller=None):
        customer = host("pocl3", layer=layer, env={"LD_LIBRARY_PATH": LIBRARIES}).open(pack)
        with refused("BUILD" if caller else "NO_CANDIDATE", "The driver refused"):
            customer.build(caller, "-Werror") if caller else customer.load(name)
        (cubin,) = layer.payloads()
        return cubin

    return load


def code_of_each_kernel(folder, cubin):
    names = re.findall(r" (\.text\.\w+)", readelf(folder, cubin, "--sections"))
    return {name: section_of(folder, cubin, " " + name) for name in names}


def assembled_on_one_thread(ptx):
    library = ctypes.CDLL(LIBRARIES / "libnvidia-ptxjitcompiler.so.1")
    compiler, size = ctypes.c_void_p(), ctypes.c_size_t()
    options = (ctypes.c_char_p * 3)(b"--gpu-name=sm_90", b"--reserve-null-pointer", b"-pic=false")
    library.nvPTXCompilerCreate(ctypes.byref(compiler), ctypes.c_size_t(len(ptx)), ptx)
    assert library.nvPTXCompilerCompile(compiler, len(options), options) == 0
    library.nvPTXCompilerGetCompiledProgramSize(compiler, ctypes.byref(size))
    cubin = ctypes.create_string_buffer(size.value)
    library.nvPTXCompilerGetCompiledProgram(compiler, cubin)
    return cubin.raw


@pytest.mark.parametrize("target", ["spirv", "ptx:sm_75"])
def test_the_driver_gets_a_cubin_without_names_and_the_disk_gets_nothing(
    project, sandbox, layer, cubin_for, target
):
    kernel = NamedKernel()
    cubin = cubin_for(project.pack_source(CANARY + kernel.source, "", [target]))
    assert f".text.{kernel.name}" in code_of_each_kernel(sandbox.root, cubin)
    assert b"canary" not in cubin and layer.texts() == []
    assert kernel.left_behind(sandbox) == []


@pytest.mark.parametrize(
    "caller",
    [libraries.INCLUDE + libraries.CALLER, '#include "pixels.cl"\n' + libraries.PIXELS_CALLER],
    ids=["tones", "pixels"],
)
def test_a_caller_with_arguments_of_every_kind_gives_a_cubin(project, sandbox, cubin_for, caller):
    cubin = cubin_for(libraries.pack_libraries(project), caller=caller)
    assert ".text.work" in code_of_each_kernel(sandbox.root, cubin)


def test_the_formula_samples_caller_gives_a_cubin(project, sandbox, cubin_for):
    folder = ROOT / "samples/formula"
    for name in ("textures.h", "textures.cl"):
        project.write(name, (folder / name).read_text())
    pack = project.pack(
        'product = "acme"\n[libraries.textures]\nsource = "textures.cl"\nheader = "textures.h"\n'
    )
    start = re.search(r'R"\((.*)\)";', (folder / "main.cpp").read_text(), re.DOTALL)[1]
    cubin = cubin_for(pack, caller=start + "marble(at) * clouds(at.yx, 3);}")
    assert ".text.draw" in code_of_each_kernel(sandbox.root, cubin)


def test_threads_do_not_change_a_large_programs_machine_code(project, sandbox, cubin_for):
    pack = project.pack(darktable.manifest(["ptx:sm_90"], ["extended"]))
    (ptx,) = project.extract(pack).values()
    cubin = cubin_for(pack, "extended")
    assert (b"-split-compile" in cubin) == (os.cpu_count() > 1)
    expected = code_of_each_kernel(sandbox.root, assembled_on_one_thread(ptx))
    assert len(expected) > 1 and code_of_each_kernel(sandbox.root, cubin) == expected
