"""Vectors at and just past the limits, where that takes a large file or a long read."""

from .index_cases import with_entry_count, with_programs, with_table_count
from .vector import PAYLOAD, Vector, good, index_bytes, pack_of, program, variant
from .writer import Blob, Recipient

MIB, GIB = 1 << 20, 1 << 30


def large_cases():
    yield Vector("S2", "a byte over", pack_of(), file_size=64 * GIB + 1)
    yield Vector("H11", "file of 64 GiB", pack_of(), file_size=64 * GIB)
    room = 16 * MIB - len(pack_of().parts()[0])
    yield Vector("H4", "signed header of 16 MiB", pack_of(header_padding=bytes(room)))
    yield Vector("S5", "signed header a byte over", pack_of(header_padding=bytes(room + 1)))

    strangers = [bytes(112)] * 255
    yield good("256 recipients", pack_of(recipients=[*strangers, Recipient()]))
    yield Vector("H2", "257 recipients", pack_of(recipients=[*strangers, Recipient(), Recipient()]))

    # These payloads are never reached: K1 shows that the header's rules have passed.
    filler = Blob(PAYLOAD, stored=bytes(17), digest=bytes(32))
    for rule, count in (("K1", 200_001), ("H2", 200_002)):
        pack = pack_of(*[filler] * (count - 1), index=b"index", recipients=[bytes(112)])
        yield Vector(rule, f"{count} blobs", pack)

    yield good("index of 64 MiB", pack_of(index=index_bytes().ljust(64 * MIB, b"\0")))
    yield good("4000000 tables", with_table_count(4_000_000))
    yield Vector("I1", "4000001 tables", with_table_count(4_000_001))
    variants = [variant(f"{n:04x}", entries=None) for n in range(65_536)]
    yield good("65536 variants", with_programs(program(variants=variants)))
    yield Vector("I6", "65537 variants", with_programs(program(variants=[variant()] * 65_537)))
    yield good("200000 entries", with_entry_count(200_000))
