"""Loading NVIDIA's payloads, on PoCL under NVIDIA's name and a faulty PTX compiler library."""

import pytest

from support.gpus import TIMES_THREE
from support.host import refused
from support.machine import tool
from support.nvidia import act_like_nvidia

PTX = "ptx:sm_75"
USELESS_CUBINS = """#include <string.h>
int nvPTXCompilerCreate(void) { return 0; }
int nvPTXCompilerDestroy(void) { return 0; }
int nvPTXCompilerCompile(void) { return 0; }
int nvPTXCompilerGetErrorLogSize(void) { return 1; }
int nvPTXCompilerGetErrorLog(void) { return 1; }
int nvPTXCompilerGetCompiledProgramSize(void* compiler, size_t* size) { *size = 5; return 0; }
int nvPTXCompilerGetCompiledProgram(void* compiler, void* to) { memcpy(to, "cubin", 5); return 0; }
"""


@pytest.fixture
def start_as_nvidia(sandbox, host, layer):
    def start(library_source):
        (sandbox.root / "compiler.c").write_text(library_source)
        sandbox.run(tool("cc"), "-shared", "compiler.c", "-o", "libnvidia-ptxjitcompiler.so.1")
        act_like_nvidia(layer)
        layer.refuse_binaries()
        return host("pocl7", layer=layer, env={"LD_LIBRARY_PATH": sandbox.root})

    return start


def test_without_the_drivers_ptx_compiler_its_cache_moves(project, layer, start_as_nvidia):
    customer = start_as_nvidia("int unrelated;").open(project.pack_source(TIMES_THREE, "", [PTX]))
    assert customer.getenv("CUDA_CACHE_PATH")
    with refused("NO_CANDIDATE", "refused ptx"):
        customer.load()
    assert [data[:8] for data in layer.payloads()] == [b".version"]


def test_a_refused_cubin_leads_to_the_next_safe_candidate(project, layer, start_as_nvidia):
    pack = project.pack_source(TIMES_THREE, "", ["nvidia:sm_90", "ptx:sm_90", PTX])
    customer = start_as_nvidia(USELESS_CUBINS).open(pack)
    with refused("NO_CANDIDATE", "refused native", "refused ptx"):
        customer.load()
    assert [data[:4] for data in layer.payloads()] == [b"\x7fELF", b"cubi", b"cubi"]


def test_with_only_the_ptx_compiler_the_driver_gets_text_and_its_cache_moves(
    project, layer, start_as_nvidia
):
    customer = start_as_nvidia(USELESS_CUBINS).open(project.pack_source(TIMES_THREE, "", ["spirv"]))
    assert customer.getenv("CUDA_CACHE_PATH")
    assert customer.load(origins=["translated"]).origin == "translated"
    assert len(layer.texts()) == 1
