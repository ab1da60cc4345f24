"""Editions and licenses, as a vendor issues them and as a customer's product takes them."""

import base64
import ctypes
import datetime
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from reader import crypto, license
from support.licensing import Vendor
from support.machine import BUILD, DEV_HOME, ROOT, built, missing, tool
from support.memory import found_in
from support.product import Product
from support.project import Keys
from support.traces import files_under

TODAY = datetime.datetime.now(datetime.UTC).date()
YESTERDAY = TODAY - datetime.timedelta(days=1)
TOMORROW = TODAY + datetime.timedelta(days=1)

# A product on the Python package, with a key provider that has no key and counts its calls.
PRODUCT = """
import ctypes, datetime, pathlib, shutil, clpack
keys = clpack.Keys(trust=TRUST, key=KEY)
keys.add_issuer(ISSUER)
asked = []
provider = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)(lambda *_: asked.append(1) or 15)
clpack.c.clpack_keys_add_provider(keys._open(), provider, None)

def refusal(call, *arguments):
    try:
        call(*arguments)
    except clpack.Error as error:
        return str(error).removeprefix("CLPACK_ERROR_")
    raise AssertionError("it was accepted")
"""


@pytest.fixture(scope="module")
def vendor(new_project):
    return Vendor(new_project())


@pytest.fixture
def product(sandbox, vendor):
    def run(script, *wrapper, **values):
        values |= {"TRUST": vendor.keys.sign_pub, "KEY": vendor.keys.product_pem}
        values |= {"ISSUER": vendor.shop.sign_pub, "BASIC": vendor.basic, "PRO": vendor.pro}
        start = "".join(f"{name} = {str(value)!r}\n" for name, value in values.items())
        env = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": built("lib")}
        code = start + PRODUCT + textwrap.dedent(script)
        return sandbox.run(*wrapper, sys.executable, "-B", "-c", code, env=env).stdout

    return run


def test_a_license_unlocks_an_edition_while_the_product_runs(vendor, product, sandbox):
    terms = "--expires", TOMORROW, "--max-release", 9, "--machine", "büro 7"
    mailed = vendor.issue(sandbox.root / "acme.license", *terms).read_text()
    wrapped = (textwrap.fill(line, 11) for line in mailed.splitlines())
    (sandbox.root / "mailed.txt").write_text("\n".join(wrapped), "utf-8-sig", newline="\r\n")
    script = """
        assert clpack.can_open(BASIC, keys) and not clpack.can_open(PRO, keys)
        assert refusal(clpack.open, PRO, keys).startswith("WRONG_KEY: there is no license")
        print(*vars(keys.add_license(pathlib.Path("mailed.txt").read_bytes(), "büro 7")).values())
        assert clpack.can_open(pathlib.Path(PRO).read_bytes(), keys)
        assert clpack.open(PRO, keys).programs == {"work": ["-DFACTOR=3"]}
    """
    assert product(script) == f"Acme Büro {TOMORROW} 9\n"


BROKEN = {
    "day": (("--expires", YESTERDAY), f"expired on {YESTERDAY}"),
    "machine": (("--machine", "that one"), "for another machine"),
    "release": (("--max-release", 8), "ends with release 8, and this is the newer release 9"),
    "issuer": ((), "an issuer that this product does not trust"),
    "product": ((), "for another product"),
    "byte": ((), "damaged"),
}


@pytest.mark.parametrize("what", BROKEN)
def test_a_refusal_says_why_and_reaches_no_provider_or_driver(vendor, product, sandbox, what):
    terms, cause = BROKEN[what]
    other = {"issuer": {"issuer": vendor.keys}, "product": {"to": vendor.shop}}.get(what, {})
    file = vendor.issue(sandbox.root / "acme.license", *terms, **other)
    if what == "byte":
        file.write_text(file.read_text().replace("Acme", "Acne"))
    script = """
        def add_and_open():
            keys.add_license("acme.license", "this one")
            clpack.open(PRO, keys)
        print(refusal(add_and_open))
        assert not asked
        keys.watch_licenses("acme.license", "this one")
        print(refusal(clpack.open, PRO, keys))
        assert clpack.can_open(BASIC, keys) and not clpack.can_open(PRO, keys)
        # A watched file that is not authentic says nothing about this pack, so providers are asked.
        assert not asked or WHAT in ("issuer", "byte")
    """
    said = product(script, WHAT=what).splitlines()
    assert [line.startswith("LICENSE: ") and cause in line for line in said] == [True, True]

    opening = *vendor.keys.to_open, *vendor.issuer, "--license", file, "--machine", "this one"
    trace = tool("strace"), "-f", "-o", "trace", "-e", "openat", built("bin/clpack")
    assert (
        cause in sandbox.run(*trace, "check", vendor.pro, *opening, driver="pocl7", status=1).stderr
    )
    opened = (sandbox.root / "trace").read_text()
    assert "acme.license" in opened and "pocl" not in opened


def test_the_last_day_counts_and_is_checked_again_at_each_open(vendor, product, sandbox):
    vendor.issue(sandbox.root / "trial.license", "--expires", "2100-06-30")
    (sandbox.root / "clock").write_text("2100-06-30 23:59:59")
    library = next(Path("/usr/lib").glob("*/faketime/libfaketime.so.1"), None)
    clock = f"LD_PRELOAD={library or missing('libfaketime')}", "FAKETIME_TIMESTAMP_FILE=clock"
    script = """
        keys.add_license("trial.license")
        pack = clpack.open(PRO, keys)
        pathlib.Path("clock").write_text("2100-07-01 00:00:00")
        print(refusal(clpack.open, PRO, keys), pack.product)
    """
    said = product(script, "env", *clock, "FAKETIME_NO_CACHE=1", "NO_FAKE_STAT=1", "TZ=UTC")
    assert said == "LICENSE: the license expired on 2100-06-30 (rule L9) acme\n"


def test_a_renewal_beside_older_licenses_is_found(vendor, product, sandbox):
    (sandbox.root / "new").mkdir()
    vendor.issue(
        sandbox.root / "new/another edition.license", "--expires", YESTERDAY, grant=vendor.shop
    )
    vendor.issue(sandbox.root / "a.license", "--expires", YESTERDAY)
    assert "in the past" in vendor.last.stderr
    vendor.issue(sandbox.root / "b.license", "--max-release", 8)
    vendor.issue(sandbox.root / "b.license", "--grant", vendor.shop.product_pem)
    script = """
        keys.watch_licenses("licenses")
        assert refusal(clpack.open, PRO, keys).startswith("WRONG_KEY")
        shutil.move("new", "licenses")
        assert refusal(clpack.open, PRO, keys).startswith("WRONG_KEY") and len(asked) == 2
        shutil.move("a.license", "licenses")
        assert "a.license: the license expired" in refusal(clpack.open, PRO, keys)
        shutil.move("b.license", "licenses")
        clpack.open(PRO, keys)
    """
    product(script)


def test_licenses_are_added_while_other_threads_open_packs(vendor, product, sandbox):
    vendor.issue(sandbox.root / "old.license", "--max-release", 8)
    vendor.issue(sandbox.root / "new.license")
    script = """
        import threading
        def wait_for_pro():
            while not clpack.can_open(PRO, keys): pass
        threads = [threading.Thread(target=wait_for_pro) for _ in range(3)]
        for thread in threads: thread.start()
        for name in 40 * ["old.license"] + ["new.license"]: keys.add_license(name)
        for thread in threads: thread.join()
        print("opened")
    """
    assert product(script) == "opened\n"


def test_a_stray_file_among_licenses_does_not_stop_a_key_provider(product, sandbox):
    (sandbox.root / "empty.license").touch()
    script = """
        service = clpack.Keys(key=pathlib.Path(PRO).parents[1] / "pro.product.pem")
        unwrap = ctypes.cast(clpack.c.clpack_keys_unwrap, ctypes.c_void_p)
        keys.watch_licenses(".")
        assert "empty.license: this is not a whole license" in refusal(clpack.open, PRO, keys)
        clpack.c.clpack_keys_add_provider(keys._open(), unwrap, service._open())
        print(clpack.open(PRO, keys).product)
    """
    assert product(script) == "acme\n"


def test_rotating_an_editions_key_ends_a_customers_updates(vendor, sandbox, clpack):
    old = vendor.issue(sandbox.root / "old.license")
    next_year = Keys.generate(sandbox, "pro-2028")
    new = vendor.issue(sandbox.root / "new.license", "--grant", next_year.product_pem)
    opening = "--trust", vendor.keys.sign_pub, "--key", vendor.pro_keys.product_pem
    sealing = "--sign", vendor.keys.sign_pem, "--to", next_year.product_pub
    clpack("reseal", vendor.pro, *opening, *sealing, "-o", "update.clpack")

    def check(pack, file, **options):
        opening = *vendor.keys.to_open, *vendor.issuer, "--license", file
        return clpack("check", pack, *opening, driver="pocl7", **options)

    assert "no license for this pack" in check("update.clpack", old, status=1).stderr
    assert "spirv" in check("update.clpack", new).stdout
    assert "spirv" in check(vendor.pro, old).stdout


def test_an_issuer_cannot_sign_packs(vendor, sandbox, clpack):
    clpack("reseal", vendor.basic, *vendor.keys.to_open, "--sign", vendor.shop.sign_pem,
           "--to", vendor.keys.product_pub, "-o", "forged.clpack")  # fmt: skip
    done = clpack("check", "forged.clpack", *vendor.keys.to_open, *vendor.issuer, status=1)
    assert "not trusted" in done.stderr
    both = *vendor.keys.to_open, "--issuer", vendor.keys.sign_pub
    for command in (("embed", "--function", "keys"), ("bundle", vendor.basic)):
        assert "a key of its own" in clpack(*command, *both, "-o", "out", status=1).stderr


def test_run_takes_a_license(vendor, sandbox, clpack):
    file = vendor.issue(sandbox.root / "acme.license", "--machine", "7")
    script = "import sys\nfrom support.plain_opencl import *\n"
    script += "show(build(open(sys.argv[1]).read(), options='-DFACTOR=3'))"
    application = "--", sys.executable, "-B", "-c", script, vendor.folder / "stand-ins/pro.cl"
    opening = *vendor.keys.to_open, *vendor.issuer, "--license", file, "--machine", "7"
    env = {"PYTHONPATH": ROOT / "tests"}
    done = clpack("run", vendor.pro, *opening, *application, driver="pocl3", env=env)
    assert done.stdout == "[1.0, 4.0, 7.0, 10.0]\n"


# An application that knows nothing of licenses. For each line of its input, it builds that file.
BUILDER = r"""
#include <stdio.h>
#include <unistd.h>
#include "canvas.h"
int main(void) {
  if (chdir("/") != 0) return 1;
  struct canvas canvas = canvas_open();
  char path[4096], text[4096], log[4096];
  while (puts("ready") > 0 && fflush(stdout) == 0 && scanf("%4095s", path) == 1) {
    const char* start = text;
    const size_t size = fread(text, 1, sizeof text, fopen(path, "r"));
    cl_program program = clCreateProgramWithSource(canvas.context, 1, &start, &size, NULL);
    const cl_int error = clBuildProgram(program, 0, NULL, "-DFACTOR=3", NULL, NULL);
    clGetProgramBuildInfo(program, canvas.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    puts(error == CL_SUCCESS ? "built" : log);
  }
  return 0;
}
"""


def assert_pro_builds_once_it_is_licensed(vendor, sandbox, executable, licenses, **env):
    options = {"env": sandbox.environment("pocl3", env=env), "cwd": sandbox.root, "text": True}
    with subprocess.Popen(
        [executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    ) as app:

        def output():
            return "".join(iter(lambda: app.stdout.readline().removesuffix("ready\n"), ""))

        def build(name):
            print(vendor.folder / "stand-ins" / name, file=app.stdin, flush=True)
            return output()

        output()
        assert build("basic.cl") == "built\n"
        assert "there is no license for this pack" in build("pro.cl")
        licenses.mkdir(parents=True)
        (executable.parent / "machine-id").write_text("0451\r\n")
        vendor.issue(licenses / "a.license", "--machine", "0452")
        assert "a.license: the license is for another machine" in build("pro.cl")
        assert build("basic.cl") == "built\n"
        vendor.issue(licenses / "b.license", "--machine", "0451")
        assert build("pro.cl") == "built\n"
    assert app.returncode == 0


def test_a_bundle_takes_a_license_while_it_runs(vendor, sandbox, clpack):
    places = "--licenses", "~/Acme é/licenses", "--machine-file", "machine-id"
    opening = *vendor.keys.to_open, *vendor.issuer, *places
    made = clpack("bundle", vendor.basic, vendor.pro, *opening, "-o", "ship")
    assert "pro.clpack, so its stand-ins will not build without a license" in made.stderr
    (sandbox.root / "main.c").write_text(BUILDER)
    common, ship = ROOT / "samples/common", sandbox.root / "ship"
    sandbox.run(
        tool("cc"), "main.c", common / "canvas.c", f"-I{common}", "-lOpenCL", "-o", "ship/app"
    )
    licenses = sandbox.home / "Acme é/licenses"
    assert_pro_builds_once_it_is_licensed(
        vendor, sandbox, ship / "app", licenses, LD_LIBRARY_PATH="ship"
    )


def test_a_text_that_includes_a_library_builds_once_that_is_licensed(vendor, sandbox, clpack):
    source = "float scale(float x) { return x * FACTOR; }\n"
    library = vendor.pack("curves", source, vendor.pro_keys, "libraries")
    opening = *vendor.keys.to_open, *vendor.issuer, "--licenses", "a.license"
    clpack("bundle", library, *opening, "-o", "ship")
    vendor.issue(sandbox.root / "a.license")
    text = f'#include "{vendor.folder}/stand-ins/curves.cl"\n'
    text += "kernel void work(global float* x) { *x = scale(*x); }"
    script = f"""
import os
from support.plain_opencl import *
print(try_build(from_text({text!r}), "-DFACTOR=3"))
os.rename("a.license", "ship/a.license")
print(try_build(from_text({text!r}), "-DFACTOR=3"))
"""
    env = {"PYTHONPATH": ROOT / "tests", "LD_LIBRARY_PATH": sandbox.root / "ship"}
    done = sandbox.run(sys.executable, "-B", "-c", script, driver="pocl3", env=env)
    assert done.stdout == "-11\n0\n"


def test_drop_in_takes_a_license_while_it_runs(vendor, sandbox, prefix):
    app, own = Product(sandbox), vendor.keys
    app.write("main.c", BUILDER)
    calls = [
        f"clpack_add_pack({name} MANIFEST {vendor.folder / name}.toml SIGN {own.sign_pem} "
        f"TO {keys.product_pub} EMBED_IN app DROP_IN)"
        for name, keys in (("basic", own), ("pro", vendor.pro_keys))
    ]
    calls.append(
        f"clpack_embed_keys(app TRUST {own.sign_pub} KEY {own.product_pem} "
        f"ISSUER {vendor.shop.sign_pub} LICENSES licenses MACHINE_FILE machine-id)"
    )
    app.add_app("\n".join(calls))
    app.configure(prefix)
    app.build()
    assert_pro_builds_once_it_is_licensed(vendor, sandbox, app.executable, app.binary / "licenses")


def openssl_opens(body, terms_size, private_key, psk=b"", psk_id=b""):
    """What the HPKE of OpenSSL 3.2 or later gives for a license's keys, or None."""
    path = DEV_HOME / "lint/lib/libcrypto.so.3"
    library = ctypes.CDLL(path if path.exists() else missing("conda-forge's OpenSSL"))
    size = ctypes.c_size_t

    class Suite(ctypes.Structure):
        _fields_ = [(name, ctypes.c_uint16) for name in ("kem", "kdf", "aead")]

    class Pointer(ctypes.c_void_p):
        pass

    library.OSSL_HPKE_CTX_new.restype = library.EVP_PKEY_new_raw_private_key_ex.restype = Pointer
    key = library.EVP_PKEY_new_raw_private_key_ex(None, b"X25519", None, private_key, size(32))
    context = library.OSSL_HPKE_CTX_new(1 if psk else 0, Suite(0x20, 1, 2), 1, None, None)
    assert not psk or library.OSSL_HPKE_CTX_set1_psk(context, psk_id, psk, size(len(psk))) == 1
    info, enc, sealed = (
        license.hpke_info(body[:terms_size]),
        body[terms_size:][:32],
        body[terms_size:][32:],
    )
    assert library.OSSL_HPKE_decap(context, enc, size(32), key, info, size(len(info))) == 1
    plain, room = ctypes.create_string_buffer(64), size(64)
    rest = None, size(0), sealed, size(len(sealed))
    opened = library.OSSL_HPKE_open(context, plain, ctypes.byref(room), *rest)
    return plain.raw[: room.value] if opened == 1 else None


def test_the_keys_need_the_file_the_product_and_the_machine(vendor, sandbox):
    file = vendor.issue(sandbox.root / "acme.license", "--machine", "serial 5821-7734")
    data = license.data_of(file.read_bytes())
    granted, own, other = (
        crypto.read_key(one.product_pem, "product")
        for one in (vendor.pro_keys, vendor.keys, vendor.shop)
    )
    assert granted not in data and b"5821" not in data + file.read_bytes()
    body, right = data[:-64], license.hpke_psk(b"serial 5821-7734")
    terms_size = len(body) - 80
    assert openssl_opens(body, terms_size, own, *right) == granted
    assert openssl_opens(body, terms_size, other, *right) is None
    assert openssl_opens(body, terms_size, own, *license.hpke_psk(b"serial 5821-7735")) is None
    assert openssl_opens(body, terms_size, own) is None


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        (("--expires", "2027-02-30"), "not a day"),
        (("--expires", "20271231"), "not a day"),
        (("--expires", "31.12.2027"), "not a day"),
        (("--max-release", "9.1"), "whole number"),
        (("--machine", ""), "empty"),
        (("--customer", "Acme\nLast day: 2099-01-01"), "control character"),
        (("--customer", "é" * 128), "255 bytes"),
        (("--customer", "M\udcfcller"), "UTF-8"),
    ],
)
def test_a_wrong_term_is_named(vendor, sandbox, terms, cause):
    assert not vendor.issue(sandbox.root / "acme.license", *terms, status=2).exists()
    assert cause in vendor.last.stderr


def test_the_shop_cannot_grant_the_embedded_key_or_overwrite_one(vendor, sandbox):
    vendor.issue(sandbox.root / "acme.license", grant=vendor.keys, status=1)
    assert "a key of its own" in vendor.last.stderr
    key = shutil.copy(vendor.shop.product_pem, sandbox.root / "spare.pem")
    vendor.issue(key, status=1)
    assert "never overwritten" in vendor.last.stderr


def key_forms(keys):
    """The middle of a product key, which survives clamping, and its spellings in a file."""
    raw = crypto.read_key(keys.product_pem, "product")
    pem = keys.product_pem.read_bytes().splitlines()[1][24:56]
    return {"raw": raw[16:31], "pem": pem, "base64": base64.b64encode(raw)[:40]}


def test_the_sample_has_no_key_for_pro_until_a_license_comes(sandbox, clpack):
    app, pro, shop = (Keys(BUILD / "clpack-keys" / name) for name in ("development", "pro", "shop"))
    sandbox.run(
        tool("cmake"), "--install", BUILD, "--component", "sample_editions", "--prefix", "ship"
    )
    for name, day in (("ended", YESTERDAY), ("trial", TOMORROW)):
        terms = "--grant", pro.product_pem, "--customer", "Acme", "--expires", day
        sealing = "--to", app.product_pub, "--sign", shop.sign_pem
        clpack("license", *terms, *sealing, "-o", f"ship/{name}.license")
    files = [path.read_bytes() for path in files_under(sandbox.root / "ship")]
    assert len(files) == 5
    assert not [form for form in key_forms(pro).values() if any(form in file for file in files)]

    env = {"LD_LIBRARY_PATH": built("lib"), "LD_PRELOAD": built("lib/libclpack-test-never-free.so")}
    with subprocess.Popen(
        ["ship/sample_editions", "ship", "out.bmp"],
        cwd=sandbox.root,
        env=sandbox.environment("pocl", env=env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as sample:

        def until_it_asks():
            return "".join(iter(lambda: sample.stdout.readline().partition("For Pro")[0], ""))

        assert "Pro is locked: there is no license" in until_it_asks()
        basic = (sandbox.root / "out.bmp").read_bytes()
        print("ship/ended.license", file=sample.stdin, flush=True)
        assert f"expired on {YESTERDAY}" in until_it_asks()
        assert found_in(sample, key_forms(pro) | {"own": key_forms(app)["raw"]}) == {"own"}
        said = sample.communicate("ship/trial.license\n")[0]
    assert sample.returncode == 0 and "Licensed to Acme" in said and "Drawn by Pro" in said
    assert (sandbox.root / "out.bmp").read_bytes() != basic
