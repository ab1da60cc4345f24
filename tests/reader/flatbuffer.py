"""Rule I1: checks a FlatBuffer while turning it into plain objects."""

import struct
from types import SimpleNamespace

from .rules import require
from .schema import INLINE, TABLES, alignment

MOST_TABLES = 4_000_000


class Decoder:
    def __init__(self, data):
        self.data = data
        self.tables_visited = 0
        self.seen = {}  # objects may be shared, so each is decoded once and counted every time

    def check(self, position, size, aligned_to):
        require(0 <= position <= len(self.data) - size and position % aligned_to == 0, "I1")

    def number(self, layout, position):
        size = struct.calcsize(layout)
        self.check(position, size, size)
        return struct.unpack_from(layout, self.data, position)[0]

    def value(self, kind, position):
        """The field or element of this type that is stored at `position`."""
        if kind in INLINE:
            self.check(position, struct.calcsize(INLINE[kind]), alignment(kind))
            members = struct.unpack_from(INLINE[kind], self.data, position)
            return members if len(members) > 1 else members[0]
        place = (kind, position + self.number("<I", position))
        before = self.tables_visited
        if place not in self.seen:
            self.seen[place] = (self.decode(*place), self.tables_visited - before)
        decoded, tables = self.seen[place]
        self.tables_visited = before + tables
        require(self.tables_visited <= MOST_TABLES, "I1")
        return decoded

    def decode(self, kind, position):
        if kind in TABLES:
            return self.table(kind, position)
        count = self.number("<I", position)
        start = position + 4
        if kind == "string":
            require(self.number("<B", start + count) == 0, "I1")
            return self.data[start : start + count]
        element = kind[1:-1]
        size = struct.calcsize(INLINE.get(element, "<I"))
        self.check(start, count * size, 4)
        return [self.value(element, start + i * size) for i in range(count)]

    def table(self, kind, position):
        self.tables_visited += 1
        vtable = position - self.number("<i", position)
        vtable_size = self.number("<H", vtable)
        require(vtable_size % 2 == 0, "I1")
        self.check(vtable, vtable_size, 2)
        fields = {}
        for number, field in enumerate(TABLES[kind]):
            slot = 4 + 2 * number
            offset = self.number("<H", vtable + slot) if slot < vtable_size else 0
            require(offset or not field.required, "I1")
            fields[field.name] = (
                self.field(field.type, position + offset) if offset else absent(field.type)
            )
        return SimpleNamespace(**fields)

    def field(self, kind, position):
        require(kind in INLINE or self.number("<I", position) != 0, "I1")
        return self.value(kind, position)


def absent(kind):
    if kind == "string":
        return b""
    if kind.startswith("["):
        return []
    return None if kind in TABLES or kind == "Digest" else 0


def decode_index(data):
    require(data[4:8] == b"CLPI", "I1")
    return Decoder(data).field("Index", 0)
