"""Writes an index from dictionaries, with the FlatBuffers library."""

import struct

import flatbuffers

from reader.schema import ENUMS, INLINE, TABLES, alignment


class IndexWriter:
    """A list or dictionary that is used twice is written once. `unknown` is an extra field."""

    def __init__(self):
        self.builder = flatbuffers.Builder(0)
        self.written = {}

    def put(self, kind, value):
        """Prepends a field or element; `value` is its offset if it is not stored in place."""
        if kind not in INLINE:
            self.builder.PrependUOffsetTRelative(value)
            return
        if isinstance(value, str):
            value = ENUMS[kind].index(value)
        data = struct.pack(INLINE[kind], *(value if isinstance(value, tuple) else [value]))
        self.builder.Prep(alignment(kind), len(data))
        for byte in reversed(data):
            self.builder.PrependByte(byte)

    def prepare(self, kind, value):
        if kind in INLINE:
            return value
        if kind == "string":
            return self.builder.CreateString(value)
        if (kind, id(value)) not in self.written:
            write = self.table if kind in TABLES else self.vector
            self.written[kind, id(value)] = write(kind, value)
        return self.written[kind, id(value)]

    def vector(self, kind, values):
        element = kind[1:-1]
        prepared = [self.prepare(element, value) for value in values]
        size = struct.calcsize(INLINE.get(element, "<I"))
        self.builder.StartVector(size, len(values), alignment(element))
        for value in reversed(prepared):
            self.put(element, value)
        return self.builder.EndVector()

    def table(self, kind, values):
        fields = [*TABLES[kind], ("unknown", "string", False)]
        prepared = [
            (slot, field_kind, self.prepare(field_kind, values[name]))
            for slot, (name, field_kind, _) in enumerate(fields)
            if values.get(name) is not None
        ]
        assert values.keys() <= {field[0] for field in fields}
        self.builder.StartObject(len(fields))
        for slot, field_kind, value in prepared:
            self.put(field_kind, value)
            self.builder.Slot(slot)
        return self.builder.EndObject()


def encode_index(index):
    writer = IndexWriter()
    writer.builder.Finish(writer.table("Index", index), b"CLPI")
    return bytes(writer.builder.Output())


def follow(data, position):
    return position + struct.unpack_from("<I", data, position)[0]


def vtable_of(data, table):
    return table - struct.unpack_from("<i", data, table)[0]


def locate(data, *path):
    """Where the field or element at a path such as "programs", 0, "name" is stored."""
    kind, position = "Index", 0
    for step in path:
        start = follow(data, position)
        if isinstance(step, int):
            kind, position = kind[1:-1], start + 4 + 4 * step
        else:
            slot = [field.name for field in TABLES[kind]].index(step)
            offset = flatbuffers.Table(data, start).Offset(4 + 2 * slot)
            kind, position = TABLES[kind][slot].type, start + offset
    return position
