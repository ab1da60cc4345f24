"""Sources for the tests of GPU targets, and loads of them on the GPU makers' drivers."""

import json
import re

import pytest

from support import darktable
from support.corpus import CORPUS, KERNELS
from support.host import HostDied
from support.payloads import entries_with_payloads

# A name in each place where a compiler might keep one.
CANARY = """
// canary_comment
typedef struct { float canary_field; } canary_struct;
constant float canary_table[4] = {1, 2, 3, 4};

__attribute__((noinline)) float canary_helper(float canary_parameter, int i) {
  return canary_parameter * canary_table[i & 3];
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void work(global canary_struct* canary_data) {
  local float canary_local[64];
  int i = get_global_id(0), l = get_local_id(0);
  canary_local[l] = canary_helper(canary_data[i].canary_field, l);
  barrier(CLK_LOCAL_MEM_FENCE);
  canary_data[i].canary_field = canary_local[63 - l];
}

kernel void clear(global float* data) { data[get_global_id(0)] = 0; }
"""

TIMES_THREE = "kernel void work(global float* data) { data[get_global_id(0)] *= 3.0f; }"
THREE, FIVE = b"0f40400000", b"0f40A00000"  # as PTX spells these floats

# Test parameters: two of darktable's programs, and, in a slow test, all of them (None).
DARKTABLE_SELECTIONS = [
    ("hazeremoval", "soften"),
    pytest.param(None, marks=pytest.mark.slow, id="all"),
]

# The same for tests/kernels.
CORPUS_SELECTIONS = [
    ("cl30_atomics", "cl20_atomics", "goto_loops", "null_casts"),
    pytest.param(None, marks=pytest.mark.slow, id="all"),
]

# Each kind of argument, and all that gives a kernel a hidden argument or a launch constraint.
INTERFACES = """
typedef struct { float scale; int steps[3]; } settings;
constant float table[4] = {1, 2, 3, 5};

kernel void memory(global float* out, global const float* restrict in, local int* shared,
                   constant int* fixed, settings by_value, float3 vector, char small) {
  size_t i = get_global_id(0);
  shared[get_local_id(0)] = fixed[i] + small;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = in[i] * by_value.scale + vector.z + table[shared[by_value.steps[1]] & 3];
}

kernel void images(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, at) * get_image_width(in));
}

__attribute__((reqd_work_group_size(16, 4, 1), vec_type_hint(float4)))
kernel void tiles(global float* data) {
  local float tile[64];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_id(1)];
}

kernel void sizes(global ulong* data) {
  data[get_global_offset(0)] = get_num_groups(0) + get_local_size(1) + get_work_dim();
}

kernel void prints(global int* data) { printf("first %d\\n", data[0]); }
"""

MACROS = """
__IMAGE_SUPPORT__ __AMD__ __AMDGCN__ __AMDGCN_WAVEFRONT_SIZE __SPIR__ __CUDA_ARCH__ FP_FAST_FMAF
cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_depth_images
cl_khr_mipmap_image cl_khr_3d_image_writes cl_khr_int64_base_atomics cl_khr_image2d_from_buffer
cl_khr_gl_msaa_sharing cl_amd_media_ops cl_amd_device_attribute_query cl_intel_subgroups
__opencl_c_subgroups __opencl_c_generic_address_space
"""


def kernels_of(product, program):
    """Creates the kernels and names them, less the dummy that Intel's drivers before 22.53 add."""
    return sorted(set(product.create_kernels(program)) - {"Intel_Symbol_Table_Void_Program"})


def load_with_target(product, name="work", options=""):
    """The program, and the target that it came from. The driver must have refused nothing."""
    program = product.load(name, options, keep_build_log=True)
    assert program.origins("failed") == [], program.build_log
    (chosen,) = (one for one in program.candidates if one["outcome"] == "chosen")
    return program, chosen["target"]


def load_darktable(project, pack, product, origin):
    """Loads each program of a pack, and creates each of its kernels."""
    product.open(pack)
    counts = []
    for listed in project.inspect(pack)["programs"]:
        program, _ = load_with_target(product, listed["name"])
        assert program.origin == origin, listed["name"]
        assert kernels_of(product, program) == sorted(program.kernels), listed["name"]
        counts.append(len(program.kernels))
    assert counts
    if len(counts) == darktable.PROGRAM_COUNT:
        assert sum(counts) == darktable.KERNEL_COUNT


def load_corpus(project, start_product, target, names, **how):
    """Each of these test kernels that the driver builds from source must load from the target."""
    manifest = f'product = "corpus"\ntargets = ["{target}"]\n'
    product, buildable = start_product(), []
    for kernel in (CORPUS[name] for name in names or CORPUS):
        if target == "spirv32" and re.search("-cl-std=CL[23C]", kernel.options):
            continue  # the driver builds features of these that its 32-bit GPUs do not list
        # AMD's runtime has the features of OpenCL C 2.0, and refuses to build as 3.0.
        options = kernel.options.replace("CL3", "CL2") if "amd" in target else kernel.options
        try:
            product.build_source(kernel.source, options)
        except (RuntimeError, HostDied):
            assert names is None, f"the driver does not build {kernel.name}"
            product.kill()  # a compiler that has crashed may fail from then on
            product = start_product()
            continue
        buildable.append(kernel)
        path = KERNELS / f"{kernel.name}.cl"
        manifest += f"[programs.{kernel.name}]\nsource = {json.dumps(str(path))}\n"
        manifest += f"options = {json.dumps(kernel.options)}\n"
    assert len(buildable) >= len(names or CORPUS) // 2  # Intel's 22.43 fails on a third of them
    product.open(project.pack(manifest, **how))
    for kernel in buildable:
        program, chosen = load_with_target(product, kernel.name, kernel.options)
        assert chosen == target and "work" in kernels_of(product, program), kernel.name


def defined_macros(project, product, target, options):
    """Two sets: those of MACROS that the target defines, and those that the driver does.

    Each set also has the value of __OPENCL_VERSION__.
    """
    source = "#define JOIN(a, b) a##b\n#define KERNEL(a, b) kernel void JOIN(a, b)(void) {}\n"
    source += "KERNEL(has_version, __OPENCL_VERSION__)\n"
    source += "".join(
        f"#ifdef {name}\nkernel void has_{name}(void) {{}}\n#endif\n" for name in MACROS.split()
    )
    (entry,) = entries_with_payloads(
        project, project.pack_source(source, f'options = "{options}"', [target])
    )
    built = kernels_of(product, product.build_source(source, options))
    return [{name.removeprefix("has_") for name in names} for names in (entry["kernels"], built)]
