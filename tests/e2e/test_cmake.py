"""clpack_add_pack and clpack_embed_keys, in a product of their own."""

import base64
import json
import os
import re
import shutil

import pytest

from support.machine import tool
from support.product import KERNEL, ONE_CALL, Product
from support.project import Keys

IN_CPP = """
#include <clpack/embedded.h>
#include <cstdio>
void print_product() {
  std::puts(clpack::embedded::open_my_kernels().product().c_str());
  std::puts(clpack::embedded::open_more(clpack::embedded::keys()).product().c_str());
}
"""


@pytest.fixture
def product(sandbox):
    return Product(sandbox)


def pack_with(keys):
    return ONE_CALL.replace("EMBED_IN", f"SIGN {keys.sign_pem} TO {keys.product_pub} EMBED_IN")


def embedding(*all_keys):
    signers = " ".join(str(keys.sign_pub) for keys in all_keys)
    product_keys = " ".join(str(keys.product_pem) for keys in all_keys)
    return f"\nclpack_embed_keys(app TRUST {signers} KEY {product_keys})"


def pieces_of(key_file):
    """Runs of a key as a search would look for them: PEM, raw, backwards and in hex."""
    text = "".join(key_file.read_text().splitlines()[1:-1])
    raw = base64.b64decode(text)[-32:]
    forms = (text.encode()[-40:], raw, raw[::-1], raw.hex().encode())
    return {form[start : start + 8] for form in forms for start in range(len(form) - 7)}


def test_one_executable_runs_alone_and_shows_no_source_or_key(product, prefix, sandbox):
    old, new = Keys.generate(sandbox, "old"), Keys.generate(sandbox, "new")
    product.add_app(pack_with(new) + embedding(old, new))
    optimized = ("-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    product.configure(prefix, *optimized)
    product.build()
    report = sandbox.clpack("inspect", product.pack, *new.to_open, "--json").stdout
    assert json.loads(report)["development"] is False

    sought = {b"hush_hush", b"get_global_id", b"PRIVATE KEY", b"PUBLIC KEY"}
    for key_file in [*sandbox.root.glob("*.pem"), *sandbox.root.glob("*.pub")]:
        sought |= pieces_of(key_file)
        key_file.unlink()
    executable = product.executable.rename(sandbox.root / "shipped")
    shutil.rmtree(product.folder)

    assert product.shade(executable) == 1234
    content = executable.read_bytes()
    assert [piece for piece in sought if piece in content] == []


def test_the_key_source_is_private_and_no_optimizer_undoes_the_mask(sandbox, clpack, keys, prefix):
    clpack("embed", *keys.to_open, "--function", "acme_keys", "-o", "keys.c")
    assert (sandbox.root / "keys.c").stat().st_mode & 0o077 == 0
    flags = ("-O3", "-flto", "-funroll-loops", "-shared", "-fPIC", f"-I{prefix}/include")
    sandbox.run(tool("cc"), *flags, "keys.c", "-o", "keys.so")
    content = (sandbox.root / "keys.so").read_bytes()
    assert b"acme_keys" in content
    assert [piece for piece in pieces_of(keys.product_pem) if piece in content] == []


def test_embed_refuses_a_signing_key_and_a_name_that_is_code(sandbox, clpack, keys):
    trust, output = ("--trust", keys.sign_pub), ("-o", "keys.c")
    done = clpack("embed", *trust, "--key", keys.sign_pem, "--function", "f", *output, status=1)
    assert "signing key" in done.stderr
    done = clpack("embed", *trust, "--function", "f(void); int g", *output, status=2)
    assert "identifier" in done.stderr
    assert not (sandbox.root / "keys.c").exists()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_it_repacks_when_a_header_changes_and_not_otherwise(sandbox, prefix, generator):
    product = Product(sandbox, "caf\u00e9 cr\u00e8me")
    product.add_app()
    product.configure(prefix, generator=generator)

    def build_changes_something():
        before = [file.stat().st_mtime_ns for file in (product.pack, product.executable)]
        product.build()
        return before != [file.stat().st_mtime_ns for file in (product.pack, product.executable)]

    product.build()
    assert not build_changes_something()
    product.write("kernel headers/unused.h", "")
    product.configure(prefix, generator=generator)
    assert not build_changes_something()

    product.set_shade(77)
    assert build_changes_something()
    assert product.shade() == 77
    assert not build_changes_something()

    # A header that is no longer included may go.
    product.write("fractal.cl", KERNEL.replace('#include "shade.h"', "#define SHADE 5"))
    (product.source / "kernel headers/shade.h").unlink()
    assert build_changes_something()
    assert not build_changes_something()


def test_a_100_mb_pack_is_embedded_in_little_memory(product, prefix, sandbox):
    product.add_app()
    product.configure(prefix, generator="Unix Makefiles")
    product.build()

    # The embedding never looks inside a pack, and ciphertext is like random bytes.
    content = os.urandom(100 << 20)
    product.pack.write_bytes(content)
    peak = sandbox.run(tool("time"), "-f", "%M", "cmake", "--build", product.binary).stderr
    assert int(peak.split()[-1]) * 1024 < 2.5 * len(content)
    executable = product.executable.read_bytes()
    start = executable.index(content[:64])
    assert executable.startswith(content, start)
    shutil.rmtree(product.binary)


def test_development_keys_work_across_folders_in_a_cpp_project(product, prefix, sandbox):
    product.write("engine/engine.cpp", IN_CPP)
    product.write("engine/CMakeLists.txt", "add_library(engine STATIC engine.cpp)")
    product.write("main.cpp", "void print_product();\nint main() { print_product(); }\n")
    product.write(
        "packs/CMakeLists.txt",
        "clpack_add_pack(my-kernels MANIFEST ../clpack.toml EMBED_IN engine)\n"
        "clpack_add_pack(more MANIFEST ../clpack.toml TARGETS spirv EMBED_IN engine)",
    )
    product.add_project(
        """
        set(CMAKE_CXX_STANDARD 17)
        add_subdirectory(engine)
        clpack_embed_keys(engine)
        add_subdirectory(packs)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE engine)
        """,
        languages="CXX",
    )
    product.configure(prefix, generator="Unix Makefiles")
    product.build()
    assert sandbox.run(product.executable).stdout.split() == ["acme", "acme"]

    keys = Keys(product.binary / "clpack-keys/development")
    pack = product.binary / "packs/more.clpack"
    assert "development" in sandbox.clpack("inspect", pack, "--trust", keys.sign_pub).stdout


def test_a_pack_is_built_without_the_product_secret(product, prefix, sandbox):
    keys = Keys.generate(sandbox)
    keys.product_pem.unlink()
    sign = f"openssl pkeyutl -sign -rawin -inkey {keys.sign_pem} -in message"
    product.write("sign", f"cat >message\n{sign}\n")
    product.add_project(
        f"""
        clpack_add_pack(kernels MANIFEST clpack.toml TO {keys.product_pub}
                        OPTIONS --sign-command "sh {product.source}/sign" --signer {keys.sign_pub})
        """
    )
    product.configure(prefix)
    product.build()
    sandbox.clpack("verify", product.pack, "--trust", keys.sign_pub)
    assert not (product.binary / "clpack-keys").exists()


def test_a_wrong_call_is_an_error_that_names_the_cause(product, prefix):
    causes = {
        "clpack_add_pack(p)": "MANIFEST is missing",
        "clpack_add_pack(p MANIFEST m SIGN k)": "both SIGN and TO",
        "clpack_add_pack(p MANIFEST m SIGN ${unset} TO ${unset})": "SIGN has no value",
        'clpack_add_pack(p MANIFEST m SIGN "" TO "")': "SIGN has no value",
        "clpack_add_pack(p MANIFEST m SING k)": "unknown arguments: SING",
        "clpack_add_pack(p MANIFEST m EMBED_IN nothing)": "no target nothing",
        "clpack_embed_keys(app KEY k)": "KEY needs TRUST",
        'clpack_embed_keys(app TRUST "")': "TRUST has no value",
        "clpack_embed_keys(app)\nclpack_embed_keys(app)": "already has keys",
    }
    for call, cause in causes.items():
        product.add_app(call)
        assert cause in re.sub(r"\s+", " ", product.configure(prefix, status=1).stderr)


WITH_STAND_INS = "\nclpack_add_stand_ins(stand_ins FILES fractal.cl OUTPUT_DIRECTORY shipped)"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_the_same_calls_embed_what_was_made_elsewhere(sandbox, clpack, keys, prefix, generator):
    product = Product(sandbox)
    product.add_app(ONE_CALL + WITH_STAND_INS)
    prebuilt = sandbox.root / "made elsewhere"
    prebuilt.mkdir()
    pack = (
        "pack",
        product.source / "clpack.toml",
        *keys.to_pack,
        "-o",
        prebuilt / "kernels.clpack",
        "--sums",
        prebuilt / "kernels.sums",
    )
    embed = ("embed", *keys.to_open, "-o", prebuilt / "app.keys.c", "--function")
    stub = ("stub", product.source / "fractal.cl", "-o", prebuilt / "stand_ins")
    settings = (f"-DCLPACK_PREBUILT={prebuilt}", "-DCLPACK_EXECUTABLE=/no/clpack/here")

    def complaint():
        done = product.configure(prefix, *settings, generator=generator, status=1)
        return re.sub(r"\s+", " ", done.stderr)

    assert "clpack pack" in complaint()
    clpack(*pack)
    assert "clpack stub" in complaint()
    clpack(*stub)
    assert "clpack embed" in complaint()
    clpack(*embed, "another_name")
    assert "does not define prebuilt_keys" in complaint()
    clpack(*embed, "prebuilt_keys")
    product.configure(prefix, *settings, generator=generator)
    product.build()
    assert product.shade() == 1234
    stand_in = (prebuilt / "stand_ins/fractal.cl").read_text()
    assert (product.binary / "shipped/fractal.cl").read_text() == stand_in

    built_at = product.executable.stat().st_mtime_ns
    product.build()
    assert product.executable.stat().st_mtime_ns == built_at

    kernel = product.source / "fractal.cl"
    kernel.write_bytes(kernel.read_bytes().replace(b"\n", b"\r\n"))
    product.build()
    product.set_shade(99)
    done = product.build(status=None)
    assert "shade.h has changed since" in " ".join((done.stdout + done.stderr).split())
    assert done.returncode != 0
    clpack(*pack)
    os.utime(prebuilt / "kernels.clpack", (1, 1))  # an archive keeps its files' old dates
    product.build()
    assert product.shade() == 99
