"""No payload holds the vendor's names, and packing fails if one would."""

import json
import re
import subprocess

import pytest

from support.machine import ALL_DRIVERS, tool

GPU_TARGETS = ("amd:gfx1030", "intel:tgllp", "nvidia:sm_90", "ptx:sm_75")
ROUTES = [("local", driver) for driver in ALL_DRIVERS]
ROUTES += [(target, None) for target in ("spirv", *GPU_TARGETS)]
every_route = pytest.mark.parametrize(("target", "driver"), ROUTES)

PLACES = ("comment", "macro", "helper", "argument", "local", "struct", "field", "table", "tile")
CANARIES = {*PLACES, "define", "folder"}
CANARY_SOURCE = """
// canary_comment: the part that took a year
#define canary_macro(x) ((x) * canary_define)
struct canary_struct { float canary_field; int count; };
constant float canary_table[8] = {1.5f, 2.5f, 3.25f, 4.75f, 5.125f, 6.5f, 7.75f, 8.25f};

__attribute__((noinline)) float canary_helper(struct canary_struct* point) {
  return point->canary_field * canary_table[point->count & 7];
}

kernel void work(global float* canary_argument) {
  local float canary_tile[64];
  int canary_local = get_global_id(0);
  canary_tile[get_local_id(0)] = canary_argument[canary_local];
  barrier(CLK_LOCAL_MEM_FENCE);
  struct canary_struct point = {canary_tile[63 - get_local_id(0)], canary_local};
  canary_argument[canary_local] = canary_macro(canary_helper(&point));
}
"""


def disassemble(payload):
    """What LLVM's and Khronos's own tools read in any module that starts inside `payload`."""
    readers = {
        b"BC\xc0\xde": [tool("llvm-bcanalyzer-22"), "--dump"],  # it reads every version's stream
        b"\x03\x02\x23\x07": [tool("spirv-dis"), "--raw-id", "-"],
    }
    text = b""
    for magic, command in readers.items():
        for found in re.finditer(re.escape(magic), payload):
            module = payload[found.start() :]
            module += bytes(-len(module) % 4)
            # Each prints the module before it objects to whatever follows it.
            listing = subprocess.run(command, input=module, capture_output=True).stdout
            assert b"MODULE_BLOCK" in listing or magic != b"BC\xc0\xde"
            text += listing
    return text


def canaries_in(payload):
    found = re.findall(rb"canary_([a-z]*)", payload + disassemble(payload))
    # A string table has nothing between its names.
    return {name for name in CANARIES for word in found if word.startswith(name.encode())}


def in_folder(project, name):
    project.folder = project.folder / name
    project.folder.mkdir(parents=True)
    return project


def pack_canaries(project, target, driver, **options):
    settings = "defines = { canary_define = 3 }"
    return project.pack_source(CANARY_SOURCE, settings, [target], driver=driver, **options)


def clang(project, source, *arguments):
    path = project.write("work.cl", source)
    output = project.folder / "work.out"
    options = ("-cl-std=CL1.2", "-Dcanary_define=3", *arguments)
    project.sandbox.run(tool("clang-22"), path, *options, "-o", output)
    return output


def amd_object(project, source, *arguments):
    machine = ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib")
    return clang(project, source, *machine, "-O2", *arguments)


def pack_import(project, source, target, file, more="", **options):
    binary = f'binaries = [{{ target = "{target}", file = {json.dumps(str(file))} }}]'
    settings = f"defines = {{ canary_define = 3 }}\n{binary}\n{more}"
    return project.pack_source(source, settings, **options)


@every_route
def test_no_payload_has_a_canary_or_depends_on_its_folder(new_project, target, driver):
    payloads = []
    for folder in ("canary_folder", "somewhere/élse entirely"):
        project = in_folder(new_project(), folder)
        payloads.append(project.extract(pack_canaries(project, target, driver)))
    assert payloads[0]
    for name, payload in payloads[0].items():
        assert canaries_in(payload) == set(), name
        assert b"canary" not in payload.lower()
    assert payloads[0] == payloads[1]


# Clover's binaries keep no name but the kernel's, even from source.
@pytest.mark.parametrize("driver", [driver for driver in ALL_DRIVERS if driver != "clover"])
def test_the_search_finds_canaries_in_a_source_built_binary(host, driver):
    product = host(driver)
    binary = product.binary(product.build_source(CANARY_SOURCE, "-Dcanary_define=3"))
    assert canaries_in(binary) & {"helper", "argument"}


def test_the_search_can_find_every_canary(project):
    flags = ("--target=spir64", "-c", "-emit-llvm", "-gdwarf-5", "-gembed-source")
    bitcode = clang(in_folder(project, "canary_folder"), CANARY_SOURCE, *flags).read_bytes()
    assert canaries_in(bitcode) == CANARIES


def test_an_import_with_bitcode_is_refused_since_that_hides_names(project):
    source = "struct Gain { float x, y; };\nkernel void work(global struct Gain* p) { p->x = 1; }"
    module = project.write(
        "type.ll", "%struct.Gain = type { float }\n@g = external global %struct.Gain"
    )
    project.sandbox.run(tool("llvm-as-22"), module)
    bitcode = module.with_suffix(".bc").read_bytes()
    assert b"Gain" not in bitcode
    file = project.write("carrier.hsaco", amd_object(project, source).read_bytes() + bitcode)
    pack_import(project, source, "amd:gfx1030", file, status=1)
    assert "embedded LLVM bitcode, which cannot be searched" in project.last.stderr


# Every name here is also one that some driver or compiler uses.
EVERYDAY_SOURCE = """
// Generated by the compiler: the kernel entry point
#define local_size 64
#define version 2
#define simd_size(x) (x)
typedef struct { float flags; int precision; } param_t;
struct context { int entry; float value; };
constant float table[4] = {1.0f, 2.0f, 3.0f, 5.0f};

float mul(float left, float right) { return left * right; }
float get_float_pixel(global const float* image, int offset) { return image[offset]; }
float map_channels(param_t format, struct context state) { return format.flags + state.value; }

kernel void work(global float* buffer, global const float* printf_buffer, int width, int entry) {
  local float shared[local_size];
  int group_id = get_group_id(0), group_id_x = group_id, local_id_x = get_local_id(0);
  int global_offset_x = get_global_id(0), work_dim = get_work_dim(), num_groups_x = version;
  int printf_buffer_capacity = simd_size(width), wchar_size = work_dim, kd = entry;
  param_t arg_index = {table[kd & 3], num_groups_x};
  struct context call = {group_id_x, get_float_pixel(printf_buffer, global_offset_x)};
  shared[local_id_x] = map_channels(arg_index, call);
  barrier(CLK_LOCAL_MEM_FENCE);
  float result = mul(shared[local_size - 1 - local_id_x], pow(buffer[global_offset_x], 1.5f));
  switch (printf_buffer_capacity) { case 0: kd = 7; break; case 1: kd = 3; break;
                                    case 2: kd = 9; break; case 3: kd = 4; break; }
  buffer[global_offset_x] = result + wchar_size + kd;
}
"""


@pytest.mark.parametrize("target", ["spirv", *GPU_TARGETS])
def test_everyday_names_raise_no_alarm(project, target):
    project.pack_source(EVERYDAY_SOURCE, targets=[target])


def test_a_name_that_the_compiler_also_writes_raises_no_alarm(project):
    source = (
        "kernel void work(global int* x, int kernarg_segment_size) { *x = kernarg_segment_size; }"
    )
    [payload] = project.extract(project.pack_source(source, targets=["amd:gfx1030"])).values()
    assert b"kernarg_segment_size" in payload  # a key of the code object's metadata


@pytest.mark.parametrize("target", ["amd:gfx1030", "intel:tgllp"])
def test_kernel_names_and_literals_may_stay(project, target):
    source = """
    #define SHOW(x) printf(#x " is %f\\n", x)
    float saturation_curve(float x) { return x * x; }
    kernel void saturation_curve_pass(global float* values, float luminance_weight) {
      float brightness_level = saturation_curve(values[0]);
      printf("brightness_level=%f\\n", brightness_level);
      SHOW(luminance_weight);
    }"""
    [payload] = project.extract(project.pack_source(source, targets=[target])).values()
    for text in (b"saturation_curve_pass", b"brightness_level=", b"luminance_weight is"):
        assert text in payload


ORDINARY_SOURCE = """
constant float gain[4] = {1.5f, 2.5f, 3.25f, 4.75f};
__attribute__((noinline)) float lerp(float a, float b) { return a + 0.25f * (b - a); }
kernel void work(global float* input, int width) { input[0] = lerp(input[1], gain[width & 3]); }
"""


def test_an_ordinary_imported_binary_fails_by_name_and_payload(project):
    file = amd_object(project, ORDINARY_SOURCE)
    pack = pack_import(project, ORDINARY_SOURCE, "amd:gfx1030", file, status=1)
    for words in ("'work'", "amd:gfx1030", "the name 'lerp'", "the name 'gain'", "allow_names"):
        assert words in project.last.stderr
    assert not pack.exists()


def test_everyday_argument_names_are_found_where_a_binary_lists_them(project):
    source = project.write("work.cl", ORDINARY_SOURCE)
    options = ("-device", "tgllp", "-exclude_ir", "--format", "zebin", "-output_no_suffix")
    project.sandbox.run(tool("ocloc"), "compile", "-file", source, *options, "-output", "built")
    [file] = (p for p in project.sandbox.root.glob("built*") if p.read_bytes()[:4] == b"\x7fELF")
    pack_import(project, ORDINARY_SOURCE, "intel:tgllp", file, status=1)
    assert "the name 'input'" in project.last.stderr
    assert "the name 'width'" in project.last.stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-g"], "the path 'canary_folder/'"),
        (["-gdwarf-5", "-gembed-source"], "the comment 'the trade secret is a quarter'"),
        (["-g", "-gz", "-Wl,--compress-debug-sections=zlib"], "a compressed ELF section"),
    ],
)
def test_debug_information_fails(project, flags, words):
    source = "// the trade secret is a quarter\nkernel void work(global float* p) { *p /= 4; }\n"
    file = amd_object(in_folder(project, "canary_folder"), source, *flags)
    pack_import(project, source, "amd:gfx1030", file, status=1)
    assert words in project.last.stderr


def test_allow_names_accepts_one_target_and_inspect_shows_it(project):
    file = amd_object(project, ORDINARY_SOURCE)
    other = '[target."amd:gfx906"]\nallow_names = true'
    pack_import(project, ORDINARY_SOURCE, "amd:gfx1030", file, other, status=1)
    assert "the name 'lerp'" in project.last.stderr

    allowed = other.replace("gfx906", "gfx1030")
    pack = pack_import(project, ORDINARY_SOURCE, "amd:gfx1030", file, allowed)
    entries = project.inspect(pack)["programs"][0]["variants"][0]["entries"]
    assert {one["target"]: one["unaudited"] for one in entries} == {
        "spirv": False,
        "amd:gfx1030": True,
    }
    assert "unaudited" in project.sandbox.clpack("inspect", pack, *project.keys.to_open).stdout
