"""The vectors' keys. Each is the hash of its name, so none is a secret."""

import nacl.signing
from Cryptodome.Hash import SHA256
from Cryptodome.IO import PEM
from Cryptodome.PublicKey import ECC
from Cryptodome.Signature import DSS

from reader import crypto


def seed(name):
    return crypto.sha256(b"clpack test vectors: " + name.encode())


def signer(name):
    return nacl.signing.SigningKey(seed(name + ".sign"))


def p256_key(name):
    return ECC.construct(curve="P-256", d=int.from_bytes(seed(name + ".sign"), "big"))


def public_key(name):
    """A signer whose name starts with p256 uses ECDSA."""
    if name.startswith("p256"):
        return p256_key(name).public_key().export_key(format="DER")[-65:]
    return bytes(signer(name).verify_key)


def negated(signature):
    """The other valid ECDSA signature."""
    s = crypto.P256_ORDER - int.from_bytes(signature[32:], "big")
    return signature[:32] + s.to_bytes(32, "big")


def sign(name, message):
    if not name.startswith("p256"):
        return signer(name).sign(message).signature
    signature = DSS.new(p256_key(name), "deterministic-rfc6979").sign(SHA256.new(message))
    return min(signature, negated(signature))


def product_key(name):
    return seed(name + ".product")


def write_keys(folder):
    """A reader holds these keys, and never `stranger`."""
    folder.mkdir(parents=True, exist_ok=True)
    signers = {"first": "sign", "second": "sign", "p256": "sign"}
    for name, role in (signers | {"shop": "issuer", "p256-shop": "issuer"}).items():
        key = public_key(name)
        prefix = crypto.DER_PREFIX["signing public"] if len(key) == 32 else crypto.P256_PREFIX
        (folder / f"{name}.{role}.pub").write_text(PEM.encode(prefix + key, "PUBLIC KEY") + "\n")
    for name in ("first", "second"):
        private = crypto.DER_PREFIX["product"] + product_key(name)
        (folder / f"{name}.product.pem").write_text(PEM.encode(private, "PRIVATE KEY") + "\n")
