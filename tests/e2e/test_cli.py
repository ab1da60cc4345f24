"""The commands as a user meets them: usage, help, output, and what they refuse to overwrite."""

import json
import os
import pty
import re
import stat
import subprocess

import pytest

from support.layer import CL_BUILD_PROGRAM_FAILURE
from support.machine import ROOT, built, tool
from support.packing import HEAD, WORK, entries_by_variant, kernel_storing

AWKWARD_NAME = '../a "b"\\ é'


@pytest.fixture(scope="module")
def vendor(new_project):
    project = new_project()
    project.write("work.cl", kernel_storing("sizeof(T)"))
    manifest = (
        f'targets = ["spirv", "ptx:sm_75"]\n{HEAD}[programs.{json.dumps(AWKWARD_NAME)}]\n'
        'source = "work.cl"\nvariants = { T = ["int *", "int\\t*"] }\n'
    )
    project.file = project.pack(manifest)
    return project


@pytest.fixture(scope="module")
def commands(vendor):
    listing = vendor.sandbox.clpack("--help").stdout.partition("Subcommands:")[2].split("\n\n")[0]
    return re.findall(r"^  (\w+) ", listing, re.M)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("", "a command is required"),
        ("pakc", "did you mean 'pack'?"),
        ("verify a.clpack", "--trust is required"),
        ("verify a.clpack --turst k", "unexpected argument '--turst'"),
        ("verify a.clpack b.clpack --trust k", "unexpected argument 'b.clpack'"),
        ("pack --to k -o a", "either --sign or --sign-command"),
        ("pack --sign k --sign-command c --to k -o a", "either --sign or --sign-command"),
        ("pack --sign k --to k -o a --target gpu", "'gpu' is no target"),
        ("pack --sign k --to k -o a -j 0", "1 or more"),
        ("pack --sign k --to k -o a --timeout -5", "1 or more"),
        ("inspect a --trust k --devices d", "--devices needs --key"),
    ],
)
def test_wrong_usage_exits_with_2(clpack, arguments, phrase):
    done = clpack(*arguments.split(), status=2)
    assert phrase in done.stderr
    assert done.stdout == ""


def test_help_manual_completion_and_docs_know_every_option(sandbox, commands):
    assert {"init", "pack", "merge", "extract"} <= set(commands)
    sandbox.clpack("manual", "share")
    share = sandbox.root / "share"
    page = (share / "clpack.1").read_text().replace("\\-", "-")
    docs = (ROOT / "docs/command-line.md").read_text()
    for command in commands:
        text = sandbox.clpack(command, "--help").stdout
        assert f"Examples:\n  clpack {command}" in text
        options = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.M))
        script = f". share/clpack.bash; COMP_WORDS=(clpack {command} --); COMP_CWORD=2; _clpack"
        offered = sandbox.run(tool("bash"), "-c", script + '; echo "${COMPREPLY[@]}"').stdout
        assert set(offered.split()) == options
        for word in {command} | options - {"--help"}:
            assert word in page and word in docs and word in (share / "_clpack").read_text()


def test_a_repeated_option_does_not_swallow_the_pack(vendor, clpack):
    trust = ("--trust", vendor.keys.sign_pub)
    assert "acme, release 1" in clpack("verify", *trust, *trust, vendor.file).stdout


def test_inspect_without_the_key_shows_the_header_alone(vendor, clpack):
    arguments = ("inspect", vendor.file, "--trust", vendor.keys.sign_pub)
    report = json.loads(clpack(*arguments, "--json").stdout)
    assert (report["product"], report["development"]) == ("acme", False)
    assert report["size"] == vendor.file.stat().st_size
    assert "programs" not in report
    assert "work" not in clpack(*arguments).stdout


def test_json_keeps_any_text(vendor):
    report = vendor.inspect(vendor.file)
    assert report["programs"][0]["name"] == AWKWARD_NAME
    assert len(entries_by_variant(report)) == 2
    assert all(
        "LLVM" in one["made_by"] for some in entries_by_variant(report).values() for one in some
    )


def test_a_development_pack_is_marked(project):
    project.write("work.cl", kernel_storing(1))
    pack = project.pack(WORK, "--development", "--quiet")
    assert project.last.stdout + project.last.stderr == ""
    assert project.inspect(pack)["development"]
    assert "do not ship" in project.sandbox.clpack("inspect", pack, *project.keys.to_open).stdout


def test_extract_writes_private_files_with_safe_distinct_names(vendor, sandbox):
    sandbox.clpack("extract", vendor.file, *vendor.keys.to_open, "-o", "deep/out")
    assert os.listdir(sandbox.root / "deep") == ["out"]
    files = list((sandbox.root / "deep/out").iterdir())
    assert sorted(file.suffix for file in files) == [".ptx", ".ptx", ".spv", ".spv"]
    for file in files:
        assert re.fullmatch(r"\w[\w.=+-]*", file.name, re.A)
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        if file.suffix == ".ptx":
            assert ".entry work" in file.read_text() and "\0" not in file.read_text()


def test_check_says_which_path_each_device_takes(vendor, sandbox, layer):
    arguments = ("check", vendor.file, *vendor.keys.to_open)
    report = json.loads(sandbox.clpack(*arguments, "--json", driver="pocl3+intel2026").stdout)
    origins = sorted([load["origin"] for load in one["loads"]] for one in report["devices"])
    assert origins == [["spirv", "spirv"], ["translated", "translated"]]
    assert not list(sandbox.cache.iterdir())

    layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE)
    nowhere = sandbox.clpack(*arguments, driver="pocl3", layer=layer, status=1)
    assert "the driver takes no SPIR-V" in nowhere.stdout
    assert "no device here loads 2 of 2 variants" in nowhere.stderr
    assert "no OpenCL device" in sandbox.clpack(*arguments, status=1).stderr


def test_inspect_says_what_other_machines_would_load(vendor, sandbox):
    devices = [
        json.loads(sandbox.clpack("devices", "--json", driver=driver).stdout)[0]
        for driver in ("pocl3", "pocl7")
    ]
    devices.append(devices[0] | {"address_bits": 32})
    listing = sandbox.root / "devices.json"
    listing.write_text("\ufeff" + json.dumps(devices, indent=1).replace("\n", "\r\n"))
    arguments = ("inspect", vendor.file, *vendor.keys.to_open, "--devices", listing)
    old, new, narrow = json.loads(sandbox.clpack(*arguments, "--json").stdout)["devices"]
    assert [load["origin"] for load in new["loads"]] == ["spirv", "spirv"]
    assert [load["origin"] for load in old["loads"]] == ["translated", "translated"]
    assert narrow["loads"][0]["origin"] == "none"
    assert "Add the target 'spirv32'" in narrow["loads"][0]["error"]
    assert "the driver takes no SPIR-V" in sandbox.clpack(*arguments).stdout

    listing.write_text('[{"name": 1}]')
    assert "devices.json is not the output of" in sandbox.clpack(*arguments, status=1).stderr


def test_no_input_or_key_is_overwritten(project):
    project.write("work.cl", kernel_storing(1))
    project.write("clpack.toml", WORK)
    project.write("old.pem", project.keys.product_pem.read_bytes())
    for name in ("work.cl", "clpack.toml", "old.pem"):
        before = (project.folder / name).read_bytes()
        assert project.pack(WORK, out=name, status=1).read_bytes() == before
        assert "overwritten" in project.last.stderr


def test_a_wrong_key_or_output_is_found_before_compiling(project):
    project.write("work.cl", "this does not compile")
    project.pack(WORK, out="missing/app.clpack", status=1)
    assert "missing/app.clpack" in project.last.stderr
    project.pack(WORK, "--to", project.keys.sign_pub, status=1)
    assert "sign.pub" in project.last.stderr


def test_progress_shows_only_on_a_terminal(project):
    project.pack_source(kernel_storing(1))
    assert project.last.stderr == ""
    ours, theirs = pty.openpty()
    command = [built("bin/clpack"), "pack", *project.keys.to_pack, "-o", "a.clpack", "--no-cache"]
    environment = project.sandbox.environment()
    subprocess.run(command, cwd=project.folder, env=environment, stderr=theirs, check=True)
    assert b"[0/1] program 'work', target spirv" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
