"""The Python package, installed with pip as a user would."""

import shutil
import sys

import pytest

from support.kernels import ADD
from support.loaders import renamed_loader
from support.machine import BUILD, ROOT, built, tool
from support.project import Keys

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")

USE = """
import acme_keys, clpack
pack = clpack.open("app.clpack", acme_keys.keys(), product="acme")
import numpy as np, pyopencl as cl, pyopencl.array
context = cl.Context(cl.get_platforms()[0].get_devices())
program = pack.load(context, "work", ["-D", "MYID=5"])
try:
    pack.load(context, "work", "-DMYID=6")
except clpack.Error as error:
    print(error.status, pack.programs)
pack.close()
queue = cl.CommandQueue(context)
data = cl.array.to_device(queue, np.zeros(2, np.float32))
program.work(queue, (2,), None, data.data)
print(isinstance(program, cl.Program), data.get(), "libOpenCL.so" in open("/proc/self/maps").read())
"""
PRINTED = "CLPACK_ERROR_OPTIONS_MISMATCH {'work': ['-DMYID=5']}\nTrue [5. 5.] "


def install(sandbox, *what):
    sandbox.run(*PIP, "install", "--no-index", "--target", "site", *what)
    return {"PYTHONPATH": sandbox.root / "site"}


@pytest.fixture
def product(sandbox, keys, shared_pack):
    shutil.copy(shared_pack(None, ("spirv",), ADD, "defines = { MYID = 5 }"), sandbox.root)
    sandbox.clpack("embed", *keys.to_open, "--function", "keys", "-o", "acme_keys.py")
    (sandbox.root / "use.py").write_text(USE)
    return sys.executable, "use.py"


def test_a_wheel_gives_typed_pyopencl_programs_with_embedded_keys(sandbox, product, keys):
    library = f"library={built('lib/libclpack.so')}"
    sandbox.run(*PIP, "wheel", "--no-index", "--config-settings", library, ROOT)
    env = install(sandbox, *sandbox.root.glob("clpack-*.whl"))
    assert sandbox.run(*product, driver="pocl7", env=env).stdout == PRINTED + "True\n"
    assert not (sandbox.cache / "pocl").exists()
    assert (
        keys.product_pem.read_text().splitlines()[1]
        not in (sandbox.root / "acme_keys.py").read_text()
    )

    (sandbox.root / "typed.py").write_text(
        "import acme_keys, clpack\nclpack.open(1, acme_keys.keys())\n"
    )
    done = sandbox.run(sys.executable, "-m", "mypy", "--strict", "typed.py", env=env, status=1)
    assert 'typed.py:2: error: Argument 1 to "open"' in done.stdout and "1 error" in done.stdout

    other = Keys.generate(sandbox, "other")
    sandbox.clpack("embed", *other.to_open, "--function", "keys", "-o", "acme_keys.py")
    done = sandbox.run(sys.executable, "-B", "use.py", env=env, status=1)
    assert "CLPACK_ERROR_UNTRUSTED_SIGNER" in done.stderr


DROPS_IN = """
import clpack, kernels
with kernels.open_pack(product="acme") as pack:
    clpack.drop_in(pack)
import numpy as np, pyopencl as cl, pyopencl.array
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
data = cl.array.to_device(queue, np.zeros(2, np.float32))
program = cl.Program(context, open("shipped/work.cl").read()).build("-DMYID=5")
program.work(queue, (2,), None, data.data)
print((data + 1).get())
"""


def test_the_package_turns_the_drop_in_on_for_an_embedded_pack(sandbox, product, keys):
    library = f"library={built('lib/libclpack.so')}"
    env = install(sandbox, "--config-settings", library, ROOT)
    (sandbox.root / "work.cl").write_text(ADD)
    sandbox.clpack("stub", "work.cl", "-o", "shipped")
    embed = ("embed", "--pack", "app.clpack", *keys.to_open, "--function", "open_pack")
    sandbox.clpack(*embed, "-o", "kernels.py")
    (sandbox.root / "app.clpack").unlink()
    (sandbox.root / "use.py").write_text(DROPS_IN)
    for _ in "first", "from PyOpenCL's cache":
        assert sandbox.run(*product, driver="pocl7", env=env).stdout == "[6. 6.]\n"


def test_pyopencl_may_bring_its_own_loader(sandbox, product):
    """As its wheels do: under another name, which only PyOpenCL's own module asks for."""
    import pyopencl

    copy = shutil.copytree(pyopencl.__path__[0], sandbox.root / "pyopencl")
    loader = renamed_loader(sandbox.root)
    (module,) = copy.glob("_cl.*.so")
    module.write_bytes(module.read_bytes().replace(b"libOpenCL.so.1\0", b"libOpenCL-1.so\0"))
    env = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": f"{built('lib')}:{loader.parent}"}
    assert sandbox.run(*product, driver="pocl7", env=env).stdout == PRINTED + "False\n"


INTERRUPTS = """
import acme_keys, clpack, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it
pack = clpack.open("app.clpack", acme_keys.keys(), cache=False)
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
references = context.reference_count
load_batch = clpack.c.clpack_load_batch

def interrupted(*arguments):
    load_batch(*arguments)
    signal.raise_signal(signal.SIGINT)

clpack.c.clpack_load_batch = interrupted
try:
    pack.load(context, "work", "-DMYID=5")
except KeyboardInterrupt:
    pass
print(context.reference_count - references)

# The other thread has the pack as an argument, and the library uses it after the `with` has ended.
started, left, programs = threading.Event(), threading.Event(), []

def delayed(*arguments):
    started.set(), left.wait()
    return load_batch(*arguments)

clpack.c.clpack_load_batch = delayed
thread = threading.Thread(target=lambda: programs.append(pack.load(context, "work", "-DMYID=5")))
is_open = lambda: any("app.clpack" in os.path.realpath(fd) for fd in os.scandir("/proc/self/fd"))
try:
    with pack:
        thread.start(), started.wait()
        signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print(is_open())
left.set(), thread.join()
print(programs[0].kernel_names, is_open())
"""
FROM_CHECKOUT = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": BUILD / "lib"}


def test_an_interrupt_leaks_nothing_and_closes_no_pack_under_another_thread(sandbox, product):
    (sandbox.root / "use.py").write_text(INTERRUPTS)
    done = sandbox.run(*product, driver="pocl7", env=FROM_CHECKOUT)
    assert done.stdout == "0\nTrue\nwork False\n"


@pytest.mark.slow
def test_pip_builds_the_package_from_a_git_url(sandbox, product):
    tool("git")
    env = install(sandbox, f"git+file://{ROOT}")
    assert sandbox.run(*product, driver="pocl7", env=env).stdout == PRINTED + "True\n"
