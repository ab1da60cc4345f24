"""Rules I."""

import struct

from reader.schema import ENUMS

from .blob_cases import RAW, block, frame
from .index_writer import encode_index, follow, locate, vtable_of
from .vector import (
    PAYLOAD,
    Vector,
    constants,
    entry,
    good,
    index_bytes,
    pack_of,
    program,
    target,
    variant,
    with_index,
)
from .writer import Blob, Pack, with_number

MOST_32 = 2**32 - 1
FORMS = ENUMS["Form"]


def with_entry(form="Spirv", constant_count=0, **fields):
    one = program(
        constants=constants(constant_count), variants=[variant(entries=[entry(**fields)])]
    )
    return with_index(programs=[one], targets=[target(form, identity={})])


def with_programs(*programs):
    return with_index(programs=list(programs))


def with_variants(*options):
    return with_programs(program(variants=[variant(one) for one in options]))


def with_entry_count(count):
    """Variants share one list of entries, so the pack stays small. The count spans programs."""
    shared = [entry()] * 1000
    full = [variant(f"-DN={n:03}", entries=shared) for n in range(count // 1000)]
    rest = variant(entries=shared[: count % 1000])
    return with_programs(program("a", variants=full), program("b", variants=[rest]))


def with_table_count(count):
    """One kernel set, kernel and argument are each visited many times."""
    argument = {"name": "a", "type": "int"}
    kernel = {"name": "k", "arguments": [argument] * 99}
    sets, rest = divmod(count - 1, 1 + 100 * 100)
    kernel_sets = [{"kernels": [kernel] * 100}] * sets + [{}] * rest
    return with_index(programs=None, targets=None, settings=None, kernel_sets=kernel_sets)


def full_index():
    """Every field of the schema."""
    digest, define = bytes(range(32)), {"name": "N", "value": "1"}
    strings = ("platform", "platform_version", "device", "device_version", "driver_version")
    identity = dict.fromkeys((*strings, "host_cpu"), "x")
    details = {"made_by": "x", "architecture": "sm_90", "min_driver": "1.0", "unaudited": True}
    features = {"needs": ["cl_khr_fp64|a"], "lacks": ["b"], "spirv_version": 0x10200}
    features |= {"address_bits": 32}
    entries = [entry(target=n, constants=[5]) for n in range(len(FORMS))]
    entries += [entry(target=FORMS.index("Ptx"), patches=[(0, 4)]), entry(target=len(FORMS) - 1)]
    fields = {"varying": ["N"], "defaults": [define], "ignored": ["DEBUG"], "recipe": digest}
    fields |= {"implied": [digest], "exact_undefines": True, "target_options": ["N"]}
    fields |= {"ignores_unread": True, "read_names": [1], "folder_names": [2], "path_names": [3]}
    default = {"default_bits": 5, "mandatory": True, "default_literal": "5"}
    fields |= {"constants": [{"name": "C", "type": "Float", **default}]}
    fields |= {"includes": [(digest, digest)], "texts": [(1, 2, 3, 4, 5)]}
    fields |= {"variants": [variant("-DN=1", entries=entries, example="-DN=1 -DC=5")]}
    settings = {"defines": [{"name": "F", "value": "2"}], "flags": ["-x"], "replay": "-x"}
    kernel = {"name": "k", "arguments": [{"name": "a", "type": "int"}]}
    return {
        "programs": [program(**fields)],
        "targets": [target(form, identity=identity, **details, **features) for form in FORMS],
        "settings": [settings | {"implied": [digest]}],
        "kernel_sets": [{"kernels": [kernel], "constant_uses": [(32, 14)]}],
    }


def flatbuffer_cases():
    data = index_bytes(**full_index())

    def changed(position, layout, value):
        # Left uncompressed: versions of zstd compress some of these differently.
        plain = with_number(data, position, layout, value)
        return pack_of(index=Blob(plain, frame=frame(len(plain), block(RAW, plain))))

    root = follow(data, 0)
    name_field = locate(data, "programs", 0, "name")
    name, programs = follow(data, name_field), follow(data, locate(data, "programs"))
    yield good("every field", pack_of(index=data, version=2))
    yield good("empty index", Pack([Blob(encode_index({}))]))
    yield good("unknown fields", with_index(unknown="new", programs=[program(unknown="new")]))
    yield good("bytes after the index", pack_of(index=data + b"spare"))
    yield Vector("I1", "one byte", pack_of(index=b"\0"))
    yield Vector("I1", "only the identifier", pack_of(index=data[:8]))
    yield Vector("I1", "cut in half", pack_of(index=data[: len(data) // 2]))
    yield Vector("I1", "identifier", changed(4, "4s", b"CLPX"))
    yield Vector("I1", "root offset 0", changed(0, "<I", 0))
    yield Vector("I1", "root at the end", changed(0, "<I", len(data)))
    yield Vector("I1", "root not aligned", changed(0, "<I", root + 2))
    yield Vector("I1", "vtable before the start", changed(root, "<i", root + 2))
    yield Vector("I1", "vtable past the end", changed(root, "<i", -len(data)))
    yield Vector("I1", "vtable of odd size", changed(vtable_of(data, root), "<H", 13))
    yield Vector("I1", "vtable too long", changed(vtable_of(data, root), "<H", 0xFFFE))
    yield Vector("I1", "field past the end", changed(vtable_of(data, root) + 4, "<H", 0xFFFC))
    yield Vector("I1", "field offset 0", changed(name_field, "<I", 0))
    yield Vector("I1", "offset backwards", changed(name_field, "<I", MOST_32 - 3))
    yield Vector("I1", "string not terminated", changed(name + 4 + len("work"), "<B", 33))
    yield Vector("I1", "string past the end", changed(name, "<I", len(data)))
    yield Vector("I1", "string size wraps", changed(name, "<I", MOST_32))
    yield Vector("I1", "list past the end", changed(programs, "<I", len(data) // 4))
    yield Vector("I1", "list size wraps", changed(programs, "<I", 2**30 + 1))
    yield Vector("I1", "element past the end", changed(programs + 4, "<I", len(data)))

    # One 64-bit value, moved to the end of the index and 4 bytes off its alignment.
    field = locate(data, "programs", 0, "variants", 0, "entries", 0, "constants")
    padded = data + bytes(-len(data) % 8)
    moved = with_number(padded, field, "<I", len(padded) - field) + struct.pack("<IQ", 1, 5)
    yield Vector("I1", "constant values not aligned", pack_of(index=moved))

    for what, fields in {
        "program name": {"programs": [program(None)]},
        "variant options": {"programs": [program(variants=[variant(None)])]},
        "constant name": {"programs": [program(constants=[{}])]},
        "target name": {"targets": [{"form": "Spirv"}]},
        "define name": {"settings": [{"defines": [{"value": "1"}]}]},
        "define value": {"settings": [{"defines": [{"name": "N"}]}]},
        "kernel name": {"kernel_sets": [{"kernels": [{}]}]},
        "argument name": {
            "kernel_sets": [{"kernels": [{"name": "k", "arguments": [{"type": ""}]}]}]
        },
        "argument type": {
            "kernel_sets": [{"kernels": [{"name": "k", "arguments": [{"name": ""}]}]}]
        },
    }.items():
        yield Vector("I1", f"no {what}", with_index(**fields))


def program_cases():
    yield good("digests are not checked", with_index(payloads=[bytes(32)]))
    yield Vector("I2", "no digests", with_index(payloads=None))
    yield Vector("I2", "one too many", with_index(payloads=[bytes(32)] * 2))
    yield Vector("I3", "next form", with_index(targets=[target(len(FORMS))]))
    yield Vector("I3", "unused target of form 255", with_index(targets=[target(), target(255)]))
    yield good("empty identity", with_entry("DriverBinary"))
    yield good("cubin without identity", with_index(targets=[target("Cubin")]))
    for form in ("DriverBinary", "DriverObject"):
        yield Vector("I4", form, with_index(targets=[target(form)]))
    yield Vector("I4", "form left out", with_index(targets=[target(None)]))

    names = ("B", "a", "k", "k\0", "k_1", "é")
    yield good("names in byte order", with_programs(*map(program, names)))
    yield good("program without variants", with_programs(program(variants=None)))
    yield Vector("I5", "empty name", with_programs(program("")))
    yield Vector("I5", "same name twice", with_programs(program(), program()))
    yield Vector("I5", "longer name first", with_programs(program("k_1"), program("k")))
    yield Vector("I5", "in signed order", with_programs(program("é"), program("a")))
    yield good("256 constants", with_programs(program(constants=constants(1) * 256)))
    yield Vector("I6", "257 constants", with_programs(program(constants=constants(1) * 257)))

    def typed(*types):
        return with_programs(program(constants=[{"name": f"C{n}", "type": n} for n in types]))

    yield good("every type of constant", typed(*range(len(ENUMS["ConstantType"]))))
    yield Vector("I7", "next type", typed(len(ENUMS["ConstantType"])))
    yield Vector("I7", "second is 255", typed(0, 255))
    yield good("variants in byte order", with_variants("", "-DN=10", "-DN=2", "-DN=é"))
    yield good("variant without entries", with_programs(program(variants=[variant(entries=None)])))
    yield Vector("I8", "in numeric order", with_variants("-DN=2", "-DN=10"))
    yield Vector("I8", "same options twice", with_variants("-DN=1", "-DN=1"))
    yield Vector("I8", "no options twice", with_variants("", ""))
    yield Vector("I9", "200001 entries", with_entry_count(200_001))


def entry_cases():
    for field, listed in {
        "target": "targets",
        "settings": "settings",
        "kernels": "kernel_sets",
    }.items():
        yield Vector("I10", f"{field} one past the end", with_entry(**{field: 1}))
        yield Vector("I10", f"{field} minus 1", with_entry(**{field: MOST_32}))
        yield Vector("I10", f"no list of {field}", with_index(**{listed: None}))
    yield Vector("I11", "the index", with_entry(blob=0))
    yield Vector("I11", "one past the end", with_entry(blob=2))
    yield Vector("I11", "minus 1", with_entry(blob=MOST_32))
    late = variant("-DN=2", entries=[entry(), entry(blob=2)])
    yield Vector(
        "I11", "last entry", with_programs(program("a"), program(variants=[variant(), late]))
    )

    for form in FORMS:
        if form in ("Ptx", "Spirv"):
            yield good(f"open constants in {form}", with_entry(form, 2))
        else:
            yield Vector("I12", f"open constants in {form}", with_entry(form, 2))
    yield good("constants built in", with_entry("Cubin", 2, constants=[0, 2**64 - 1]))
    uses = [{"constant_uses": [(0, 0)]}]
    yield Vector("I12", "a use without a constant", with_index(kernel_sets=uses))
    yield Vector("I12", "too few", with_entry("Spirv", 2, constants=[1]))
    yield Vector("I12", "too many", with_entry("Cubin", 2, constants=[1, 2, 3]))
    yield Vector("I12", "program has none", with_entry("Ptx", 0, constants=[1]))

    last = len(PAYLOAD) - 16
    yield good("patches at both ends", with_entry("Ptx", 2, patches=[(0, 0), (1, last)]))
    yield good("empty list of patches", with_entry("Spirv", 1, patches=[]))
    yield Vector("I13", "in Spirv", with_entry("Spirv", 1, patches=[(0, 0)]))
    yield Vector("I13", "in Cubin", with_entry("Cubin", 1, constants=[1], patches=[(0, 0)]))
    yield Vector("I13", "with values", with_entry("Ptx", 1, constants=[1], patches=[(0, 0)]))
    yield Vector("I14", "constant one past the end", with_entry("Ptx", 2, patches=[(2, 0)]))
    yield Vector("I14", "program has no constants", with_entry("Ptx", 0, patches=[(0, 0)]))
    yield Vector("I14", "a byte outside", with_entry("Ptx", 1, patches=[(0, 0), (0, last + 1)]))
    yield Vector("I14", "offset wraps", with_entry("Ptx", 1, patches=[(0, MOST_32 - 7)]))

    names = {"file": "a.cl", "header_file": "a.h", "header": "int f(int);"}
    library, text = names | {"opening": 1, "line_count": 2}, (1, 2, 3, 4, 5)
    one_file = program(library=library, texts=[text])
    yield good("library", with_index(programs=[one_file], kernel_sets=[{"declarations": "x"}]))
    yield Vector("I15", "no text", with_programs(program(library=library)))
    yield Vector("I15", "two texts", with_programs(program(library=library, texts=[text] * 2)))
    yield Vector("I16", "a cubin", with_index(programs=[one_file], targets=[target("Cubin")]))
