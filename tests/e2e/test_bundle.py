"""`clpack bundle` gives a folder in which an unchanged application runs from stand-ins."""

import base64
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest

from support.adoption import SCALE
from support.loaders import OTHER_LOADERS, other_loader
from support.machine import ROOT, missing, tool
from support.project import Keys
from support.traces import NamedKernel, files_under

HOSTS = ROOT / "tests/hosts"
SYSTEM_LOADER = next(Path("/usr/lib").glob("*/libOpenCL.so.1")).resolve()
TRIPLED = "0 3 6 9\n"
TRACE_LIBRARIES = {"LD_DEBUG": "libs"}


def started_loaders(done):
    """The folders of the loaders in a process that ran with TRACE_LIBRARIES."""
    return set(map(Path, re.findall(r"calling init: (.*)/libOpenCL\.so", done.stderr)))


def pack_with_stand_in(project, source=SCALE, name="scale", header=""):
    """Gives the pack, which is called after the program, and the stand-in."""
    text = project.write(f"{name}.cl", source)
    manifest = f'{header}\nproduct = "{name}"\n[programs.{name}]\nsource = "{name}.cl"\n'
    pack = project.pack(manifest + 'options = "-DFACTOR=3"\n', out=f"{name}.clpack")
    project.sandbox.clpack("stub", text, "-o", project.folder / "stand-ins")
    return pack, project.folder / "stand-ins" / text.name


@pytest.fixture(scope="module")
def scale(new_project):
    return pack_with_stand_in(new_project())


@pytest.fixture(scope="module")
def c_host(new_sandbox):
    """Compiles tests/hosts/scale.c, with no part of clpack."""
    sandbox = new_sandbox()

    def compile_host(name, *flags):
        if not (sandbox.root / name).exists():
            sandbox.run(tool("gcc"), HOSTS / "scale.c", *flags, "-o", name)
        return sandbox.root / name

    return compile_host


class Shipped:
    """A bundle that was made with no compiler on PATH, and then moved to the customer's."""

    def __init__(self, sandbox, keys, c_host, *packs, flags=()):
        self.sandbox, self.c_host = sandbox, c_host
        self.made = sandbox.clpack(
            "bundle", *packs, *keys.to_open, *flags, "-o", "ship", env={"PATH": "/nowhere"}
        )
        self.folder = (sandbox.root / "ship").rename(sandbox.root / "Acme é 2")

    def run(self, *command, after=(), driver="pocl7", env=None, **options):
        search = ":".join(str(one) for one in (self.folder, *after))
        env = {"LD_LIBRARY_PATH": search} | (env or {})
        return self.sandbox.run(*command, driver=driver, env=env, **options)

    def scale(self, text, wrapper=(), **options):
        return self.run(*wrapper, self.c_host("links", "-lOpenCL"), text, **options).stdout


@pytest.fixture
def ship(sandbox, keys, c_host):
    return lambda *packs, **options: Shipped(sandbox, keys, c_host, *packs, **options)


def command_of(language, sandbox, c_host):
    if language == "c-links":
        return [c_host("links", "-lOpenCL")]
    if language.startswith("c-opens-"):
        return [c_host(language, f'-DLOADER="{language.removeprefix("c-opens-")}"')]
    if language == "python":
        return [sys.executable, "-B", HOSTS / "scale.py"]
    if language == "c#":
        sandbox.run(tool("mcs"), HOSTS / "Scale.cs", "-out:Scale.exe")
        return [tool("mono"), "Scale.exe"]
    jna = Path("/usr/share/java/jna.jar")
    if not jna.exists():
        missing("JNA")
    sandbox.run(tool("javac"), "-cp", jna, "-d", ".", HOSTS / "Scale.java")
    return [tool("java"), "-cp", f"{jna}:.", "Scale"]


@pytest.mark.parametrize(
    "language",
    [
        "c-links",
        "c-opens-libOpenCL.so.1",
        "c-opens-libOpenCL.so",
        "python",
        pytest.param("c#", marks=pytest.mark.slow),
        pytest.param("java", marks=pytest.mark.slow),
    ],
)
def test_an_unchanged_host_runs_from_a_stand_in(ship, sandbox, c_host, scale, language):
    pack, stand_in = scale
    command = *command_of(language, sandbox, c_host), stand_in
    done = ship(pack).run(*command)
    assert done.stdout == TRIPLED
    assert "libOpenCL" not in done.stderr  # the dynamic linker warns of missing symbol versions
    sandbox.run(*command, driver="pocl7", status=1)


@pytest.mark.parametrize(
    "driver", ["pocl3", "rusticl", "intel2026", pytest.param("nvidia", marks=pytest.mark.nvidia)]
)
def test_no_driver_keeps_the_code_of_a_bundle(ship, sandbox, project, driver):
    secret = NamedKernel()
    pack, stand_in = pack_with_stand_in(project, SCALE + secret.source)
    shipped = ship(pack)
    script = "import sys\nfrom support.plain_opencl import *\n"
    script += "show(build(open(sys.argv[1]).read(), options='-DFACTOR=3'))"
    command = sys.executable, "-B", "-c", script, stand_in
    done = shipped.run(*command, driver=driver, env={"PYTHONPATH": ROOT / "tests"})
    assert done.stdout == "[0.0, 3.0, 6.0, 9.0]\n"
    assert not secret.left_behind(sandbox) and not secret.traces(shipped.folder)


@pytest.mark.parametrize("loader", OTHER_LOADERS)
def test_it_passes_calls_to_the_next_loader_on_the_path(ship, sandbox, c_host, scale, loader):
    folder = other_loader(loader, sandbox.root / "loader")
    shipped = ship(scale[0])
    done = shipped.run(c_host("links", "-lOpenCL"), scale[1], after=[folder], env=TRACE_LIBRARIES)
    assert done.stdout == TRIPLED
    assert started_loaders(done) == {shipped.folder, folder}


@pytest.mark.slow
def test_debians_ufo_runs_from_stand_ins_with_each_loader(ship, sandbox, project, keys, mounts):
    """It reads its kernels from /usr/share/ufo. It runs on another driver than recorded it."""
    (sandbox.root / "in.raw").write_bytes(struct.pack("256f", *range(256)))
    pipeline = f"read path={sandbox.root}/in.raw raw-width=16 raw-height=16 raw-bitdepth=32"
    pipeline += " ! flip direction=horizontal ! transpose ! write filename=out.raw"
    command = tool("ufo-launch"), "-q", *pipeline.split()
    env = {"UFO_DEVICE_TYPE": "cpu"}
    vendor = project.sandbox
    record = "record", "-o", project.folder, "--", *command
    vendor.clpack(*record, driver="intel2026", env=env)
    from_source = (vendor.root / "out.raw").read_bytes()
    assert len(from_source) == 256 * 4
    manifest = (project.folder / "clpack.toml").read_text()
    shipped = ship(project.pack(manifest, "--target", "spirv"))
    vendor.clpack("stub", *Path("/usr/share/ufo").glob("*.cl"), "-o", shipped.folder / "kernels")
    mounts.cover("/usr/share/ufo", shipped.folder / "kernels")

    others = [other_loader(name, sandbox.root / name) for name in OTHER_LOADERS]
    for folder in (SYSTEM_LOADER.parent, *others):
        done = shipped.run(*mounts.wrapper, *command, after=[folder], env=env | TRACE_LIBRARIES)
        assert started_loaders(done) == {shipped.folder, folder}
        assert (sandbox.root / "out.raw").read_bytes() == from_source
        (sandbox.root / "out.raw").unlink()
    unprotected = sandbox.run(*mounts.wrapper, *command, driver="pocl7", env=env, status=None)
    assert "CL_BUILD_PROGRAM_FAILURE" in unprotected.stdout + unprotected.stderr


def test_it_protects_the_executable_beside_it(ship, sandbox, c_host, scale):
    shipped = ship(scale[0])
    app = shutil.copy(c_host("origin", "-lOpenCL", "-Wl,-rpath,$ORIGIN"), shipped.folder)
    assert sandbox.run(app, scale[1], driver="pocl7", cwd="/").stdout == TRIPLED


def test_packs_are_found_after_the_working_folder_changes(ship, sandbox, scale):
    shipped = ship(scale[0])
    script = "import ctypes, os, sys\nctypes.CDLL('libOpenCL.so.1')\nos.chdir('/')\n"
    script += "from support.plain_opencl import *\n"
    script += "show(build(open(sys.argv[1]).read(), options='-DFACTOR=3'))"
    env = {"LD_LIBRARY_PATH": shipped.folder.name, "PYTHONPATH": ROOT / "tests"}
    done = shipped.run(sys.executable, "-B", "-c", script, scale[1], env=env)
    assert done.stdout == "[0.0, 3.0, 6.0, 9.0]\n"


def test_it_exports_what_the_loader_does(ship, sandbox, scale):
    def exports(library):
        listed = sandbox.run(tool("nm"), "-D", "--defined-only", library).stdout
        return set(re.findall(r" [^A] (\S+)", listed))

    own, loaders = exports(ship(scale[0]).folder / "libOpenCL.so.1"), exports(SYSTEM_LOADER)
    assert len(loaders) > 120 and loaders <= own
    assert own - loaders <= {
        "clGetKernelSuggestedLocalWorkSize@@OPENCL_3.1",
        "clpack_bundle_version@@OPENCL_1.0",
    }


def hide_system_loader(mounts):
    mounts.cover(SYSTEM_LOADER, "/dev/null")


def test_with_no_opencl_there_are_no_platforms(ship, scale, mounts):
    shipped = ship(scale[0])
    hide_system_loader(mounts)
    mounts.cover("/etc/ld.so.cache", "/dev/null")  # it may list a toolkit's loader too
    assert shipped.scale(scale[1], mounts.wrapper, status=3) == "0 platforms, error -1001\n"


def test_a_loader_that_only_ldconfig_knows_is_found(ship, sandbox, scale, mounts):
    shipped = ship(scale[0])
    toolkit = sandbox.root / "toolkit"
    toolkit.mkdir()
    shutil.copy(SYSTEM_LOADER, toolkit / "libOpenCL.so.1")
    mounts.tmpfs("/var/cache/ldconfig")
    sandbox.run(*mounts.wrapper, "/sbin/ldconfig", "-X", "-C", sandbox.root / "listed", toolkit)
    hide_system_loader(mounts)
    mounts.cover("/etc/ld.so.cache", sandbox.root / "listed")
    assert shipped.scale(scale[1], mounts.wrapper) == TRIPLED


def test_another_bundle_is_not_taken_for_the_loader(ship, sandbox, scale):
    shipped = ship(scale[0])
    other = shutil.copytree(shipped.folder, sandbox.root / "other")
    assert shipped.scale(scale[1], after=[other]) == TRIPLED


def test_the_library_holds_no_key_in_the_clear(ship, keys, scale):
    library = (ship(scale[0]).folder / "libOpenCL.so.1").read_bytes()
    for file in (keys.product_pem, keys.sign_pub):
        text = file.read_text().splitlines()[1]
        assert base64.b64decode(text)[-16:] not in library and text.encode() not in library


def test_a_pack_that_does_not_open_fails_only_its_own_stand_ins(ship, project, keys, scale):
    project.keys = Keys.generate(project.sandbox, "pro")
    project.keys.to_pack = "--sign", keys.sign_pem, "--to", project.keys.product_pub
    pro, pro_stand_in = pack_with_stand_in(project, SCALE.replace("*=", "+="), "pro")
    shipped = ship(pro, scale[0])
    assert f"warning: no --key opens {pro}" in shipped.made.stderr
    assert shipped.scale(scale[1]) == TRIPLED
    assert shipped.scale(project.folder / "pro.cl") == "3 4 5 6\n"  # the driver builds this text
    assert "pro.clpack" in shipped.scale(pro_stand_in, status=1)


def test_a_later_release_may_replace_a_pack_but_not_an_earlier_one(ship, project):
    pack, stand_in = pack_with_stand_in(project, header="release = 5")
    shipped = ship(pack)
    shutil.copy(pack_with_stand_in(project, header="release = 6")[0], shipped.folder)
    assert shipped.scale(stand_in) == TRIPLED
    shutil.copy(pack_with_stand_in(project, header="release = 4")[0], shipped.folder)
    assert "release 4" in shipped.scale(stand_in, status=1)


def test_driver_caches_can_be_allowed(ship, sandbox, scale):
    assert ship(scale[0], flags=["--allow-driver-caches"]).scale(scale[1]) == TRIPLED
    assert files_under(sandbox.cache / "pocl")


def test_it_replaces_its_own_files_and_no_others(clpack, sandbox, keys, scale):
    folder = sandbox.root / "ship"
    clpack("bundle", scale[0], *keys.to_open, "-o", folder)
    clpack("bundle", folder / "scale.clpack", *keys.to_open, "-o", folder)
    assert (folder / "scale.clpack").read_bytes() == scale[0].read_bytes()

    (folder / "scale.clpack").unlink()
    shutil.copy(SYSTEM_LOADER, folder / "libOpenCL.so.1")
    refused = clpack("bundle", scale[0], *keys.to_open, "-o", folder, status=1)
    assert "is not clpack's" in refused.stderr
    assert (folder / "libOpenCL.so.1").read_bytes() == SYSTEM_LOADER.read_bytes()
    assert not (folder / "scale.clpack").exists()


def test_what_could_not_work_is_refused(clpack, sandbox, keys, scale):
    def refusal(*arguments):
        done = clpack("bundle", *arguments, "-o", "ship", status=1)
        assert not (sandbox.root / "ship").exists()
        return done.stderr

    pack, other = scale[0], Keys.generate(sandbox, "other")
    assert "no --key opens" in refusal(pack, "--trust", keys.sign_pub, "--key", other.product_pem)
    assert str(pack) in refusal(pack, "--trust", other.sign_pub, "--key", keys.product_pem)
    assert "two of the packs" in refusal(pack, pack, *keys.to_open)
    damaged = sandbox.root / "damaged.clpack"
    damaged.write_bytes(pack.read_bytes()[:-1] + bytes([pack.read_bytes()[-1] ^ 1]))
    assert "damaged.clpack" in refusal(damaged, *keys.to_open)

    assert "has no clpack-bundle" in refusal(pack, *keys.to_open, "--sdk", sandbox.home)
    (sandbox.root / "old/libexec/clpack").mkdir(parents=True)
    (sandbox.root / "old/libexec/clpack/clpack-bundle.dll").write_bytes(b"MZ" * 50_000)
    assert "this packer's version" in refusal(pack, *keys.to_open, "--sdk", "old")


def test_an_installed_clpack_finds_the_library(prefix, sandbox, keys, c_host, scale):
    sandbox.run(prefix / "bin/clpack", "bundle", scale[0], *keys.to_open, "-o", "ship")
    command = c_host("links", "-lOpenCL"), scale[1]
    assert sandbox.run(*command, driver="pocl7", env={"LD_LIBRARY_PATH": "ship"}).stdout == TRIPLED
