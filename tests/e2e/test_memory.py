"""What a search of a product's memory finds. Freed memory is never reused in these products."""

import random

import pytest

from reader import crypto
from support.decrypted_pack import DecryptedPack
from support.host import refused
from support.layer import CL_BUILD_PROGRAM_FAILURE, CL_OUT_OF_HOST_MEMORY
from support.machine import built
from support.memory import found_in

DRIVER = "intel2026"
EMPTY_KERNEL = "kernel void work(global ulong* data) {}"
TABLE = [random.Random(seed).getrandbits(64) for seed in range(64)]
SOURCE = f"""
constant ulong table[] = {{{", ".join(f"{value}UL" for value in TABLE)}}};
kernel void work(global ulong* data) {{ data[0] = table[data[0]]; }}
"""


@pytest.fixture
def pack(shared_pack):
    return shared_pack(DRIVER, source=SOURCE)


@pytest.fixture
def watched(host):
    """Starts a host in which `free` does nothing."""
    never_free = str(built("lib/libclpack-test-never-free.so"))
    return lambda driver=None, **options: host(driver, preload=never_free, **options)


def code_needles(decrypted):
    """Parts of the kernel's table, which is in every form of it, and of each zstd frame."""
    needles = {f"table[{i}]": TABLE[i].to_bytes(8, "little") for i in (0, 31, 63)}
    needles["table[31] as text"] = f"{TABLE[31] % 2**32}u,".encode()
    for blob, payload in decrypted.payloads.items():
        assert needles["table[31]"] in payload
        frame = decrypted.compressed(blob)
        needles[f"frame {blob}"] = frame[len(frame) // 2 :][:24]
    return needles


def key_needles(decrypted, keys):
    secrets = {
        "product key": decrypted.product_key,
        "product secret": crypto.hmac(b"clpack/1 product secret", decrypted.product_key),
        "pack key": decrypted.pack.pack_key,
        "product key's PEM": keys.product_pem.read_bytes().splitlines()[1][24:56],
    }
    secrets |= {f"key of blob {n}": decrypted.blob_key(n) for n in (0, *decrypted.payloads)}
    # The middle, which survives X25519's clamping and the allocator's own bookkeeping.
    return {name: secret[16:31] for name, secret in secrets.items()}


def test_the_search_finds_code_in_a_driver_that_keeps_it(pack, keys, watched):
    product = watched(DRIVER).open(pack)
    product.load()
    assert "table[31]" in found_in(product, code_needles(DecryptedPack(pack, keys)))


@pytest.mark.parametrize("origin", ["native", "spirv", "translated", "cache"])
def test_a_load_leaves_no_plaintext_and_closing_no_key(pack, keys, host, watched, layer, origin):
    decrypted = DecryptedPack(pack, keys)
    code, secrets = code_needles(decrypted), key_needles(decrypted, keys)
    if origin == "cache":
        host(DRIVER).open(pack).load(origins=["spirv"])
    layer.replace_payloads(EMPTY_KERNEL)
    product = watched(DRIVER, layer=layer).open(pack)
    assert product.load(origins=[origin]).origin == origin
    if origin == "translated":
        assert code["table[31] as text"].decode() in layer.texts()[0]
    else:
        assert code["table[31]"] in layer.payloads()[0]
    # What an open pack needs is found, which shows that the search can find keys.
    assert found_in(product, code | secrets) == {"product key", "product secret", "pack key"}

    product.close()
    product.set_keys()
    assert found_in(product, secrets) == set()


def test_failed_loads_leave_no_plaintext_and_no_key(pack, keys, watched, layer):
    decrypted = DecryptedPack(pack, keys)
    layer.replace_payloads(EMPTY_KERNEL)
    product = watched(DRIVER, layer=layer).open(pack)
    layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE)
    with refused("NO_CANDIDATE"):
        product.load()
    layer.fail("clCreateProgramWithBinary", CL_OUT_OF_HOST_MEMORY)
    with refused("OUT_OF_MEMORY"):
        product.load()
    product.close()
    product.set_keys()
    assert found_in(product, code_needles(decrypted) | key_needles(decrypted, keys)) == set()


@pytest.mark.parametrize("last_step", ["keys", "open"])
def test_no_key_is_left_where_no_driver_overwrites_the_stack(pack, keys, watched, last_step):
    product = watched()
    product.set_keys([keys.sign_pub], [keys.product_pem])
    if last_step == "open":
        product.open(pack).close()
    product.set_keys()
    assert found_in(product, key_needles(DecryptedPack(pack, keys), keys)) == set()
