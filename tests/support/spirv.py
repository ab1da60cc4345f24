"""SPIR-V modules written by hand, for instructions that no compiler here emits."""

import re
import subprocess

from support.machine import tool

_CAPABILITIES = ("Addresses", "Linkage", "Kernel", "Int64", "Int16", "Int8", "Vector16")
_NUMBERS = (0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 255)

_TYPES = """
%void = OpTypeVoid
%bool = OpTypeBool
%uchar = OpTypeInt 8 0
%ushort = OpTypeInt 16 0
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%bool2 = OpTypeVector %bool 2
%bool4 = OpTypeVector %bool 4
%uchar4 = OpTypeVector %uchar 4
%ushort2 = OpTypeVector %ushort 2
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%ulong3 = OpTypeVector %ulong 3
%pair = OpTypeStruct %uint %uint
%ushort2_pair = OpTypeStruct %ushort2 %ushort2
%global_uint = OpTypePointer CrossWorkgroup %uint
%private_uint = OpTypePointer Function %uint
%private_uint3 = OpTypePointer Function %uint3
%private_uint4 = OpTypePointer Function %uint4
%private_float = OpTypePointer Function %float
%input_ids = OpTypePointer Input %ulong3
%signature = OpTypeFunction %void %global_uint %global_uint %global_uint
%ids = OpVariable %input_ids Input
"""

_KERNEL = """
%kernel = OpFunction %void None %signature
%result = OpFunctionParameter %global_uint
%first = OpFunctionParameter %global_uint
%second = OpFunctionParameter %global_uint
%entry = OpLabel
%cell = OpVariable %private_uint Function
%cells = OpVariable %private_uint4 Function
%all_ids = OpLoad %ulong3 %ids
%id = OpCompositeExtract %ulong %all_ids 0
%a_at = OpInBoundsPtrAccessChain %global_uint %first %id
%b_at = OpInBoundsPtrAccessChain %global_uint %second %id
%a = OpLoad %uint %a_at
%b = OpLoad %uint %b_at
{}
%r_at = OpInBoundsPtrAccessChain %global_uint %result %id
OpStore %r_at %r
OpReturn
OpFunctionEnd
"""


def assemble(kernels, version="1.0", constants="", preamble=""):
    """A module of kernels (result, first, second), each of which makes a uint %r of %a and %b.

    Semicolons separate a kernel's instructions. %c5 is the constant 5. The lines of `preamble`
    are capabilities, extensions and execution modes.
    """
    lines = [f"OpCapability {name}" for name in _CAPABILITIES]
    modes = [line for line in preamble.splitlines() if line.startswith("OpExecutionMode")]
    lines += [line for line in preamble.splitlines() if line not in modes]
    lines += ['%std = OpExtInstImport "OpenCL.std"', "OpMemoryModel Physical64 OpenCL"]
    lines += [f'OpEntryPoint Kernel %kernel_{name} "{name}" %ids' for name in kernels]
    lines += [*modes, "OpDecorate %ids BuiltIn GlobalInvocationId"]
    functions = []
    for name, body in kernels.items():
        text = _KERNEL.format(re.sub(r";\s*", "\n", body))
        own = "|".join(re.findall(r"%(\w+) =", text))
        for line in re.sub(rf"%({own})\b", rf"%\1_{name}", text).splitlines():
            (lines if line.startswith("OpDecorate") else functions).append(line)
    lines += [_TYPES, *(f"%c{n} = OpConstant %uint {n}" for n in _NUMBERS), constants, *functions]
    command = [tool("spirv-as"), "--target-env", f"spv{version}", "-", "-o", "-"]
    done = subprocess.run(command, input="\n".join(lines).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pack_module(project, module, **options):
    project.write("work.spv", module)
    return project.pack(
        'product = "acme"\ntargets = ["spirv"]\n[programs.work]\nsource = "work.spv"', **options
    )
