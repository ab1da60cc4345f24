"""Answers a P-256 signing command of `aws`, `az` or `gcloud` as its maker documents. It is offline.

KEY is the private key's file. ANSWER is "low s", "high s" or "other encoding".
"""

import base64
import os
import sys
from pathlib import Path

from Cryptodome.Hash import SHA256
from Cryptodome.PublicKey import ECC
from Cryptodome.Signature import DSS
from Cryptodome.Util.asn1 import DerSequence

ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
WORDS, ANSWER = sys.argv[1:], os.environ["ANSWER"]


def option(name):
    return WORDS[WORDS.index(name) + 1]


def sign(digest):
    hashed = SHA256.new()
    hashed.digest = lambda: digest
    key = ECC.import_key(Path(os.environ["KEY"]).read_text())
    raw = DSS.new(key, "fips-186-3").sign(hashed)
    r, s = int.from_bytes(raw[:32], "big"), int.from_bytes(raw[32:], "big")
    return r, (max if ANSWER == "high s" else min)(s, ORDER - s)


def der_for(file):
    return DerSequence(sign(SHA256.new(Path(file).read_bytes()).digest())).encode()


def aws():
    """KMS hashes a RAW message, and gives DER: in base64 from its tool, and bare from its SDKs."""
    assert WORDS[1:3] == ["kms", "sign"] and option("--message-type") == "RAW"
    assert option("--signing-algorithm") == "ECDSA_SHA_256" and option("--query") == "Signature"
    der = der_for(option("--message").removeprefix("fileb://"))
    return der if ANSWER == "other encoding" else base64.b64encode(der) + b"\n"


def az():
    """Key Vault takes a digest, and gives r and s: in base64url from its REST interface."""
    assert WORDS[1:4] == ["keyvault", "key", "sign"] and option("--algorithm") == "ES256"
    raw = b"".join(one.to_bytes(32, "big") for one in sign(base64.b64decode(option("--digest"))))
    if ANSWER == "other encoding":
        return base64.urlsafe_b64encode(raw).rstrip(b"=") + b"\n"
    return base64.b64encode(raw) + b"\n"


def gcloud():
    """The tool hashes the file and writes bare DER. Its REST interface gives base64."""
    assert WORDS[1:3] == ["kms", "asymmetric-sign"] and option("--digest-algorithm") == "sha256"
    assert option("--signature-file") == "-"
    der = der_for(option("--input-file"))
    return base64.encodebytes(der) if ANSWER == "other encoding" else der


sys.stdout.buffer.write({"aws": aws, "az": az, "gcloud": gcloud}[WORDS[0]]())
