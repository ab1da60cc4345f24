"""A vector, and the plain pack that most of them are one change away from."""

from dataclasses import dataclass

from reader import crypto

from .index_writer import encode_index
from .writer import Blob, Pack

PAYLOAD = b"Not a real payload, but it compresses, compresses, compresses like one."
ANOTHER = b"Not a real payload, but it compresses much like the one before it."
STAGES = {"S": "signature", "H": "header", "P": "policy", "K": "key", "I": "index", "B": "payload"}


@dataclass
class Vector:
    rule: str | None  # the one that must refuse it
    what: str
    pack: Pack | bytes
    in_index: bool = False  # a B rule that blob 0 breaks
    file_size: int | None = None  # the file is extended to this with a hole
    product: str | None = None  # what the reader is told to expect
    release: int | None = None
    interface: int | None = None

    @property
    def name(self):
        return f"{self.rule or 'good'}-{self.what}".lower().replace(" ", "-")

    @property
    def stage(self):
        return self.rule and ("index" if self.in_index else STAGES[self.rule[0]])


def good(what, pack, **expected):
    return Vector(None, what, pack, **expected)


def entry(**fields):
    return {"blob": 1} | fields


def variant(options="", **fields):
    return {"options": options, "entries": [entry()]} | fields


def program(name="work", **fields):
    return {"name": name, "variants": [variant()]} | fields


def target(form="Spirv", **fields):
    return {"name": "target", "form": form} | fields


def constants(count):
    return [{"name": f"C{number}", "type": "Int"} for number in range(count)]


def index_bytes(plaintexts=(PAYLOAD,), **fields):
    usual = {
        "programs": [program()],
        "targets": [target()],
        "settings": [{}],
        "kernel_sets": [{}],
        "payloads": [crypto.sha256(plain) for plain in plaintexts],
    }
    return encode_index(usual | fields)


def pack_of(*payloads, index=None, **header):
    """`index` is its blob, its bytes, or the fields in which it differs from the usual one."""
    payloads = payloads or [Blob(PAYLOAD)]
    if not isinstance(index, Blob | bytes):
        index = index_bytes([blob.plain for blob in payloads], **(index or {}))
    return Pack([index if isinstance(index, Blob) else Blob(index), *payloads], **header)


def with_payload(**fields):
    return pack_of(Blob(PAYLOAD, **fields))


def with_index(**fields):
    return pack_of(index=fields)
