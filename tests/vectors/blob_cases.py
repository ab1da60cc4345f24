"""Rules B."""

import struct

from reader import crypto
from reader.frame import MAGIC

from . import keys
from .vector import ANOTHER, PAYLOAD, Vector, good, index_bytes, pack_of, with_payload
from .writer import PACK_KEY, Blob, compress, encrypt, flipped, seal_blob

RAW, RLE, COMPRESSED, RESERVED = range(4)
SKIPPABLE = struct.pack("<II", 0x184D2A50, 4) + b"skip"
LARGEST_BLOCK = 128 << 10


def block(kind, content, size=None, last=True):
    size = len(content) if size is None else size
    return (size << 3 | kind << 1 | last).to_bytes(3, "little") + content


def frame(size, *blocks, flags=0, window_log=17, dictionary=b""):
    """A frame by hand, with a window and an 8-byte content size."""
    descriptor = bytes([0xC0 | flags | len(dictionary), window_log - 10 << 3])
    return MAGIC + descriptor + dictionary + struct.pack("<Q", size) + b"".join(blocks)


def bomb(stated_size):
    """A frame of 1 KiB that expands to 31 MiB."""
    blocks = [block(RLE, b"\0", LARGEST_BLOCK, last=n == 249) for n in range(250)]
    return frame(stated_size, *blocks)


def faults(number, plain):
    """Each way to spoil a blob: the rule, a name, and the blob's fields."""
    right, size = compress(plain), len(plain)
    stored, whole = seal_blob(number, right), block(RAW, plain)
    key, signed = crypto.blob_key(PACK_KEY, number), crypto.sha256(stored)
    checked = compress(plain, write_checksum=True)
    forged = seal_blob(number, compress(flipped(plain, -1)))

    yield "B1", "changed", {"stored": flipped(stored, 0), "digest": signed}
    yield "B1", "wrong hash", {"digest": flipped(signed, 31)}
    yield "B2", "changed tag", {"stored": flipped(stored, -1)}
    yield "B3", "not compressed", {"frame": plain}
    yield "B3", "a byte after the frame", {"frame": right + b"\0"}
    yield "B4", "a byte under the plain size", {"plain_size": size + 1}
    yield "B5", "bomb", {"frame": bomb(size)}
    if number == 0:
        yield "B4", "claims 64 MiB", {"plain_size": 64 << 20}
        return
    yield "B1", "changed tag", {"stored": flipped(stored, -1), "digest": signed}
    yield "B1", "sealed again with the pack key", {"stored": forged, "digest": signed}
    yield "B1", "hash of the plaintext", {"digest": crypto.sha256(plain)}
    yield "B2", "changed", {"stored": flipped(stored, 0)}
    yield "B2", "not encrypted", {"stored": right + bytes(16)}
    yield "B2", "under the key of the index", {"stored": seal_blob(0, right)}
    yield "B2", "under the pack key", {"stored": encrypt(PACK_KEY, bytes(12), right)}
    yield "B2", "nonce 1", {"stored": encrypt(key, bytes(11) + b"\1", right)}
    yield "B2", "associated data", {"stored": encrypt(key, bytes(12), right, b"\0")}
    yield "B3", "one byte", {"frame": MAGIC[:1]}
    yield "B3", "only the magic", {"frame": MAGIC}
    yield "B3", "legacy magic", {"frame": b"\x27" + right[1:]}
    yield "B3", "a byte short", {"frame": right[:-1]}
    yield "B3", "second frame", {"frame": right + compress(b"")}
    yield "B3", "skippable frame", {"frame": SKIPPABLE}
    yield "B3", "skippable frame before", {"frame": SKIPPABLE + right}
    yield "B3", "skippable frame after", {"frame": right + SKIPPABLE}
    yield "B3", "reserved bit", {"frame": frame(size, whole, flags=0x08)}
    yield "B3", "reserved block", {"frame": frame(size, block(RESERVED, plain))}
    yield "B3", "no last block", {"frame": frame(size, block(RAW, plain, last=False))}
    yield "B3", "no checksum where stated", {"frame": checked[:-4]}
    yield "B3", "window of 4 GiB", {"frame": frame(size, whole, window_log=32)}
    yield "B4", "a byte over the plain size", {"plain_size": size - 1}
    yield "B4", "claims 1 GiB", {"plain_size": 1 << 30}
    yield "B4", "no size", {"frame": compress(plain, write_content_size=False)}
    yield "B4", "equal in 32 bits", {"frame": frame(2**32 + size, whole)}
    yield "B4", "honest bomb", {"frame": bomb(250 * LARGEST_BLOCK)}
    yield "B5", "a byte too few", {"frame": frame(size, block(RAW, plain[:-1]))}
    yield "B5", "a byte too many", {"frame": frame(size, block(RAW, plain + b"!"))}
    yield "B5", "bad block", {"frame": frame(size, block(COMPRESSED, b"\xff" * 20))}
    yield "B5", "wrong checksum", {"frame": flipped(checked, -1)}
    yield "B5", "names a dictionary", {"frame": frame(size, whole, dictionary=b"\7")}
    yield "B5", "delta without a base", {"frame": compress(plain, ANOTHER)}


def blob_cases():
    for rule, what, fields in faults(0, index_bytes()):
        pack = pack_of(index=Blob(index_bytes(), **fields))
        yield Vector(rule, f"index {what}", pack, in_index=True)
    for rule, what, fields in faults(1, PAYLOAD):
        yield Vector(rule, f"payload {what}", with_payload(**fields))

    first, second = (seal_blob(number, compress(PAYLOAD)) for number in (1, 2))
    header, signature, blobs = pack_of(Blob(PAYLOAD), Blob(PAYLOAD)).parts()
    swapped = blobs.replace(first + second, second + first)
    yield Vector("B1", "swapped blobs", header + signature + swapped)
    resigned = pack_of(Blob(PAYLOAD, stored=second), Blob(PAYLOAD, stored=first))
    yield Vector("B2", "swapped blobs signed again", resigned)
    delta = Blob(PAYLOAD, base=1, frame=compress(PAYLOAD, ANOTHER))
    yield Vector("B5", "base too short", pack_of(Blob(b"too short"), delta))

    size, noise = len(PAYLOAD), b"".join(keys.seed(str(n)) for n in range(10))
    halves = block(RAW, PAYLOAD[:9], last=False), block(RAW, PAYLOAD[9:])
    yield good("payload of 1 byte", pack_of(Blob(b"\0")))
    yield good("payload that does not compress", pack_of(Blob(noise)))
    yield good("payload of 256 KiB of zeros", pack_of(Blob(bytes(256 << 10))))
    yield good("frame with a checksum", with_payload(frame=compress(PAYLOAD, write_checksum=True)))
    yield good("frame of two raw blocks", with_payload(frame=frame(size, *halves)))
    yield good("window of 2 GiB", with_payload(frame=frame(size, *halves, window_log=31)))
    lookalike = struct.pack("<I", 0xEC30A437) + PAYLOAD
    yield good("base that starts like a dictionary", pack_of(Blob(lookalike), Blob(ANOTHER, 1)))
    yield good("base of 1 byte", pack_of(Blob(b"x"), Blob(PAYLOAD, 1, compress(PAYLOAD))))
