"""Runs the reader on a folder of vectors."""

import csv

from . import crypto
from .license import granted_keys
from .pack import Pack
from .rules import Refused


def read_manifest(folder, name="manifest.tsv"):
    with open(folder / name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def open_pack(file, key_folder, **expected):
    trusted = [crypto.read_key(key, "signing public") for key in key_folder.glob("*.sign.pub")]
    ours = [crypto.read_key(key, "product") for key in key_folder.glob("*.product.pem")]
    return Pack(file, trusted, ours, **expected)


def outcome(folder, row):
    """The row as this reader would write it."""
    parsers = {"product": str.encode, "release": int, "interface": int}
    expected = {name: parse(row[name]) for name, parse in parsers.items() if row[name] != "-"}
    found = {"status": "OK", "stage": "-", "rule": "-", "payloads": "-"}
    with open(folder / "packs" / f"{row['name']}.clpack", "rb") as file:
        try:
            payloads = open_pack(file, folder / "keys", **expected).payloads()
            found["payloads"] = ",".join(crypto.sha256(one).hex() for one in payloads) or "-"
        except Refused as refusal:
            found |= {"status": refusal.status, "stage": refusal.stage, "rule": refusal.rule}
    return row | found


def license_outcome(folder, row):
    """The row of licenses.tsv as this reader would write it."""
    issuers = [crypto.read_key(key, "signing public") for key in folder.glob("keys/*.issuer.pub")]
    ours = [crypto.read_key(key, "product") for key in folder.glob("keys/*.product.pem")]
    file = (folder / "licenses" / f"{row['name']}.license").read_bytes()
    machine = row["machine"].encode() if row["machine"] != "-" else b""
    try:
        keys = granted_keys(file, issuers, ours, machine, int(row["release"]))
    except Refused as refusal:
        return row | {"rule": refusal.rule}
    ids = (crypto.key_id(crypto.x25519_public(key)).hex() for key in keys)
    return row | {"rule": "-", "grants": ",".join(ids)}
