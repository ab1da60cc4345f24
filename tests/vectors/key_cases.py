"""Rules K."""

from reader import crypto

from . import keys
from .vector import Vector, good, pack_of
from .writer import PACK_KEY, Recipient, flipped

FIELD_PRIME = 2**255 - 19
LOW_ORDER_POINTS = {
    "0": 0,
    "1": 1,
    "p minus 1": FIELD_PRIME - 1,
    "p": FIELD_PRIME,
    "p plus 1": FIELD_PRIME + 1,
    "of order 8": 325606250916557431795983626356110631294008115727848805560023387167927233504,
}


def wrapped(*recipients):
    return pack_of(recipients=list(recipients))


def key_cases():
    ours = Recipient().encode(crypto.wrap_info(7, b"Example"))
    other_key = keys.seed("another pack key")
    yield good("second product key", wrapped(Recipient("second")))
    yield good("ours after a stranger", wrapped(Recipient("stranger"), ours))
    yield good("damaged stranger", wrapped(bytes(112), ours))
    yield good("damaged recipient after ours", wrapped(Recipient("second"), flipped(ours, 64)))
    yield Vector("K1", "stranger", wrapped(Recipient("stranger")))
    yield Vector("K1", "ours under another id", wrapped(flipped(ours, 31)))
    for name, point in LOW_ORDER_POINTS.items():
        enc = point.to_bytes(32, "little")
        yield Vector("K2", f"low-order point {name}", wrapped(Recipient(low_order_enc=enc)))
    for name, position in {"enc": 32, "ciphertext": 64, "tag": 111}.items():
        yield Vector("K2", f"changed {name}", wrapped(flipped(ours, position)))
    yield Vector("K2", "top bit of enc", wrapped(ours[:63] + bytes([ours[63] | 0x80]) + ours[64:]))
    yield Vector("K2", "wrapped for another key", wrapped(Recipient(wrapped_for="second")))
    yield Vector("K2", "from another release", pack_of(recipients=[ours], release=8))
    yield Vector("K2", "from another product", pack_of(recipients=[ours], product=b"Other"))
    yield Vector("K2", "no info", wrapped(Recipient(info=b"")))
    yield Vector("K2", "no second try", wrapped(flipped(ours, 64), Recipient("second")))
    yield Vector("K3", "changed", pack_of(commitment=flipped(crypto.commitment(PACK_KEY), 31)))
    yield Vector("K3", "is the pack key", pack_of(commitment=PACK_KEY))
    yield Vector("K3", "a key each", wrapped(Recipient(pack_key=other_key), Recipient("second")))
