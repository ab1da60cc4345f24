"""Rules B3 to B5: the zstd frame inside a blob (RFC 8878, section 3.1.1)."""

import zstandard

from .rules import Refused, require

MAGIC = b"\x28\xb5\x2f\xfd"
RLE_BLOCK, RESERVED_BLOCK = 1, 3
LARGEST_WINDOW_LOG = 31


def stated_size(frame):
    """Walks the frame to its end, and gives the content size in its header, if there is one."""
    position = 0

    def take(size):
        nonlocal position
        position += size
        require(position <= len(frame), "B3")
        return int.from_bytes(frame[position - size : position][:8], "little")

    require(frame.startswith(MAGIC), "B3")
    take(4)
    descriptor = take(1)
    require(not descriptor & 0x08, "B3")
    single_segment = bool(descriptor & 0x20)
    if not single_segment:
        require(10 + (take(1) >> 3) <= LARGEST_WINDOW_LOG, "B3")
    take((0, 1, 2, 4)[descriptor & 3])
    width = (int(single_segment), 2, 4, 8)[descriptor >> 6]
    size = take(width) + (256 if width == 2 else 0)

    last = False
    while not last:
        block = take(3)
        last, kind = block & 1, block >> 1 & 3
        require(kind != RESERVED_BLOCK, "B3")
        take(1 if kind == RLE_BLOCK else block >> 3)
    if descriptor & 0x04:
        take(4)
    require(position == len(frame), "B3")
    return size if width else None


def raw_dictionary(base):
    if base is None:
        return None
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def decompress(frame, plain_size, base):
    require(stated_size(frame) == plain_size, "B4")
    decoder = zstandard.ZstdDecompressor(raw_dictionary(base), 1 << LARGEST_WINDOW_LOG)
    try:
        plain = decoder.decompress(frame)
    except zstandard.ZstdError as error:
        raise Refused("B5", "DAMAGED") from error
    require(len(plain) == plain_size, "B5")
    return plain
