"""Rules S, H and P."""

from reader import crypto

from . import keys
from .vector import ANOTHER, PAYLOAD, Vector, good, index_bytes, pack_of, with_payload
from .writer import Blob, Pack, flipped, with_number

MIB, GIB = 1 << 20, 1 << 30
MOST_32, MOST_64 = 2**32 - 1, 2**64 - 1
GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493  # of Ed25519


def signature_cases():
    header, signature, blobs = pack_of().parts()
    plain = header + signature + blobs

    def sized(size):
        return with_number(plain, 12, "<I", size)

    def signed(other):
        return header + other + blobs

    def signed_over(message):
        return signed(keys.signer("first").sign(message).signature)

    yield good("plain", pack_of())
    yield good("second signer", pack_of(signer="second"))
    yield Vector("S1", "empty", b"")
    yield Vector("S1", "seven bytes", plain[:7])
    yield Vector("S1", "source text", b"kernel void work(global int* out) { *out = 1; }\n" * 4)
    yield Vector("S1", "top bit stripped", b"\x09" + plain[1:])
    yield Vector("S1", "newline made CRLF", plain[:7] + b"\r" + plain[7:])
    yield Vector("S1", "after a BOM", b"\xef\xbb\xbf" + plain)
    yield Vector("S3", "only the magic", plain[:8])
    yield Vector("S3", "103 bytes", plain[:103])
    yield Vector("S4", "version 0", pack_of(version=0))
    yield good("version 2", pack_of(version=2))
    yield good("version 3", pack_of(version=3))
    yield Vector("S4", "version 4", pack_of(version=4))
    yield Vector("S4", "version 65537", pack_of(version=0x10001))
    yield Vector("S5", "one byte over", sized(16 * MIB + 1))
    yield Vector("S5", "wraps with the signature", sized(MOST_32 - 63))
    yield Vector("S6", "header of 16 MiB in a small file", sized(16 * MIB))
    yield Vector("S6", "header size 0", sized(0))
    yield Vector("S6", "header size 103", sized(103))
    yield Vector("S6", "104 bytes", plain[:104])
    yield Vector("S6", "no signature", header)
    yield Vector("S6", "signature one byte short", header + signature[:-1])
    yield Vector("S7", "stranger", pack_of(signer="stranger"))
    yield Vector("S7", "last byte of the id", flipped(plain, 47))
    yield Vector(
        "S8", "stranger under a trusted id", pack_of(signer="stranger", named_signer="first")
    )
    yield Vector("S8", "the other trusted key", pack_of(signer="second", named_signer="first"))
    yield Vector("S8", "header size 104", sized(104))
    yield Vector("S8", "changed R", signed(flipped(signature, 0)))
    yield Vector("S8", "changed S", signed(flipped(signature, 32)))
    yield Vector("S8", "all zeros", signed(bytes(64)))
    unreduced = int.from_bytes(signature[32:], "little") + GROUP_ORDER
    yield Vector("S8", "S not reduced", signed(signature[:32] + unreduced.to_bytes(32, "little")))
    yield Vector("S8", "over the header itself", signed_over(header))
    yield Vector("S8", "without the label", signed_over(crypto.sha256(header)))
    fields = {"commitment": 48, "release": 80, "interface": 88, "flags": 92, "blob count": 99}
    fields |= {"product": 104, "wrapped key": 180, "last hash": len(header) - 1}
    for name, position in fields.items():
        yield Vector("S8", f"changed {name}", flipped(plain, position))


def p256_cases():
    header, signature, blobs = pack_of(signer="p256", version=3).parts()
    yield good("p256 signer", pack_of(signer="p256", version=3))
    order = crypto.P256_ORDER.to_bytes(32, "big")
    for what, other in {
        "high s": keys.negated(signature),
        "changed r": flipped(signature, 31),
        "changed s": flipped(signature, 63),
        "all zeros": bytes(64),
        "r is the order": order + signature[32:],
        "over the header itself": keys.sign("p256", header),
    }.items():
        yield Vector("S8", f"p256 {what}", header + other + blobs)
    yield Vector("S8", "ed25519 under a p256 id", pack_of(signer="first", named_signer="p256"))
    yield Vector("S8", "p256 under an ed25519 id", pack_of(signer="p256", named_signer="first"))
    yield Vector("S7", "an issuer of licenses", pack_of(signer="shop"))


def field_cases():
    yield good("development flag", pack_of(flags=1))
    yield Vector("H1", "bit 1", pack_of(flags=2))
    yield Vector("H1", "bits 0 and 31", pack_of(flags=0x8000_0001))
    yield good("product of 1 byte", pack_of(product=b"x"))
    yield good("product of 255 bytes", pack_of(product=b"x" * 255))
    yield Vector("H2", "product of 256 bytes", pack_of(product=b"x" * 256))
    yield Vector("H2", "claims 257 recipients", pack_of(recipient_count=257))
    yield Vector("H2", "claims 200002 blobs", pack_of(blob_count=200_002))
    yield Vector("H2", "blob count wraps the header size", pack_of(blob_count=2**30 + 2))
    yield Vector("H3", "no product", pack_of(product=b""))
    yield Vector("H3", "no recipient", pack_of(recipients=[]))
    yield Vector("H3", "no blob", Pack([]))
    yield Vector("H4", "a byte to spare", pack_of(header_padding=b"\0"))
    yield Vector("H4", "a record to spare", pack_of(blob_count=1))
    yield Vector("H4", "a byte short", pack_of(product_size=8))
    yield Vector("H4", "claims 256 recipients", pack_of(recipient_count=256))
    yield Vector("H4", "claims 200001 blobs", pack_of(blob_count=200_001))
    yield good("product in UTF-8", pack_of(product="Café ~ 写真".encode()), product="Café ~ 写真")
    yield good("product not in UTF-8", pack_of(product=b"Caf\xe9"))
    for name, byte in {"NUL": 0, "newline": 10, "escape": 27, "1F": 31, "delete": 127}.items():
        yield Vector("H5", name, pack_of(product=b"Example" + bytes([byte])))


def record_cases():
    index, size = index_bytes(), len(pack_of().stored(0))
    yield Vector("H6", "index a byte over", pack_of(index=Blob(index, plain_size=64 * MIB + 1)))
    yield Vector("H6", "payload a byte over", with_payload(plain_size=GIB + 1))
    yield Vector("H6", "payload of 4 GiB", with_payload(plain_size=MOST_32))
    yield Vector("H7", "empty index", pack_of(index=b""))
    yield Vector("H7", "empty payload", pack_of(Blob(b"")))
    yield Vector("H8", "nothing stored", with_payload(stored=b""))
    yield Vector("H8", "only a tag", with_payload(frame=b""))
    yield Vector("H8", "a byte over", pack_of(Blob(bytes(256), stored=bytes(256 + 2 + 1025))))
    yield Vector("B2", "the most that H8 allows", pack_of(Blob(bytes(256), stored=bytes(1282))))
    yield Vector("H8", "claims 4 GiB stored", with_payload(stored_size=MOST_32))
    yield Vector("H9", "index not at 0", pack_of(index=Blob(index, offset=1)))
    yield Vector("H9", "overlap by a byte", with_payload(offset=size - 1))
    yield Vector("H9", "payload on the index", with_payload(offset=0))
    yield Vector("H9", "gap of a byte", with_payload(offset=size + 1))
    yield Vector("H9", "wraps 32 bits", with_payload(offset=2**32 + size))
    yield Vector("H9", "wraps 64 bits", with_payload(offset=MOST_64 - 63))

    def based(*bases):
        return pack_of(*(Blob(PAYLOAD + bytes([n]), base) for n, base in enumerate(bases)))

    yield good("delta", pack_of(Blob(PAYLOAD), Blob(ANOTHER, base=1)))
    yield good("deltas on two bases", based(0, 0, 1, 2, 1))
    yield Vector("H10", "index with a base", pack_of(index=Blob(index, base=1)))
    yield Vector("H10", "its own base", based(1))
    yield Vector("H10", "later base", based(2, 0))
    yield Vector("H10", "cycle", based(2, 1))
    yield Vector("H10", "chain", based(0, 1, 2))
    yield Vector("H10", "base past the table", based(0, MOST_32))

    header, signature, blobs = pack_of().parts()
    yield Vector("H11", "no blobs", header + signature)
    yield Vector("H11", "a byte short", header + signature + blobs[:-1])
    yield Vector("H11", "a byte after the end", header + signature + blobs + b"\0")
    yield Vector("H11", "two packs joined", (header + signature + blobs) * 2)
    yield Vector("H11", "claims 1 GiB stored", with_payload(plain_size=GIB, stored_size=GIB))
    # Four sizes of 2^30 add up to 0 in 32 bits.
    sizes = {"stored_size": GIB, "plain_size": GIB}
    huge = [Blob(PAYLOAD, stored=b"", offset=size + n * GIB, **sizes) for n in range(4)]
    yield Vector("H11", "sizes wrap 32 bits", pack_of(*huge, index=index))


def policy_cases():
    yield good("all as expected", pack_of(), product="Example", release=7, interface=3)
    yield good("newer than needed", pack_of(release=2**32), release=8)
    yield good("largest numbers", pack_of(release=MOST_64, interface=MOST_32), release=MOST_64)
    yield good("release and interface 0", pack_of(release=0, interface=0))
    for name, product in {"case": "example", "prefix": "Exam", "longer": "Example 2"}.items():
        yield Vector("P1", name, pack_of(), product=product)
    yield Vector("P1", "before P2 and P3", pack_of(), product="Other", release=8, interface=4)
    yield Vector("P2", "one too old", pack_of(), release=8)
    yield Vector("P2", "equal in 32 bits", pack_of(), release=2**32 + 7)
    yield Vector("P3", "older", pack_of(), interface=4)
    yield Vector("P3", "newer", pack_of(), interface=2)
    yield Vector("P3", "0 in the pack", pack_of(interface=0), interface=1)
    yield Vector("P3", "before the key", pack_of(recipients=[bytes(112)]), interface=2)
