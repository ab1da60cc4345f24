"""The encrypted cache of fallback builds. No problem with it may fail a load or change a result."""

import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from support.ctypes_product import run_product
from support.host import WORK_INPUT, HostDied, refused
from support.machine import leave_out, tool
from support.processes import wait_until
from support.traces import NamedKernel, cache_entries, files_under

KERNEL = NamedKernel()
DRIVER = "intel2026"
SOURCE = KERNEL.source.replace("1.0f", "(float)(N + SEED + OFFSET)")
SETTINGS = """include = ["."]
variants = { N = [1, 2] }
constants = { SEED = { type = "int", default = 0 } }
"""


def make_pack(project, offset=0, settings="", **options):
    project.write("offset.h", f"#define OFFSET {offset}\n")
    return project.pack_source('#include "offset.h"\n' + SOURCE, SETTINGS + settings, **options)


@pytest.fixture(scope="module")
def pack(new_project):
    return make_pack(new_project())


@pytest.fixture
def root(sandbox):
    return sandbox.cache / "clpack/clpack-1"


def load(product, n=1, seed=0, offset=0):
    """Loads a variant, and checks what it computes."""
    program = product.load("work", f"-DN={n} -DSEED={seed}")
    assert (product.run_work(program, KERNEL.name) == WORK_INPUT * 2 + (n + seed + offset)).all()
    return program


def origins(product, **variant):
    return [load(product, **variant).origin for _ in range(2)]


def assert_nothing_readable(folder):
    assert KERNEL.traces(folder) == []
    for path in files_under(folder):
        assert not any(word in str(path.relative_to(folder)) for word in ("work", "acme"))
        assert not any(word in path.read_bytes() for word in (b"\x7fELF", b"BC\xc0\xde", b"acme"))


def test_the_next_process_loads_from_the_cache(pack, host, sandbox, root):
    first = host(DRIVER).open(pack)
    built = load(first)
    assert built.origin == "spirv"
    assert KERNEL.name.encode() in first.binary(built)  # so the search below can fail
    first.exit()
    assert load(host(DRIVER).open(pack)).origin == "cache"
    assert_nothing_readable(sandbox.cache)
    assert [path for path in (root, *root.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_another_user_has_other_names_and_keys(pack, host, sandbox, new_sandbox):
    other = new_sandbox()
    load(host(DRIVER).open(pack))
    theirs = host(DRIVER, sandbox=other).open(pack)
    load(theirs)
    (mine,), (their_entry,) = cache_entries(sandbox), cache_entries(other)
    assert mine.name != their_entry.name
    shutil.copy(mine, their_entry)
    assert load(theirs).origin == "spirv"


def test_a_product_can_move_the_cache_or_turn_it_off(pack, host, sandbox):
    product = host(DRIVER).open(pack, cache=False)
    assert origins(product) == ["spirv", "spirv"]
    elsewhere = sandbox.home / "café data"
    elsewhere.mkdir(mode=0o755)
    assert origins(product.open(pack, cache_folder=elsewhere)) == ["spirv", "cache"]
    assert files_under(elsewhere)
    assert list(sandbox.cache.iterdir()) == []


@pytest.mark.parametrize(("old", "new"), [("intel2025", "intel2026"), ("pocl6", "pocl7")])
def test_a_driver_upgrade_pays_for_the_fallback_once(old, new, pack, host):
    for driver in (old, new):
        first = host(driver).open(pack)
        assert load(first).origin == "spirv"
        first.exit()
        assert load(host(driver).open(pack)).origin == "cache"


def test_a_changed_header_flag_or_constant_misses_once(pack, project, host):
    product = host(DRIVER).open(pack)
    load(product)
    assert origins(product, seed=7) == ["spirv", "cache"]
    product.open(make_pack(project, offset=5, out="header.clpack"))
    assert origins(product, offset=5) == ["spirv", "cache"]
    product.open(make_pack(project, settings='implied = "-cl-denorms-are-zero"', out="flag.clpack"))
    assert origins(product) == ["spirv", "cache"]


def test_an_unchanged_program_keeps_its_entry_across_releases(pack, project, host):
    product = host(DRIVER).open(pack)
    load(product)
    make_pack(project)
    project.write("new.cl", "kernel void added(global int* x) { *x = 1; }")
    manifest = (project.folder / "clpack.toml").read_text()
    later = project.pack(f'release = 2\n{manifest}[programs.added]\nsource = "new.cl"\n')
    assert load(product.open(later)).origin == "cache"


def test_eight_processes_start_at_once(pack, host, sandbox, root):
    products = [host(DRIVER).open(pack) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda product: product.start(), products))
        list(pool.map(load, products))
        assert {program.origin for program in pool.map(load, products)} == {"cache"}
    assert len(cache_entries(sandbox)) == 1
    assert files_under(root / "crashes") == []
    assert_nothing_readable(sandbox.cache)


def killed_at(host, call, nth):
    """A product that is killed as it enters the nth such system call."""
    strace = [tool("strace"), "-o/dev/null", f"-einject={call}:signal=KILL:when={nth}"]
    return host(DRIVER, wrapper=[*strace, f"-etrace={call}"])


# Every step of a first store: the secret, the entry, the tally, and the names that they are given.
STEPS = [("pwrite64", n) for n in (1, 2, 3, 4)] + [("linkat", n) for n in (1, 2, 3)]


def test_a_writer_is_killed_at_each_step(pack, host, sandbox):
    survivor = host(DRIVER).open(pack)
    for call, nth in STEPS:
        shutil.rmtree(sandbox.cache / "clpack", ignore_errors=True)
        with pytest.raises(HostDied, match="status -9"):
            killed_at(host, call, nth).open(pack).load("work", "-DN=1")
        assert cache_entries(sandbox) == []
        assert origins(survivor) == ["spirv", "cache"]
        assert_nothing_readable(sandbox.cache)


def test_writers_are_killed_at_random_points(pack, host, sandbox):
    survivor = host(DRIVER).open(pack)
    requests = [("work", f"-DN=1 -DSEED={seed}") for seed in range(8)]
    chance = random.Random(5)
    for _ in range(4):
        writer = host(DRIVER).open(pack).start()
        for entry in cache_entries(sandbox)[::2]:
            entry.unlink()
        writer.send("load", devices=[0], pack=writer.pack, requests=requests, threads=2)
        time.sleep(chance.uniform(0.02, 0.4))
        writer.kill()
    for seed in range(8):
        assert "damaged" not in load(survivor, seed=seed).text
    assert_nothing_readable(sandbox.cache)


@pytest.mark.parametrize("free_blocks", [0, 1, 2])
def test_the_disk_is_full(free_blocks, pack, host, sandbox, mounts):
    mounts.tmpfs(sandbox.cache, "size=256k,mode=700")
    filler = mounts.inside(sandbox.cache) / "filler"
    filler.write_bytes(bytes((256 - 4 * free_blocks) << 10))
    product = host(DRIVER, wrapper=mounts.wrapper).open(pack)
    assert "No space left" in load(product).text
    with refused("IO", "No space left"):
        product.prepare([("work", "-DN=1")])
    filler.unlink()
    assert origins(product) == ["spirv", "cache"]
    assert_nothing_readable(filler.parent)


def test_a_limit_on_file_size_does_not_kill_the_product(pack, host):
    product = host(DRIVER, wrapper=[tool("prlimit"), "--fsize=1024"]).open(pack)
    assert "File too large" in load(product).text


def test_the_folder_is_read_only(pack, host, sandbox, mounts):
    mounts.restrict(sandbox.cache, "ro")
    product = host(DRIVER, wrapper=mounts.wrapper).open(pack)
    assert "Read-only file system" in load(product).text
    load(host(DRIVER).open(pack))
    assert cache_entries(sandbox)
    assert "Read-only file system" in load(product).text


def swap(first, second):
    one, other = first.read_bytes(), second.read_bytes()
    first.write_bytes(other)
    second.write_bytes(one)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def replaced_by(make):
    return lambda path: (path.unlink(), make(path))


DAMAGE = (
    flip_a_bit,
    lambda path: os.truncate(path, 0),
    lambda path: os.truncate(path, path.stat().st_size - 1),
    lambda path: os.truncate(path, 1 << 40),
    lambda path: path.chmod(0o666),
    replaced_by(os.mkdir),
    replaced_by(os.mkfifo),
    replaced_by(lambda path: path.symlink_to("/dev/zero")),
)


def test_damaged_or_swapped_entries_are_dropped_and_rebuilt(pack, host, sandbox, root):
    product = host(DRIVER).open(pack)

    def assert_rebuilt(variants=(1, 2)):
        for n in variants:
            program = load(product, n)
            assert program.origin == "spirv"
            assert "dropped" in program.text
            assert load(product, n).origin == "cache"

    load(product, 1)
    for damage in DAMAGE:
        damage(*cache_entries(sandbox))
        assert_rebuilt([1])
    load(product, 2)
    swap(*cache_entries(sandbox))
    assert_rebuilt()
    for path in files_under(root):
        path.write_bytes(os.urandom(path.stat().st_size))
    assert_rebuilt([1])
    assert_nothing_readable(sandbox.cache)


def test_an_entry_that_the_driver_refuses_is_rebuilt(pack, host, layer):
    product = host(DRIVER, layer=layer).open(pack)
    load(product)
    layer.refuse_binaries()
    program = load(product)
    assert (program.origins("failed"), program.origin) == (["cache"], "spirv")
    assert "dropped" in program.text
    layer.reset()
    assert load(product).origin == "cache"


def test_a_binary_that_crashes_the_driver_does_so_only_twice(pack, host, layer):
    layer.fail("clCreateProgramWithBinary", "crash")
    starts = []
    for _ in range(4):
        starts.append("crash")
        with suppress(HostDied):
            starts[-1] = load(host(DRIVER, layer=layer).open(pack)).origin
    assert starts == ["crash", "crash", "spirv", "spirv"]


def test_a_kill_during_a_cached_load_costs_one_rebuild(pack, host, layer, root):
    product = host(DRIVER).open(pack)
    load(product)
    layer.fail("clCreateProgramWithBinary", "hang")
    stuck = host(DRIVER, layer=layer).open(pack).start()
    stuck.send("load", devices=[0], pack=stuck.pack, requests=[("work", "-DN=1")])
    wait_until(lambda: files_under(root / "crashes"))
    assert load(product).origin == "cache"  # a load that is still running counts as no crash
    stuck.kill()
    assert origins(product) == ["spirv", "cache"]


def test_a_folder_that_others_control_is_not_used(pack, host, sandbox, root):
    product = host(DRIVER).open(pack)
    load(product)

    def assert_off(why):
        before = [path.stat().st_mtime_ns for path in files_under(sandbox.cache)]
        program = load(product)
        assert program.origin == "spirv"
        assert why in program.text
        assert [path.stat().st_mtime_ns for path in files_under(sandbox.cache)] == before

    for folder, why in ((root, "open to other users"), (root.parent, "lets other users")):
        folder.chmod(0o777)
        assert_off(why)
        folder.chmod(0o700)
        if os.geteuid() == 0:
            os.chown(folder, 65534, 65534)
            assert_off("belongs to another user")
            os.chown(folder, 0, 0)
    assert load(product).origin == "cache"
    root.symlink_to(root.rename(root.with_name("moved")))
    assert_off("is not a folder")


def test_the_cache_is_off_with_raised_privileges(pack, sandbox, keys):
    if os.geteuid() != 0:
        leave_out("only root can give a process other ids")
    # A program that starts set-group-ID is not shown the test's driver, so the id changes later.
    script = """
product = Product(sys.argv[1]).open(*sys.argv[2:])
os.setegid(65534)
print(product.load("-DN=1"))
"""
    done = run_product(sandbox, script, pack, keys, driver=DRIVER)
    assert "the cache is off: the process has raised privileges" in done.stdout
    assert list(sandbox.cache.iterdir()) == []
