"""What a customer's product logs, and what the vendor's tool makes of it."""

import base64
import json
import sys

import pytest

from reader import crypto
from support.decrypted_pack import DecryptedPack
from support.host import refused
from support.layer import CL_BUILD_PROGRAM_FAILURE
from support.machine import ROOT, built, tool

SOURCE = """
// hush_comment
float hush_helper(float hush_value) { return HUSH_CURVE(hush_value) * HUSH_GAIN; }
kernel void work(global float* x) { x[get_global_id(0)] = hush_helper(x[get_global_id(0)]) * N; }
"""
IMPLIED = "-DHUSH_CURVE(x)=(x*3.0f) -DHUSH_GAIN=1.0f"
SETTINGS = f'implied = "{IMPLIED}"\nvariants = {{ N = [1, 2] }}'


@pytest.fixture
def log(sandbox):
    return sandbox.root / "support é.log"


@pytest.fixture
def pack(shared_pack):
    return shared_pack(None, ("spirv",), SOURCE, SETTINGS)


def entries_in(text):
    lines = [line for line in text.splitlines() if not line.startswith("  ")]
    return [json.loads(line.removeprefix("clpack-log ")) for line in lines]


def explain(project, pack, log, *flags, **options):
    done = project.sandbox.clpack(
        "inspect", pack, *project.keys.to_open, "--log", log, *flags, **options
    )
    return done.stdout + done.stderr


def mend(project, log, **options):
    return project.sandbox.clpack(
        "record", "-o", project.folder, "--from-log", log, **options
    ).stderr


def pack_again(project, **options):
    return project.pack(
        (project.folder / "clpack.toml").read_text(), out="mended.clpack", **options
    )


def test_a_missing_variant_is_logged_explained_and_added(project, host, clpack, log):
    pack = project.pack_source(SOURCE, SETTINGS)
    product = host("pocl7", env={"CLPACK_LOG": log.name}).open(pack)
    product.load("work", "-DN=2")
    product.load_kernel("work", "work", "-DN=2")
    for _ in range(2):
        with refused("OPTIONS_MISMATCH"):
            product.load("work", f"{IMPLIED}  -D N=3")
    entries = entries_in(log.read_text())
    assert [(one["status"], one["options"]) for one in entries] == 2 * [(0, "-DN=2")] + 2 * [
        (31, "-DN=3")
    ]
    (listed,) = json.loads(clpack("devices", "--json", driver="pocl7").stdout)
    (logged,) = entries[0]["devices"]
    assert logged == {name: listed[name] for name in logged} and "features" in logged
    assert "spirv from spirv: chosen" in log.read_text()

    log.write_text("A greeting\n12:00 " + log.read_text(), "utf-8-sig", newline="\r\n")
    said = explain(project, pack, log)
    assert "work -DN=3: CLPACK_ERROR_OPTIONS_MISMATCH, 2 times" in said
    assert '[[programs.work.variant]]\noptions = "-DN=3"' in said
    assert "and 1 variant" in mend(project, log)
    mended = pack_again(project)
    assert "With this pack: it would try spirv" in explain(project, mended, log)
    ours = product.run_work(product.open(mended).load("work", f"{IMPLIED} -DN=3"))
    assert (ours == product.run_work(product.build_source(SOURCE, f"{IMPLIED} -DN=3"))).all()


def test_a_missing_target_is_added(project, host, log):
    pack = project.pack_source(SOURCE, SETTINGS, ("local",), driver="pocl3")
    product = host("pocl7", env={"CLPACK_LOG": log}).open(pack)
    with refused("NO_CANDIDATE"):
        product.load("work", "-DN=2")
    (entry,) = json.loads(explain(project, pack, log, "--json"))["log"]
    assert "or 'spirv'" in entry["fix"]
    assert "added the target 'spirv'" in mend(project, log)
    assert product.open(pack_again(project, driver="pocl3")).load("work", "-DN=2").origin == "spirv"
    assert "no variant mends it" in mend(project, log, status=1)


def test_no_log_holds_code_a_private_name_or_a_key(project, pack, keys, host, layer, log):
    product = host("pocl7", layer=layer, env={"CLPACK_LOG": log})
    product.set_keys([keys.sign_pub], [])
    with refused("WRONG_KEY"):
        product.open(pack)
    product.set_keys([keys.sign_pub], [keys.product_pem])
    product.open(pack).load("work", f"-DN=1 {IMPLIED}", keep_build_log=True)
    for options in (
        "-DN=hush_helper(2)",
        '-DN="1 + hush_value"',
        "-DN=1 -DF(a)=hush_value -cl-mad-enable",
    ):
        with refused("OPTIONS_MISMATCH"):
            product.load("work", options)
    with refused("INVALID_ARGUMENT"):
        product.load("work", '-DN="hush_value')
    layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE)
    with refused("NO_CANDIDATE"):
        product.load("work", f"-DN=2 {IMPLIED}", keep_build_log=True)

    text = log.read_text()
    assert [one["status"] for one in entries_in(text)] == [15, 0, 31, 31, 31, 1, 32]
    assert "hush" not in text.lower() and "get_global_id" not in text and "3.0f" not in text
    secrets = crypto.read_key(keys.product_pem, "product"), DecryptedPack(pack, keys).pack.pack_key
    forms = [form for one in secrets for form in (one, one.hex().encode(), base64.b64encode(one))]
    assert not [form for form in forms if form[:20] in log.read_bytes()]
    assert "A define is code" in explain(project, pack, log)


def test_a_log_that_cannot_be_written_changes_nothing(pack, host, sandbox):
    sandbox.run(tool("mkfifo"), "pipe")
    for path in ("missing/support.log", "/dev/full", "pipe"):
        assert host("pocl3", env={"CLPACK_LOG": path}).open(pack).load("work", "-DN=1").kernels


def test_python_gets_the_entries_that_the_file_does(pack, keys, sandbox, log):
    script = f"""
import clpack, contextlib, pyopencl
pack = clpack.open({str(pack)!r}, clpack.Keys({str(keys.sign_pub)!r}, {str(keys.product_pem)!r}))
context = pyopencl.create_some_context(False)
clpack.set_log(lambda entry: print(entry, end=""))
pack.load(context, "work", "-DN=1")
with contextlib.suppress(clpack.Error):
    pack.load(context, "other")
clpack.set_log(None)
pack.load(context, "work", "-DN=1")
"""
    env = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": built("lib"), "CLPACK_LOG": log}
    printed = sandbox.run(sys.executable, "-B", "-c", script, driver="pocl3", env=env).stdout
    assert [one["status"] for one in entries_in(printed)] == [0, 30]
    assert log.read_text().startswith(printed) and len(entries_in(log.read_text())) == 3


def test_the_drop_in_logs_what_it_served_and_what_it_could_not(project, pack, keys, sandbox, log):
    sandbox.clpack("bundle", pack, *keys.to_open, "-o", "ship")
    other = "#define HUSH_OWN 2\nkernel void work(global float* x) { *x = HUSH_OWN; }"
    sandbox.clpack("stub", project.write("other.cl", other), "-o", ".")
    script = f"""
import contextlib
from support.plain_opencl import *
build({SOURCE!r}, options={IMPLIED + " -DN=2"!r})
build({SOURCE!r}, options={IMPLIED + " -DN=5"!r})
build({other!r})
with contextlib.suppress(SystemExit):
    build("#define HUSH_FIRST 1\\n" + open("other.cl").read())
"""
    env = {
        "PYTHONPATH": ROOT / "tests",
        "LD_LIBRARY_PATH": sandbox.root / "ship",
        "CLPACK_LOG": log,
    }
    sandbox.run(sys.executable, "-B", "-c", script, driver="pocl3", env=env)
    entries = entries_in(log.read_text())
    assert [one["status"] for one in entries] == [0, 31, 30] and all(
        one["devices"] for one in entries
    )
    assert "hush" not in log.read_text().lower()
    said = explain(project, pack, log)
    assert 'options = "-DN=5"' in said and "no program with this text" in said
    assert "the pack lacked its program" in mend(project, log, status=1)


def test_a_log_cannot_write_to_the_vendors_terminal(project, pack, host, log):
    with refused("OPTIONS_MISMATCH"):
        host("pocl3", env={"CLPACK_LOG": log}).open(pack).load("work", "-DN=77")
    log.write_text(log.read_text().replace('"name":"', '"name":"\\u001b[2J'))
    said = explain(project, pack, log)
    assert "[2J" in said and "\x1b" not in said


def test_a_file_that_is_no_whole_log_is_named(project, pack, log):
    log.write_text("It does not start.\n")
    assert "no clpack-log line" in explain(project, pack, log, status=1)
    log.write_text('\nclpack-log {"status":31,"program":\n"work"}\n')
    assert "é.log:2: this entry is cut short or wrapped" in explain(project, pack, log, status=1)
    log.write_text('clpack-log {"status":1,"devices":' + "[" * 500_000 + "]" * 500_000 + "}")
    assert "no SDK wrote" in explain(project, pack, log, status=1)
    log.write_text("clpack-log {}", "utf-16")
    assert "UTF-16" in explain(project, pack, log, status=1)
