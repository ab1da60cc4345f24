"""The drivers' private folder is removed however the product ends."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from support.ctypes_product import run_product
from support.machine import ALL_DRIVERS, built, tool
from support.processes import wait_until
from support.traces import DUMP_SETTINGS, NamedKernel, private_folder

KERNEL = NamedKernel()
EVERY_DUMP = {
    name: value for variables in DUMP_SETTINGS.values() for name, value in variables.items()
}
SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL)


@pytest.fixture
def pack(shared_pack):
    return shared_pack("pocl3", ("local",), KERNEL.source)


@pytest.fixture
def container(mounts):
    """Shared memory is too small there, so the folder is on the disk."""
    mounts.tmpfs("/dev/shm", "size=64m")
    return mounts


def default_signals():
    for number in SIGNALS[:-1]:
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("driver", "ending"),
    [
        pytest.param(
            driver, ending, id=f"{driver}-{ending.name}", marks=[] if quick else pytest.mark.slow
        )
        for driver in ALL_DRIVERS
        for ending in SIGNALS
        for quick in [driver == "pocl3" or ending == signal.SIGKILL]
    ],
)
def test_a_signal_to_the_process_group_leaves_no_code(
    driver, ending, shared_pack, host, sandbox, container
):
    product = host(
        driver,
        env=EVERY_DUMP,
        wrapper=container.wrapper,
        start_new_session=True,
        preexec_fn=default_signals,
    )
    KERNEL.work(product.open(shared_pack(driver, ("local",), KERNEL.source)))
    places = (sandbox.root, container.inside("/dev/shm"))
    assert bool(KERNEL.traces(*places)) == driver.startswith("pocl")
    os.killpg(product.pid, ending)
    product.process.wait()
    wait_until(lambda: not KERNEL.traces(*places))


def test_a_kill_during_a_build_on_amds_runtime_leaves_no_text(
    shared_pack, host, sandbox, container
):
    """Its compiler keeps the text among the temporary files."""
    steps = "".join(f"x[{i}] = sin(x[{i + 1}]);" for i in range(500))
    slow_to_build = KERNEL.source + f"kernel void other(global float* x) {{ {steps} }}"
    product = host("rocm5:gfx1030", wrapper=container.wrapper)
    product.open(shared_pack(None, ("spirv",), slow_to_build)).start()
    product.send("load", devices=[0], pack=product.pack, requests=[("work", "")])

    def stopped_with_text_on_disk():
        os.kill(product.pid, signal.SIGSTOP)
        return KERNEL.traces(sandbox.tmp) or os.kill(product.pid, signal.SIGCONT)

    wait_until(stopped_with_text_on_disk)
    product.kill()
    wait_until(lambda: not list(sandbox.tmp.iterdir()))


def watchers_of(folder):
    def is_watcher(process):
        try:
            return os.fsencode(folder) in (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_watcher(process)]


def test_the_watcher_survives_the_stop_of_a_service(pack, host):
    product = host("pocl3").open(pack)
    folder = private_folder(product)
    assert watchers_of(folder) == []
    KERNEL.work(product)
    assert watchers_of(folder)
    for watcher in watchers_of(folder):
        os.kill(int(watcher.name), signal.SIGTERM)
    product.kill()
    wait_until(lambda: not folder.exists() and not watchers_of(folder))


def test_the_host_gets_no_child_and_no_signal(pack, sandbox, keys):
    script = """
import select, signal
libc = ctypes.CDLL(None)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
reading, writing = os.pipe()
os.set_inheritable(writing, True)

assert "is killed" not in Product(sys.argv[1]).open(*sys.argv[2:]).load()

assert not signal.sigpending()
assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == {signal.SIGCHLD}
assert libc.waitpid(-1, None, os.WNOHANG | 0x40000000) == -1  # no child of any kind
os.close(writing)
assert select.select([reading], [], [], 0)[0]  # nobody else has it open
"""
    run_product(sandbox, script, pack, keys, driver="pocl3")


def test_a_daemon_keeps_the_folder_until_it_is_killed(pack, sandbox, keys, container):
    script = """
import signal, time
Product(sys.argv[1]).open(*sys.argv[2:]).load()
(folder,) = Path(os.environ["TMPDIR"]).iterdir()
parent = os.getpid()
if os.fork():
    os.kill(parent, signal.SIGKILL)
os.closerange(3, 1024)
time.sleep(0.5)
print(bool(list(folder.rglob("program.bc"))), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    done = run_product(
        sandbox, script, pack, keys, container.wrapper, driver="pocl3", status=-signal.SIGKILL
    )
    assert done.stdout == "True\n"
    wait_until(lambda: not list(sandbox.tmp.iterdir()))


def test_a_containers_first_process_is_warned_and_the_next_start_sweeps(
    pack, host, sandbox, container
):
    as_first = [*container.wrapper, tool("unshare"), "--pid", "--fork", "--kill-child"]
    killed = host("pocl3", wrapper=as_first).open(pack)
    assert "stays until the next start" in killed.load().text
    killed.kill()
    assert KERNEL.traces(sandbox.tmp)
    wait_until(
        lambda: host(wrapper=container.wrapper).open(pack) and not KERNEL.traces(sandbox.tmp)
    )


@pytest.mark.parametrize("ending", ["exit", "kill"])
@pytest.mark.parametrize("made_again_by", ["clpack", "pocl"])
def test_a_folder_that_a_cleaner_removed(made_again_by, ending, pack, host):
    product = host("pocl3").open(pack)
    folder = private_folder(product)
    KERNEL.work(product)
    shutil.rmtree(folder)
    if made_again_by == "clpack":
        KERNEL.work(product)
    else:
        (folder / "pocl").mkdir(parents=True)
        own = NamedKernel()
        product.run_work(product.build_source(own.source), own.name)
    getattr(product, ending)()
    wait_until(lambda: not folder.exists())


def test_the_folder_outlasts_the_hosts_exit_handlers(sandbox):
    script = """
import ctypes, sys
libc = ctypes.CDLL(None)
libc.strdup.restype = ctypes.c_void_p
command = libc.strdup(b'ls -d "${POCL_CACHE_DIR%/*}"')
libc.__cxa_atexit(libc.system, ctypes.c_void_p(command), None)
ctypes.CDLL(sys.argv[1]).clpack_protect_driver_caches()
"""
    folder = sandbox.run(sys.executable, "-c", script, built("lib/libclpack.so")).stdout.strip()
    assert "clpack-drivers-" in folder
    assert not Path(folder).exists()


def test_a_sweep_follows_no_link_and_leaves_what_is_not_private(pack, host, sandbox):
    def abandoned(folder, mode=0o700):
        folder.mkdir()
        folder.chmod(mode)
        (folder / "lock").touch()
        return folder

    precious = abandoned(sandbox.home / "precious")
    (sandbox.tmp / "clpack-drivers-link").symlink_to(precious)
    dead = abandoned(sandbox.tmp / "clpack-drivers-dead")
    (dead / "pocl").symlink_to(precious)
    kept = [precious, abandoned(sandbox.tmp / "clpack-drivers-shared", 0o777)]
    if os.geteuid() == 0:
        kept.append(abandoned(sandbox.tmp / "clpack-drivers-foreign"))
        os.chown(kept[-1], 65534, 65534)
    host().open(pack)
    assert not dead.exists()
    assert all((folder / "lock").exists() for folder in kept)
