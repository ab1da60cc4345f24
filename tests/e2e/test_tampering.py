"""What a pack shows, which of it is read, and what happens when it changes."""

import re

import pytest

from support.decrypted_pack import DecryptedPack
from support.host import ClpackError, refused
from support.kernels import assert_adds
from support.machine import tool
from support.project import Keys

DRIVER = "intel2026"


@pytest.fixture
def original(shared_pack, keys):
    return DecryptedPack(shared_pack(DRIVER), keys)


@pytest.fixture
def copy(original, sandbox):
    path = sandbox.root / "copy.clpack"
    path.write_bytes(original.bytes)
    return path


def test_a_native_load_does_not_decrypt_the_spirv(original, copy, host):
    copy.write_bytes(original.changed_at(original.span(original.blob_for("spirv")).start))
    product = host(DRIVER).open(copy)
    assert_adds(product, product.load())
    with refused("DAMAGED"):
        product.load(origins=["spirv"])


@pytest.mark.parametrize("origin", ["native", "spirv", None])
def test_only_the_header_the_index_and_the_chosen_blob_are_read(original, copy, host, origin):
    trace = copy.with_name("trace")
    strace = [
        tool("strace"),
        "-f",
        "-qq",
        "--seccomp-bpf",
        "-e",
        "trace=%desc",
        "-e",
        "signal=none",
    ]
    product = host(DRIVER, wrapper=[*strace, "-P", copy, "-s", "0", "-o", trace]).open(copy)
    if origin is None:
        product.query()
    else:
        assert product.load(origins=[] if origin == "native" else [origin]).origin == origin
    product.exit()

    read = set()
    for line in trace.read_text().splitlines():
        if found := re.search(r"pread64\(.*, (\d+)\) += (\d+)$", line):
            offset, size = map(int, found.groups())
            read.update(range(offset, offset + size))
        else:
            assert re.match(r"\d+ +(open|close|\w*stat)", line)
    chosen = original.span(original.blob_for(origin)) if origin else ()
    assert read == {*range(original.span(0).stop), *chosen}


def test_no_changed_byte_reaches_a_driver(original, copy, host, layer):
    product = host(DRIVER, layer=layer)
    spirv = original.span(original.blob_for("spirv"))

    def load(data, origins=()):
        with copy.open("r+b") as file:
            file.write(data)
            file.truncate()
        product.open(copy, cache=False)
        try:
            product.load(origins=origins)
        finally:
            product.close()

    load(original.bytes)
    load(original.bytes, ["spirv"])
    assert sorted(layer.payloads()[:2]) == sorted(original.payloads.values())
    layer.forget_calls()

    # A damaged native blob is fatal too: it never leads to the fallback.
    for position in range(len(original.bytes)):
        with pytest.raises(ClpackError) as caught:
            load(original.changed_at(position), ["spirv"] if position in spirv else [])
        assert position < 48 or caught.value.status == "DAMAGED", position
    for data in (original.bytes[:-1], original.bytes + b"\0"):
        with refused("DAMAGED"):
            load(data)
    assert layer.payloads() == []


def test_verify_fails_on_a_change_in_each_part(original, copy, clpack, keys):
    """tests/unit/tampering_test.cpp tries every byte and length on the code behind the command."""
    clpack("verify", copy, "--trust", keys.sign_pub)
    ends = [original.span(blob)[-1] for blob in (0, *original.payloads)]
    positions = [0, 100, original.pack.blobs_at - 1, *ends]
    cases = [*map(original.changed_at, positions), b"", original.bytes[:-1], original.bytes + b"\0"]
    for data in cases:
        copy.write_bytes(data)
        assert clpack("verify", copy, "--trust", keys.sign_pub, status=1).stderr != ""


def test_a_wrong_signer_a_wrong_key_and_damage_are_three_errors(
    original, copy, host, sandbox, keys
):
    other = Keys.generate(sandbox, "other")
    product = host()
    for signer, owner, data, status, words in [
        (other, keys, original.bytes, "UNTRUSTED_SIGNER", "not trusted"),
        (keys, other, original.bytes, "WRONG_KEY", "product key"),
        (keys, keys, original.changed_at(100), "DAMAGED", "damaged"),
    ]:
        copy.write_bytes(data)
        product.set_keys([signer.sign_pub], [owner.product_pem])
        with refused(status, words):
            product.open(copy)
        options = ("--trust", signer.sign_pub, "--key", owner.product_pem)
        assert words in sandbox.clpack("inspect", copy, *options, status=1).stderr


def test_the_pack_shows_no_source_and_no_names(project, keys):
    source = "kernel void canary_kernel(global int* p) { p[0] = CANARY_DEFINE; } // canary_comment"
    settings = "variants = { CANARY_DEFINE = [1] }"
    pack = project.pack_source(
        source, settings, ["spirv", "local"], "canary_program", driver=DRIVER
    )
    decrypted = DecryptedPack(pack, keys)
    assert b"canary_program" in decrypted.pack.blob(0)
    assert all(b"canary_kernel" in payload for payload in decrypted.payloads.values())
    assert b"canary" not in decrypted.bytes.lower()
    for blob in (0, *decrypted.payloads):
        frame = decrypted.compressed(blob)
        assert not any(frame[at : at + 16] in decrypted.bytes for at in range(len(frame) - 16))


@pytest.mark.parametrize("change", ["overwrite", "truncate", "another pack"])
def test_a_file_that_changes_while_open_is_damaged(original, copy, project, host, layer, change):
    product = host(DRIVER, layer=layer).open(copy)
    if change == "overwrite":
        copy.write_bytes(original.changed_at(original.span(original.blob_for("native"))[-1]))
    elif change == "truncate":
        copy.write_bytes(b"")
    else:
        source = "kernel void work(global float* data) { data[0] = 0; }"
        other = project.pack_source(source, targets=["spirv", "local"], driver=DRIVER)
        copy.write_bytes(other.read_bytes())
    with refused("DAMAGED"):
        product.load()
    assert layer.payloads() == []

    copy.write_bytes(original.bytes)
    assert_adds(product, product.load())


def test_an_open_pack_survives_an_update_that_replaces_its_file(copy, host):
    product = host(DRIVER).open(copy)
    update = copy.with_name("update")
    update.write_bytes(b"something else")
    update.replace(copy)
    assert_adds(product, product.load())
