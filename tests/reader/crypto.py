"""The format's keys and derivations."""

import struct

import nacl.bindings
import nacl.exceptions
import nacl.signing
from Cryptodome.Cipher import AES
from Cryptodome.Hash import HMAC, SHA256
from Cryptodome.IO import PEM
from Cryptodome.PublicKey import ECC
from Cryptodome.Signature import DSS

# RFC 8410: what stands before the 32 raw bytes in each kind of key file.
DER_PREFIX = {
    "signing": bytes.fromhex("302e020100300506032b657004220420"),
    "signing public": bytes.fromhex("302a300506032b6570032100"),
    "product": bytes.fromhex("302e020100300506032b656e04220420"),
}
P256_PREFIX = bytes.fromhex("3059301306072a8648ce3d020106082a8648ce3d030107034200")  # RFC 5480
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
KEM_SUITE = b"KEM\x00\x20"
HPKE_SUITE = b"HPKE\x00\x20\x00\x01\x00\x02"
BLOB_NONCE = bytes(12)
TAG_SIZE = 16

sha256 = nacl.bindings.crypto_hash_sha256
x25519_public = nacl.bindings.crypto_scalarmult_base


def read_key(path, kind):
    der = PEM.decode(path.read_text())[0]
    if kind == "signing public" and der[:-65] == P256_PREFIX:
        return der[-65:]
    if der[:-32] != DER_PREFIX[kind]:
        raise ValueError(f"{path} is not a {kind} key")
    return der[-32:]


def key_id(public_key):
    return sha256(b"clpack/1 key id" + public_key)


def hmac(key, message):
    return HMAC.new(key, message, SHA256).digest()


def expand(key, info, size=32):
    """HKDF-Expand, for the one block that the format ever needs."""
    return hmac(key, info + b"\x01")[:size]


def commitment(pack_key):
    return expand(pack_key, b"clpack/1 commitment")


def blob_key(pack_key, number):
    return expand(pack_key, b"clpack/1 blob" + struct.pack("<I", number))


def wrap_info(release, product):
    return b"clpack/1 pack key" + struct.pack("<Q", release) + product


def signed_message(header):
    return b"clpack/1 header" + sha256(header)


def verifies(public_key, message, signature):
    try:
        if len(public_key) == 32:
            nacl.signing.VerifyKey(public_key).verify(message, signature)
            return True
        verifier = DSS.new(ECC.import_key(P256_PREFIX + public_key), "fips-186-3")
        verifier.verify(SHA256.new(message), signature)
        return int.from_bytes(signature[32:], "big") <= P256_ORDER // 2
    except (nacl.exceptions.BadSignatureError, ValueError):
        return False


def decrypt(key, nonce, sealed):
    """The plaintext, or None if the tag does not hold."""
    cipher = AES.new(key, AES.MODE_GCM, nonce=nonce)
    try:
        return cipher.decrypt_and_verify(sealed[:-TAG_SIZE], sealed[-TAG_SIZE:])
    except ValueError:
        return None


def labelled_extract(suite, salt, label, material):
    return hmac(salt, b"HPKE-v1" + suite + label + material)


def labelled_expand(suite, key, label, info, size):
    return expand(key, struct.pack(">H", size) + b"HPKE-v1" + suite + label + info, size)


def hpke_key_and_nonce(agreed, enc, public_key, info, psk=b"", psk_id=b""):
    """RFC 9180, sections 4.1 and 5.1: the first message's key and nonce."""
    extracted = labelled_extract(KEM_SUITE, b"", b"eae_prk", agreed)
    shared = labelled_expand(KEM_SUITE, extracted, b"shared_secret", enc + public_key, 32)
    context = (
        (b"\x01" if psk else b"\x00")
        + labelled_extract(HPKE_SUITE, b"", b"psk_id_hash", psk_id)
        + labelled_extract(HPKE_SUITE, b"", b"info_hash", info)
    )
    secret = labelled_extract(HPKE_SUITE, shared, b"secret", psk)
    return (
        labelled_expand(HPKE_SUITE, secret, b"key", context, 32),
        labelled_expand(HPKE_SUITE, secret, b"base_nonce", context, 12),
    )


def hpke_open(private_key, enc, info, sealed, *psk):
    try:
        agreed = nacl.bindings.crypto_scalarmult(private_key, enc)
    except nacl.exceptions.RuntimeError:  # libsodium refuses a result of all zeros
        return None
    key, nonce = hpke_key_and_nonce(agreed, enc, x25519_public(private_key), info, *psk)
    return decrypt(key, nonce, sealed)
