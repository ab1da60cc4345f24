"""On a real NVIDIA GPU. scripts/test-nvidia runs these; without such a GPU they fail."""

import json

import numpy as np
import pytest
from test_kernels import KERNELS, setting

from support import darktable
from support.arguments import Image, Local, Sampler
from support.gpus import CANARY, FIVE, SCALE, THREE, entries, pack_import, payload
from support.host import WORK_INPUT, refused
from support.traces import NamedKernel, files_under

pytestmark = pytest.mark.nvidia

# How to pack by each route. The driver's must not touch clang or LLVM.
ROUTES = {
    "driver": {"driver": "nvidia", "env": {"CLPACK_CLANG": "/nowhere", "CLPACK_LLVM": "/nowhere"}},
    "clang": {"driver": None},
}
each_route = pytest.mark.parametrize("route", ROUTES)


@pytest.fixture(scope="module")
def gpu(new_sandbox):
    """Targets for this GPU: its own cubin, a cubin that does not fit, and the fallback."""
    devices = json.loads(new_sandbox().clpack("devices", "--json", driver="nvidia").stdout)
    assert devices, "there is no NVIDIA GPU, or its OpenCL driver is not installed"
    own = devices[0]["architecture"]
    other = "sm_90" if own.startswith("sm_8") else "sm_80"
    return {"native": f"nvidia:{own}", "other": f"nvidia:{other}", "ptx": "ptx:sm_75"}


def build_each_way(project, host, gpu, route, source):
    """A host, the source build, and the program from each origin."""
    options = setting(source, "options")
    pack = project.pack_source(source, f'options = "{options}"', gpu.values(), **ROUTES[route])
    customer = host("nvidia").open(pack, cache=False)
    loaded = [customer.load("work", options, origins=[origin]) for origin in ("native", "ptx")]
    assert [program.origin for program in loaded] == ["native", "ptx"]
    return customer, customer.build_source(source, options), loaded


def assert_close(result, wanted, tolerance, origin):
    if wanted.dtype == np.float32:
        np.testing.assert_allclose(result, wanted, tolerance, tolerance, err_msg=origin)
    else:
        np.testing.assert_array_equal(result, wanted, origin)


def assert_same_outputs(built, *launch, tolerance=1e-6, **how):
    customer, reference, loaded = built
    expected = customer.run(reference, "work", *launch, **how)
    for program in loaded:
        for result, wanted in zip(
            customer.run(program, "work", *launch, **how), expected, strict=True
        ):
            if wanted is not None:
                assert_close(result, wanted, tolerance, program.origin)
    return expected


NOT_FROM_SOURCE = {"cl30_subgroup_extensions", "cl30_subgroups"}
NOT_IN_LIBCLC = {"cl20_address_queries", "cl20_atomics", "cl20_workgroup", "cl30_atomics"}
# Driver 580 loses a store through an array of private pointers. clang's route does not.
WRONG_FROM_SOURCE = {"pointers"}


def corpus():
    for name in sorted({path.stem for path in KERNELS.glob("*.cl")} - NOT_FROM_SOURCE):
        yield name, "driver"
        if name not in NOT_IN_LIBCLC | WRONG_FROM_SOURCE:
            yield name, "clang"


@pytest.mark.parametrize("name", sorted(NOT_FROM_SOURCE))
def test_the_kernels_left_out_do_not_build_from_source(host, name):
    source = (KERNELS / f"{name}.cl").read_text()
    with pytest.raises(RuntimeError, match="did not build"):
        host("nvidia").build_source(source, setting(source, "options"))


@pytest.mark.parametrize(("name", "route"), list(corpus()))
def test_kernel_matches_its_source_build(project, host, gpu, name, route):
    source = (KERNELS / f"{name}.cl").read_text()
    built = build_each_way(project, host, gpu, route, source)
    tolerance = float(setting(source, "tolerance") or 1e-6)
    (expected,) = assert_same_outputs(built, [WORK_INPUT], 256, 64, tolerance=tolerance)
    assert not np.array_equal(expected, WORK_INPUT)


@each_route
def test_work_items_in_a_range_that_takes_several_launches(project, host, gpu, route):
    source = """kernel void work(global ulong* data) {
      if (get_global_id(1) % 10000 != 4) return;
      data += get_global_id(1) / 10000 * 8;
      data[0] = get_global_id(1); data[1] = get_group_id(1); data[2] = get_num_groups(1);
      data[3] = get_global_size(1); data[4] = get_global_offset(1); data[5] = get_work_dim();
      data[6] = get_local_id(1); data[7] = get_local_size(1);
    }"""
    built = build_each_way(project, host, gpu, route, source)
    launch = ([np.zeros(15 * 8, np.uint64)], (1, 150000), (1, 2))
    (data,) = assert_same_outputs(built, *launch, global_offset=(0, 3))
    assert data[-8:].tolist() == [140004, 70000, 75000, 150000, 3, 2, 1, 2]


@each_route
def test_atomics_on_longs(project, host, gpu, route):
    source = """kernel void work(global long* data) {
      long x = (get_global_id(0) << 33) - (5L << 35);
      atom_add(data, x); atom_sub(data + 1, x); atom_inc(data + 2); atom_dec(data + 3);
      atom_min(data + 4, x); atom_max((global ulong*)data + 5, x); atom_and(data + 6, ~x);
      atom_or(data + 7, x); atom_xor(data + 8, x); atom_xchg(data + 9, 1L << 40);
      atom_cmpxchg(data + 10, 7, 1L << 41);
      local long sum;
      sum = 0; barrier(CLK_LOCAL_MEM_FENCE); atom_add(&sum, x); barrier(CLK_LOCAL_MEM_FENCE);
      atom_max(data + 11, sum);
    }"""
    built = build_each_way(project, host, gpu, route, source)
    assert_same_outputs(built, [np.full(12, 7, np.int64)], 100, 50)


@each_route
def test_arguments_of_each_kind(project, host, gpu, route):
    settings = np.array([(-3, 1, 2, 3, 1000)], np.dtype("b,f,f,f,q", align=True)).tobytes()
    arguments = [WORK_INPUT, settings, np.frombuffer(settings, np.uint8), Local(64 * 4)]
    arguments += [np.int32(1), np.int8(-7), np.uint64(5 << 40)]
    arguments += [np.float32([1, 2, 3, 4]).tobytes(), bytes([8, 200])]
    source = (KERNELS / "with_arguments/by_value.cl").read_text()
    built = build_each_way(project, host, gpu, route, source)
    assert assert_same_outputs(built, arguments, 256, 64)[0].min() > 1000


def test_samplers_and_printf(project, host, gpu):
    source = """constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void work(read_only image2d_t in, sampler_t linear, write_only image2d_t out) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      float4 between = read_imagef(in, linear, convert_float2(at));
      write_imagef(out, at, between + read_imagef(in, nearest, at + 1));
      if (at.x == 3 && at.y == 2) printf("%s %d\\n", "pixel", at.x);
    }"""
    pixels = np.random.default_rng(2).random((8, 8, 4), np.float32)
    sampler = Sampler(addressing="clamp_to_edge", filter="linear")
    built = build_each_way(project, host, gpu, "driver", source)
    arguments = [Image(pixels), sampler, Image(np.zeros_like(pixels))]
    assert assert_same_outputs(built, arguments, (8, 8), (4, 4))[2].all()
    built[0].exit()
    assert built[0].output().count("pixel 3\n") == 3


@each_route
def test_native_then_ptx_then_cache_leave_nothing_on_disk(project, sandbox, host, gpu, route):
    kernel = NamedKernel()

    def start(targets, origin):
        pack = project.pack_source(kernel.source, "", targets, **ROUTES[route])
        customer = host("nvidia").open(pack)
        program = customer.load()
        assert program.origin == origin, program.text
        result = customer.run_work(program, kernel.name)
        assert kernel.traces(sandbox.root, "/dev/shm") == []
        customer.exit()
        return result

    results = [start(gpu.values(), "native")]
    results += [start([gpu["other"], gpu["ptx"]], origin) for origin in ("ptx", "cache")]
    plain = host("nvidia")
    expected = plain.run_work(plain.build_source(kernel.source), kernel.name)
    np.testing.assert_array_equal(results, [expected] * 3)
    assert kernel.traces(sandbox.home / ".nv"), "the search cannot find a source build either"


def test_the_drivers_cache_stays_where_it_is(project, sandbox, host, gpu):
    """So it does not matter that OpenCL started first. This needs driver 580 or later."""
    kernel = NamedKernel()
    pack = project.pack_source(kernel.source, "", [gpu["ptx"]], **ROUTES["driver"])
    assert host("nvidia").open(pack).getenv("CUDA_CACHE_PATH") is None
    assert host("nvidia").start().open(pack).load().origin == "ptx"
    assert files_under(sandbox.home / ".nv") and kernel.traces(sandbox.root) == []


@pytest.mark.parametrize("origin", ["native", "ptx"])
def test_darktable(project, sandbox, host, gpu, origin):
    targets = [gpu["other"], gpu["ptx"], *([gpu["native"]] if origin == "native" else [])]
    pack = project.pack(darktable.manifest(targets), **ROUTES["driver"])
    names = darktable.programs()
    expected = darktable.source_results(host("nvidia", sandbox=project.sandbox))
    host("nvidia").start().exit()
    drivers_own = files_under(sandbox.home / ".nv")
    for start in (origin, "cache" if origin == "ptx" else origin):
        customer = host("nvidia").open(pack)
        loaded = dict(zip(names, customer.load_batch(names), strict=True))
        assert {program.origin for program in loaded.values()} == {start}
        kernels = [customer.create_kernels(program) for program in loaded.values()]
        assert sum(map(len, kernels)) == darktable.KERNEL_COUNT
        darktable.assert_images_match(customer, loaded, expected)
        customer.exit()
    assert files_under(sandbox.home / ".nv") == drivers_own


@each_route
def test_constants_take_any_value(project, host, gpu, route):
    source = """kernel void work(global float* data) {
      for (int i = 0; i < (SEED & 7); ++i) data[get_global_id(0)] += SMALL;
      data[get_global_id(0)] += SEED + GAIN + (float)(FINE * 2) + (BIG >> 40) + (ON ? 1 : 0);
    }"""
    constants = """[programs.work.constants]
    SEED = { type = "int", default = 0, prebuild = [42] }
    SMALL = { type = "char", default = -2 }
    GAIN = { type = "float", default = 0.5 }
    FINE = { type = "double", default = 0.25 }
    BIG = { type = "ulong", default = 0 }
    ON = { type = "bool", default = false }"""
    defaults = "-DSMALL=-2 -DGAIN=0.5f -DFINE=0.25 -DBIG=0UL -DON=0"
    customer = host("nvidia").open(
        project.pack_source(source, constants, gpu.values(), **ROUTES[route])
    )
    for options, origin in [
        ("-DSEED=42", "native"),
        ("-DSEED=7", "ptx"),
        ("-DSEED=-1", "ptx"),
        ("-DSEED=42", "native"),
        ("-DSEED=7", "cache"),
        ("-DSEED=3 -DSMALL=-100 -DGAIN=-1.5f -DFINE=8.125 -DBIG=0xF00000000000000UL -DON=1", "ptx"),
    ]:
        program = customer.load("work", options)
        expected = customer.run_work(customer.build_source(source, f"{defaults} {options}"))
        assert program.origin == origin, options
        np.testing.assert_allclose(customer.run_work(program), expected, 1e-6, err_msg=options)
    with refused("OPTIONS_MISMATCH", "SMALL"):
        customer.load("work", "-DSMALL=1000")


@each_route
def test_the_manifest_can_pin_the_extension_macros(project, gpu, route):
    source = """#if defined(cl_khr_int64_base_atomics) && !defined(cl_khr_fp64)
    kernel void pinned(void) {}
    #endif"""
    settings = 'extensions = ["cl_khr_int64_base_atomics"]'
    pack = project.pack_source(source, settings, [gpu["ptx"]], **ROUTES[route])
    assert entries(project, pack)[0]["kernels"] == ["pinned"]


def test_a_misused_constant_points_to_variants(project, gpu):
    source = "kernel void work(global float* data) { local float few[N]; data[0] = few[0]; }"
    constants = 'constants = { N = { type = "int", default = 4 } }'
    project.pack_source(source, constants, [gpu["ptx"]], status=1, **ROUTES["driver"])
    assert "variants" in project.last.stderr


def test_edited_ptx_shows_in_the_result(project, host, gpu):
    edited = payload(project, SCALE, gpu["ptx"], **ROUTES["driver"]).replace(THREE, FIVE)
    customer = host("nvidia").open(pack_import(project, SCALE, gpu["ptx"], edited, driver="nvidia"))
    np.testing.assert_array_equal(customer.run_work(customer.load()), WORK_INPUT * np.float32(5))


def test_the_drivers_ptx_loses_its_names(project, host, gpu):
    targets = ["local", *gpu.values()]
    pack = project.pack_source(CANARY, "argument_info = true", targets, **ROUTES["driver"])
    found = entries(project, pack)
    assert len(found) == 4 and not any(b"canary" in entry["payload"] for entry in found)
    customer = host("nvidia").open(pack)
    reference = customer.build_source(CANARY)
    assert b"canary_helper" in customer.binary(reference)
    program = customer.load()
    assert program.kernels["work"][0][0] == "canary_data"
    np.testing.assert_array_equal(customer.run_work(program), customer.run_work(reference))


def test_local_gives_a_cubin(project, host):
    pack = project.pack_source(SCALE, "", ["local"], **ROUTES["driver"])
    assert [entry["form"] for entry in entries(project, pack)] == ["cubin"]
    customer = host("nvidia").open(pack)
    program = customer.load()
    assert program.origin == "native"
    np.testing.assert_array_equal(customer.run_work(program), WORK_INPUT * np.float32(3))
