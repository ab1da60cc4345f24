"""The types of sdk/format/index.fbs, which is part of the specification."""

import re
from pathlib import Path
from typing import NamedTuple


class Field(NamedTuple):
    name: str
    type: str
    required: bool


def declarations(keyword):
    text = (Path(__file__).parents[2] / "sdk/format/index.fbs").read_text()
    return re.findall(keyword + r" (\w+)[^{]*\{([^}]*)\}", re.sub(r"//.*", "", text))


ENUMS = {name: re.findall(r"\w+", body) for name, body in declarations("enum")}
TABLES = {
    name: [
        Field(field, kind, bool(required))
        for field, kind, required in re.findall(r"(\w+):([\w\[\]]+)( \(required\))?", body)
    ]
    for name, body in declarations("table")
}
# What is stored in place, as `struct` formats. Each is aligned to its first member.
INLINE = {
    "bool": "<B",
    "uint": "<I",
    "ulong": "<Q",
    "Digest": "<32s",
    "Patch": "<II",
    "ConstantUse": "<II",
    "Fingerprint": "<IIIII",
    "Qualifiers": "<III",
    "Include": "<32s32s",
} | dict.fromkeys(ENUMS, "<B")


def alignment(kind):
    """Of a field or element of this type; whatever is not in place is a 4-byte offset."""
    return {"I": 4, "Q": 8}.get(INLINE.get(kind, "<I")[1], 1)
