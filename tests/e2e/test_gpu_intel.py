"""Intel's targets on Intel's own GPU driver. The devices are simulated, so nothing is run."""

import json
import re

import pytest
import yaml

from support import darktable
from support.gpus import (
    CANARY,
    CORPUS_SELECTIONS,
    DARKTABLE_SELECTIONS,
    INTERFACES,
    TIMES_THREE,
    defined_macros,
    kernels_of,
    load_corpus,
    load_darktable,
    load_with_target,
)
from support.host import refused
from support.machine import DEV_HOME, missing, tool
from support.payloads import entries_with_payloads, pack_import, section_of

OLD_DRIVER_GPUS = "skl kbl cfl icllp tgllp rkl adls adlp dg1 dg2 pvc"


def advised_target(clpack, driver):
    return re.search(r"intel:[\d.]+", clpack("devices", driver=driver).stdout)[0]


def test_the_target_that_devices_advises_loads_there(project, clpack, host):
    targets = {gpu: advised_target(clpack, f"neo22:{gpu}") for gpu in OLD_DRIVER_GPUS.split()}
    assert len(set(targets.values())) == len(targets)
    pack = project.pack_source(CANARY, "", targets.values())
    for gpu, target in targets.items():
        product = host(f"neo22:{gpu}").open(pack)
        program, chosen = load_with_target(product)
        assert (program.origin, chosen) == ("native", target)
        assert kernels_of(product, program) == ["clear", "work"]


NARROW = f"""{INTERFACES}
typedef char addresses_have_32_bits[sizeof(size_t) == 4 && sizeof(global int*) == 4 ? 1 : -1];
constant float* constant inside = &table[2];
kernel void copies(global float* data, local float* tile) {{
  event_t done = async_work_group_copy(tile, data, 64, 0);
  wait_group_events(1, &done);
  data[0] = vload4(1, tile).y + *inside;
}}"""


@pytest.mark.parametrize("gpu", ["bxt", "glk", "ehl"])
def test_a_gpu_with_32_bit_addresses_never_gets_64_bit_code(project, clpack, host, gpu):
    assert "intel:" not in clpack("devices", driver=f"neo22:{gpu}").stdout
    product = host(f"neo22:{gpu}").open(project.pack_source(CANARY, "", ["spirv", f"intel:{gpu}"]))
    assert "spirv32" in project.last.stdout
    with refused("NO_CANDIDATE", "Add the target 'spirv32'") as caught:
        product.load()
    assert {one["reason"] for one in caught.value.report.candidates} == {
        "it needs 64-bit addresses"
    }


@pytest.mark.parametrize("target", ["spirv32", "local"])
def test_it_gets_code_for_32_bit_addresses(project, host, target):
    pack = project.pack_source(NARROW, "", [target], driver="neo22:bxt")
    product = host("neo22:bxt").open(pack)
    program, chosen = load_with_target(product)
    assert chosen.startswith(target)
    assert kernels_of(product, program) == kernels_of(product, product.build_source(NARROW))
    with refused("NO_CANDIDATE"):
        host("neo22:skl").open(pack).load()


@pytest.mark.parametrize("names", CORPUS_SELECTIONS)
def test_each_test_kernel_that_the_driver_builds_loads_from_spirv32(project, host, names):
    def start():
        product = host("neo22:bxt")
        product.protect()
        return product

    load_corpus(project, start, "spirv32", names and ("goto_loops", "pointers"))


# ocloc's name for a GPU, the simulator's, and PCI ids from the driver's source.
PCI_IDS = [
    ("aml", "kbl", "591c"),
    ("whl", "cfl", "3ea0 3ea4"),
    ("cml", "cfl", "9b41"),
    ("jsl", "ehl", "4e61"),
    ("tgllp", "tgllp", "9a49"),
    ("adl-s", "adls", "4692 a780"),
    ("adl-p", "adlp", "4626 a7a0"),
    ("dg2-g10", "dg2", "56a0 5692"),
    ("dg2-g11", "dg2", "5693 56a6 56b0 56c1 4f87"),
    ("dg2-g12", "dg2", "5696 56a3 56b3 4f85"),
]


@pytest.mark.parametrize(("name", "gpu", "pci_ids"), PCI_IDS)
def test_an_old_drivers_gpu_gets_the_ip_version_that_ocloc_gives_it(sandbox, name, gpu, pci_ids):
    expected = sandbox.run(tool("ocloc"), "ids", name).stdout.split()[-1]
    for pci_id in pci_ids.split():
        found = sandbox.clpack(
            "devices", "--json", driver=f"neo22:{gpu}", env={"ForceDeviceId": pci_id}
        )
        assert [device["architecture"] for device in json.loads(found.stdout)] == [expected]


@pytest.mark.parametrize("names", DARKTABLE_SELECTIONS)
def test_darktable_loads_as_native(project, host, names):
    gpus = {"skl": "skl", "tgllp": "tgllp", "adlp": "adl-p", "dg2": "dg2-g10"}
    pack = project.pack(darktable.manifest([f"intel:{name}" for name in gpus.values()], names))
    for gpu in gpus:
        load_darktable(project, pack, host(f"neo22:{gpu}"), "native")


@pytest.mark.parametrize("names", CORPUS_SELECTIONS)
def test_each_test_kernel_that_the_driver_builds_loads_as_native(project, host, names):
    load_corpus(project, lambda: host("neo22:skl"), "intel:skl", names)


def interfaces(folder, binary):
    """What the driver must give each kernel, and its launch constraints."""
    text = section_of(folder, binary, ".ze_info")
    launch_rules = ("required_work_group_size", "required_sub_group_size", "slm_size")
    kept = ("arg_type", "arg_index", "size", "addrmode", "addrspace", "access_type")
    return {
        kernel["name"]: (
            [{key: one.get(key) for key in kept} for one in kernel.get("payload_arguments", [])],
            kernel.get("per_thread_payload_arguments"),
            kernel.get("user_attributes"),
            [kernel["execution_env"].get(key) for key in (*launch_rules, "barrier_count")],
        )
        for kernel in yaml.safe_load(text)["kernels"]
    }


@pytest.mark.parametrize("options", ["", "-cl-std=CL3.0"])
def test_kernels_have_the_interface_of_their_source_build(project, host, tmp_path, options):
    pack = project.pack_source(INTERFACES, f'options = "{options}"', ["intel:dg2-g10"])
    (entry,) = entries_with_payloads(project, pack)
    product = host("neo22:dg2", env={"InjectInternalBuildOptions": "-cl-intel-allow-zebin"})
    built = product.binary(product.build_source(INTERFACES, options))
    assert interfaces(tmp_path, entry["payload"]) == interfaces(tmp_path, built)
    assert b"first %d" in section_of(tmp_path, entry["payload"], ".data.const.string")


@pytest.mark.parametrize(
    ("gpu", "name", "options"),
    [("skl", "skl", ""), ("dg2", "dg2-g10", ""), ("dg2", "dg2-g10", "-cl-std=CL3.0")],
)
def test_the_source_sees_the_macros_of_a_source_build(project, host, gpu, name, options):
    packed, built = defined_macros(project, host(f"neo22:{gpu}"), f"intel:{name}", options)
    assert packed == built
    assert ("cl_khr_fp64" in packed) == (gpu == "skl")


def test_a_gpu_without_doubles_is_left_out_and_named(project, host):
    source = "kernel void work(global double* data) { data[0] *= data[1]; }"
    pack = project.pack_source(source, "", ["intel:skl", "intel:dg2-g10"])
    assert re.search(r"intel:dg2-g10.*lacks cl_khr_fp64", project.last.stdout, re.DOTALL)
    assert [entry["target"] for entry in entries_with_payloads(project, pack)] == ["intel:skl"]


def test_a_failure_of_ocloc_gives_its_reason(project):
    source = "__attribute__((intel_reqd_sub_group_size(64))) " + TIMES_THREE
    project.pack_source(source, "", ["intel:tgllp"], status=1)
    assert "Unsupported required sub group size" in project.last.stderr


def test_a_missing_ocloc_says_what_to_install(project):
    project.pack_source(TIMES_THREE, "", ["intel:tgllp"], env={"PATH": "/nowhere"}, status=1)
    assert "intel-opencl-icd" in project.last.stderr


@pytest.mark.parametrize("name", ["bmg", "99.1.1", "-v"])
def test_a_gpu_that_ocloc_does_not_know_fails_the_pack(project, name):
    assert not project.pack_source(TIMES_THREE, "", [f"intel:{name}"], status=1).exists()
    assert f"knows no Intel GPU '{name}'" in project.last.stderr


def architectures(project, pack):
    return sorted(entry["architecture"] for entry in entries_with_payloads(project, pack))


def test_a_product_gives_a_binary_for_each_of_its_chips(project):
    pack = project.pack_source(TIMES_THREE, "", ["intel:dg2"])
    assert architectures(project, pack) == ["12.55.8", "12.56.5", "12.57.0"]


def test_the_bare_target_has_each_current_gpu_that_ocloc_knows(project):
    settings = '[target."intel:*"]\nimplied = "-DFACTOR=3"'
    pack = project.pack_source(TIMES_THREE.replace("3.0f", "FACTOR"), settings, ["intel"])
    expected = ["12.0.0", "12.2.0", "12.3.0", "12.4.0", "12.55.8", "12.56.5", "12.57.0"]
    assert architectures(project, pack) == expected


# ---- A current driver and ocloc, from Debian's unstable release ----


@pytest.fixture(scope="module")
def new_ocloc():
    path = DEV_HOME / "neo-sid/bin/ocloc"
    return path if path.exists() else missing("a current ocloc")


IMAGE = """kernel void work(read_only image2d_t image, global float4* data) {
  data[0] = read_imagef(image, (int2)(0, 0));
}"""
NEW_DRIVER_GPUS = (
    "tgllp adl-s adl-p adl-n dg2-g10 dg2-g11 dg2-g12 mtl-u mtl-h arl-h bmg-g21 bmg-g31 lnl-m ptl-h "
    "ptl-u wcl nvl-s nvl-u"
)


@pytest.mark.slow
def test_the_bare_target_serves_a_current_driver_with_fewer_binaries(project, host, new_ocloc):
    pack = project.pack_source(IMAGE, "", ["intel"], env={"CLPACK_OCLOC": new_ocloc})
    assert len(architectures(project, pack)) == 9
    for gpu in NEW_DRIVER_GPUS.split():
        product = host(f"neo-sid:{gpu}").open(pack)
        assert kernels_of(product, load_with_target(product)[0]) == ["work"], gpu
        product.exit()


@pytest.mark.slow
@pytest.mark.parametrize("gpu", ["tgllp", "dg2-g11"])
def test_a_current_driver_loads_an_old_oclocs_binary(project, host, gpu):
    product = host(f"neo-sid:{gpu}").open(project.pack_source(IMAGE, "", ["intel"]))
    assert kernels_of(product, load_with_target(product)[0]) == ["work"]


@pytest.mark.slow
@pytest.mark.parametrize("names", CORPUS_SELECTIONS[1:])
def test_each_test_kernel_loads_on_a_current_driver(project, host, new_ocloc, names):
    tools = {"CLPACK_OCLOC": new_ocloc}
    load_corpus(project, lambda: host("neo-sid:bmg"), "intel:bmg", names, env=tools)


@pytest.mark.slow
def test_a_bindless_binary_is_never_packed(project, new_ocloc):
    tools = {"CLPACK_OCLOC": new_ocloc}
    project.pack_source(IMAGE, "", ["intel:nvl-p"], env=tools, status=1)
    assert "use the target spirv" in project.last.stderr

    source = project.write("bindless.cl", IMAGE)
    project.sandbox.run(new_ocloc, "-file", source, "-device", "bmg", "-exclude_ir", "-o", "out")
    data = (project.sandbox.root / "out").read_bytes()
    pack_import(project, IMAGE, "intel:bmg", data, env=tools, status=1)
    assert "-stateful_address_mode bindful" in project.last.stderr
