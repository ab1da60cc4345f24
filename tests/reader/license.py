"""Opens a license."""

import base64
import binascii
import datetime
import struct
from collections import namedtuple

from . import crypto
from .rules import require

FIXED = struct.Struct("<I32s32sQIBBB")
Fixed = namedtuple("Fixed", "version issuer recipient last_release last_day flags grants name_size")
EVERY_RELEASE = 2**64 - 1
BEGIN, END = b"-----BEGIN CLPACK LICENSE-----", b"-----END CLPACK LICENSE-----"
MACHINE_LABEL = b"clpack/1 machine"


def must(holds, rule):
    require(holds, rule, "LICENSE")


def squeezed(text):
    return text.translate(None, b" \t\r\n")


def signed_message(body):
    return b"clpack/1 license" + crypto.sha256(body)


def hpke_info(terms):
    return b"clpack/1 granted keys" + terms


def hpke_psk(machine):
    return crypto.hmac(MACHINE_LABEL, machine), MACHINE_LABEL


def as_text(fixed, customer, data):
    lines = [BEGIN, b"Customer: " + customer]
    if day := fixed.last_day:
        lines.append(b"Last day: %d-%02d-%02d" % (day // 10000, day // 100 % 100, day % 100))
    if fixed.last_release != EVERY_RELEASE:
        lines.append(b"Last release: %d" % fixed.last_release)
    if fixed.flags:
        lines.append(b"Machines: one")
    digits = base64.b64encode(data)
    lines += [b"Data:", *(digits[at : at + 64] for at in range(0, len(digits), 64)), END, b""]
    return b"\n".join(lines)


def data_of(file):
    text = squeezed(file.removeprefix(b"\xef\xbb\xbf"))
    must(text.startswith(squeezed(BEGIN)) and text.endswith(squeezed(END)), "L2")
    try:
        return base64.b64decode(text[: -len(squeezed(END))].split(b":")[-1], validate=True)
    except binascii.Error:
        return b""


def as_date(day):
    try:
        return datetime.date(day // 10000, day // 100 % 100, day % 100) if day >= 10**7 else None
    except ValueError:
        return None


def granted_keys(file, issuers, product_keys, machine=b"", release=0):
    """The raw keys that the license grants today. Raises Refused."""
    must(len(file) <= 65536, "L1")
    data = data_of(file)
    must(len(data) >= FIXED.size + 64, "L3")
    body, signature = data[:-64], data[-64:]
    fixed = Fixed(*FIXED.unpack_from(body))
    must(fixed.version == 1, "L4")
    issuer = {crypto.key_id(key): key for key in issuers}.get(fixed.issuer)
    must(issuer is not None, "L5")
    must(crypto.verifies(issuer, signed_message(body), signature), "L6")

    ids_at = FIXED.size + fixed.name_size
    enc_at = ids_at + 32 * fixed.grants
    customer = body[FIXED.size : ids_at]
    must(len(body) == enc_at + 32 + 32 * fixed.grants + 16, "L7")
    must(
        fixed.flags <= 1 and fixed.grants and (not fixed.last_day or as_date(fixed.last_day)), "L7"
    )
    must(customer and all(byte >= 0x20 and byte != 0x7F for byte in customer), "L7")
    must(
        squeezed(as_text(fixed, customer, data)) == squeezed(file.removeprefix(b"\xef\xbb\xbf")),
        "L8",
    )

    today = datetime.datetime.now(datetime.UTC).date()
    must(not fixed.last_day or today <= as_date(fixed.last_day), "L9")
    ours = {crypto.key_id(crypto.x25519_public(key)): key for key in product_keys}
    must(fixed.recipient in ours, "L10")
    enc, sealed = body[enc_at : enc_at + 32], body[enc_at + 32 :]
    psk = hpke_psk(machine) if fixed.flags else ()
    raw = crypto.hpke_open(ours[fixed.recipient], enc, hpke_info(body[:enc_at]), sealed, *psk)
    must(raw is not None, "L11")
    keys = [raw[at : at + 32] for at in range(0, len(raw), 32)]
    ids = b"".join(crypto.key_id(crypto.x25519_public(key)) for key in keys)
    must(ids == body[ids_at:enc_at], "L12")
    must(release <= fixed.last_release, "L13")
    return keys
