"""Writes packs, right or wrong. Whatever is left as None is computed as the format says."""

import struct
from dataclasses import dataclass, field

import nacl.bindings
import zstandard
from Cryptodome.Cipher import AES

from reader import crypto, pack
from reader.frame import raw_dictionary

from . import keys

PACK_KEY = keys.seed("pack key")


def given(value, otherwise):
    return otherwise if value is None else value


def encrypt(key, nonce, plain, associated=b""):
    return b"".join(
        AES.new(key, AES.MODE_GCM, nonce=nonce).update(associated).encrypt_and_digest(plain)
    )


def compress(plain, base=None, **options):
    return zstandard.ZstdCompressor(dict_data=raw_dictionary(base), **options).compress(plain)


def seal_blob(number, frame):
    return encrypt(crypto.blob_key(PACK_KEY, number), crypto.BLOB_NONCE, frame)


def flipped(data, position):
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


def with_number(data, position, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, position, value)
    return bytes(changed)


@dataclass
class Recipient:
    name: str = "first"
    pack_key: bytes = PACK_KEY
    wrapped_for: str | None = None
    info: bytes | None = None
    low_order_enc: bytes | None = None

    def encode(self, info):
        named = crypto.x25519_public(keys.product_key(self.name))
        public = crypto.x25519_public(keys.product_key(given(self.wrapped_for, self.name)))
        ephemeral = keys.seed("ephemeral for " + self.name)
        enc = given(self.low_order_enc, crypto.x25519_public(ephemeral))
        # With a low-order point the tag is right for the zeros that a careless reader would get.
        agreed = (
            bytes(32) if self.low_order_enc else nacl.bindings.crypto_scalarmult(ephemeral, public)
        )
        key, nonce = crypto.hpke_key_and_nonce(agreed, enc, public, given(self.info, info))
        return crypto.key_id(named) + enc + encrypt(key, nonce, self.pack_key)


@dataclass
class Blob:
    plain: bytes
    base: int = 0
    frame: bytes | None = None
    stored: bytes | None = None
    offset: int | None = None
    stored_size: int | None = None
    plain_size: int | None = None
    digest: bytes | None = None


@dataclass
class Pack:
    blobs: list  # the index first
    product: bytes = b"Example"
    release: int = 7
    interface: int = 3
    flags: int = 0
    recipients: list = field(default_factory=lambda: [Recipient()])  # or their bytes
    signer: str = "first"
    named_signer: str | None = None
    commitment: bytes = crypto.commitment(PACK_KEY)
    version: int = 1
    blob_count: int | None = None
    recipient_count: int | None = None
    product_size: int | None = None
    header_padding: bytes = b""

    def stored(self, number):
        blob = self.blobs[number]
        if blob.stored is not None:
            return blob.stored
        base = self.blobs[blob.base].plain if 0 < blob.base < len(self.blobs) else None
        return seal_blob(number, compress(blob.plain, base) if blob.frame is None else blob.frame)

    def header(self, stored_blobs):
        info = crypto.wrap_info(self.release, self.product)
        parts = [self.product]
        parts += [one if isinstance(one, bytes) else one.encode(info) for one in self.recipients]
        offset = 0
        for blob, stored in zip(self.blobs, stored_blobs, strict=True):
            record = (
                given(blob.offset, offset),
                given(blob.stored_size, len(stored)),
                given(blob.plain_size, len(blob.plain)),
                blob.base,
                blob.digest or crypto.sha256(stored),
            )
            parts.append(pack.RECORD.pack(*record))
            offset += len(stored)
        rest = b"".join(parts) + self.header_padding
        fixed = pack.Fixed(
            magic=pack.MAGIC,
            version=self.version,
            size=pack.FIXED.size + len(rest),
            signer=crypto.key_id(keys.public_key(self.named_signer or self.signer)),
            commitment=self.commitment,
            release=self.release,
            interface=self.interface,
            flags=self.flags,
            blobs=given(self.blob_count, len(self.blobs)),
            recipients=given(self.recipient_count, len(self.recipients)),
            product_size=given(self.product_size, len(self.product)),
        )
        return pack.FIXED.pack(*fixed) + rest

    def parts(self):
        """The header, the signature and the blobs."""
        stored_blobs = [self.stored(number) for number in range(len(self.blobs))]
        header = self.header(stored_blobs)
        signature = keys.sign(self.signer, crypto.signed_message(header))
        return header, signature, b"".join(stored_blobs)

    def __bytes__(self):
        return b"".join(self.parts())
