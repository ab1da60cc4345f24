"""The vectors' keys. Each is the hash of its name, so none is a secret."""

import nacl.signing
from Cryptodome.IO import PEM

from reader import crypto


def seed(name):
    return crypto.sha256(b"clpack test vectors: " + name.encode())


def signer(name):
    return nacl.signing.SigningKey(seed(name + ".sign"))


def product_key(name):
    return seed(name + ".product")


def write_keys(folder):
    """A reader holds the keys `first` and `second`, and never `stranger`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("first", "second"):
        public = crypto.DER_PREFIX["signing public"] + bytes(signer(name).verify_key)
        private = crypto.DER_PREFIX["product"] + product_key(name)
        (folder / f"{name}.sign.pub").write_text(PEM.encode(public, "PUBLIC KEY") + "\n")
        (folder / f"{name}.product.pem").write_text(PEM.encode(private, "PRIVATE KEY") + "\n")
