"""The SDK does little to its host, and nothing that grows or lasts without bound."""

import fcntl
import os
import struct

import pytest

from support.ctypes_product import run_product
from support.kernels import ADD, assert_adds
from support.machine import tool
from support.traces import NamedKernel, private_folder

KERNEL = NamedKernel()
WITH_CONSTANT = 'constants = { MYID = { type = "int", default = 1 } }'


@pytest.fixture
def pack(shared_pack):
    return shared_pack(None, ("spirv",), KERNEL.source)


@pytest.fixture
def pack_with_constant(shared_pack):
    return shared_pack(None, ("spirv",), ADD, WITH_CONSTANT)


def test_a_load_leaves_no_thread(pack, host):
    product = host("pocl3").open(pack).start()
    own = NamedKernel()
    product.run_work(product.build_source(own.source), own.name)
    drivers_threads = set(os.listdir(f"/proc/{product.pid}/task"))
    assert [KERNEL.work(product), KERNEL.work(product)] == ["translated", "cache"]
    assert set(os.listdir(f"/proc/{product.pid}/task")) == drivers_threads


def test_a_held_lock_is_waited_for_only_once(pack_with_constant, host, sandbox):
    host("intel2026").open(pack_with_constant).load()
    trace = sandbox.root / "trace"
    strace = [tool("strace"), f"-o{trace}", "-etrace=flock,clock_nanosleep", "-y"]
    product = host("intel2026", wrapper=strace).open(pack_with_constant)

    def waits():
        return trace.read_text().count("clock_nanosleep")

    with open(sandbox.cache / "clpack/clpack-1/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "locked" in product.load("work", "-DMYID=2").text
        first = waits()
        assert "locked" in product.load("work", "-DMYID=3").text
        assert product.load().origin == "cache"
        assert 0 < first == waits()
    assert "was stored" in product.load("work", "-DMYID=3").text


def test_load_kernel_keeps_few_programs(pack_with_constant, host, layer):
    product = host("intel2026", layer=layer).open(pack_with_constant)
    first = product.load_kernel("work", "work", "-DMYID=0")
    for value in range(1, 14):
        product.release(product.load_kernel("work", "work", f"-DMYID={value}"))
        product.start()
    assert layer.live_programs() == 8
    product.release(first)


def test_but_it_keeps_those_with_a_program_scope_variable(shared_pack, host):
    source = """global float total;
    kernel void work(global float* x) { if (get_global_id(0) == 0) x[0] = total += MYID; }"""
    options = "-cl-std=CL2.0"
    pack = shared_pack(None, ("spirv",), source, f'{WITH_CONSTANT}\noptions = "{options}"')
    product = host("intel2026").open(pack)

    def total_after_adding(value):
        kernel = product.load_kernel("work", "work", f"{options} -DMYID={value}")
        total = product.run_work(kernel)[0]
        product.release(kernel)
        return total

    assert [total_after_adding(value) for value in range(1, 11)] == list(range(1, 11))
    assert total_after_adding(1) == 2


def test_pocls_folders_go_when_their_programs_have(pack_with_constant, host):
    product = host("pocl7").open(pack_with_constant)
    kept = product.load("work", "-DMYID=100")
    for value in range(12):
        product.release(product.load("work", f"-DMYID={value}"))
    assert len(list((private_folder(product) / "pocl").glob("??/*"))) == 1 + 16
    assert_adds(product, kept, 100)
    assert_adds(product, product.load("work", "-DMYID=0"), 0)


def test_a_load_asks_no_platform_for_its_devices(pack, host, layer):
    product = host("intel2026", layer=layer).open(pack).start()
    assert layer.calls("clGetDeviceIDs")
    layer.forget_calls()
    KERNEL.work(product)
    assert layer.calls("clGetDeviceIDs") == []


def test_only_the_dumping_flags_leave_a_variable(pack, host):
    users = {"INTEL_DEBUG": "noccs", "AMD_DEBUG": "nodcc,cs,checkir"}
    product = host("clover", env=users).open(pack)
    KERNEL.work(product)
    assert [product.getenv(name) for name in users] == ["noccs", "nodcc,checkir"]


def test_the_report_says_when_a_sandbox_kills_the_watcher(pack, sandbox, keys):
    # A seccomp filter for x86-64 or arm64: load the call's number, and kill if it is execve.
    execve = {"x86_64": 59, "aarch64": 221}[os.uname().machine]
    program = [(0x20, 0, 0, 0), (0x15, 0, 1, execve), (6, 0, 0, 0x80000000), (6, 0, 0, 0x7FFF0000)]
    script = f"""
import resource, struct
product = Product(sys.argv[1]).open(*sys.argv[2:])
code = ctypes.create_string_buffer({b"".join(struct.pack("HBBI", *one) for one in program)!r})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0  # PR_SET_NO_NEW_PRIVS
assert libc.prctl(22, 2, struct.pack("HP", 4, ctypes.addressof(code)), 0, 0) == 0
print(product.load())
"""
    done = run_product(sandbox, script, pack, keys, driver="pocl3")
    assert "if this process is killed" in done.stdout
    assert KERNEL.left_behind(sandbox) == []
