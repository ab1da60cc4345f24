"""Opens a pack, stage by stage."""

import os
import struct
from collections import namedtuple

from . import crypto
from .frame import decompress
from .index import read_index
from .rules import Stage, require

MAGIC = bytes.fromhex("89434C5041434B0A")
FIXED = struct.Struct("<8sII32s32sQIIIHH")
RECIPIENT = struct.Struct("<32s32s48s")
RECORD = struct.Struct("<QIII32s")
SIGNATURE_SIZE = 64
MIB, GIB = 1 << 20, 1 << 30

Fixed = namedtuple(
    "Fixed",
    "magic version size signer commitment release interface flags blobs recipients product_size",
)
Record = namedtuple("Record", "offset stored_size plain_size base digest")


class Pack:
    """`file` is open for reading bytes; the keys are raw. Raises Refused."""

    def __init__(self, file, trusted, product_keys, product=None, release=0, interface=0):
        self.file = file
        self.file_size = file.seek(0, os.SEEK_END)
        with Stage("signature"):
            header = self.signed_header(trusted)
        with Stage("header"):
            self.parse_header(header)
            self.check_records()
        with Stage("policy"):
            require(product in (None, self.product), "P1", "WRONG_PRODUCT")
            require(self.fixed.release >= release, "P2", "OLD_RELEASE")
            require(interface in (0, self.fixed.interface), "P3", "WRONG_INTERFACE")
        with Stage("key"):
            self.pack_key = self.unwrap(product_keys)
        with Stage("index"):
            self.index = read_index(self.blob(0), [record.plain_size for record in self.records])

    def payload(self, number):
        with Stage("payload"):
            return self.blob(number)

    def payloads(self):
        return [self.payload(number) for number in range(1, len(self.records))]

    def read(self, offset, size):
        self.file.seek(offset)
        return self.file.read(size)

    def signed_header(self, trusted):
        start = self.read(0, 48)
        require(start[:8] == MAGIC, "S1", "NOT_A_PACK")
        require(self.file_size <= 64 * GIB, "S2", "LIMIT")
        require(self.file_size >= FIXED.size, "S3")
        version, size, signer = struct.unpack("<8xII32s", start)
        require(version in (1, 2, 3), "S4", "UNSUPPORTED")
        require(size <= 16 * MIB, "S5", "LIMIT")
        require(FIXED.size <= size <= self.file_size - SIGNATURE_SIZE, "S6")
        key = {crypto.key_id(key): key for key in trusted}.get(signer)
        require(key is not None, "S7", "UNTRUSTED_SIGNER")
        header = start + self.read(48, size - 48)
        signature = self.read(size, SIGNATURE_SIZE)
        require(crypto.verifies(key, crypto.signed_message(header), signature), "S8")
        return header

    def parse_header(self, header):
        self.fixed = fixed = Fixed(*FIXED.unpack_from(header))
        require(fixed.flags <= 1, "H1", "UNSUPPORTED")
        require(fixed.product_size <= 255, "H2", "LIMIT")
        require(fixed.recipients <= 256 and fixed.blobs <= 200_001, "H2", "LIMIT")
        require(fixed.product_size and fixed.recipients and fixed.blobs, "H3")
        recipients_at = FIXED.size + fixed.product_size
        records_at = recipients_at + fixed.recipients * RECIPIENT.size
        require(len(header) == records_at + fixed.blobs * RECORD.size, "H4")
        self.product = header[FIXED.size : recipients_at]
        require(all(byte >= 0x20 and byte != 0x7F for byte in self.product), "H5")
        self.recipients = list(RECIPIENT.iter_unpack(header[recipients_at:records_at]))
        self.records = [Record(*fields) for fields in RECORD.iter_unpack(header[records_at:])]
        self.blobs_at = len(header) + SIGNATURE_SIZE

    def check_records(self):
        end = 0
        for number, (offset, stored, plain, base, _) in enumerate(self.records):
            require(plain <= (GIB if number else 64 * MIB), "H6", "LIMIT")
            require(plain != 0, "H7")
            require(crypto.TAG_SIZE < stored <= plain + plain // 128 + 1024, "H8")
            require(offset == end, "H9")
            require(base == 0 or (base < number and self.records[base].base == 0), "H10")
            end += stored
        require(self.blobs_at + end == self.file_size, "H11")

    def unwrap(self, product_keys):
        ours = {crypto.key_id(crypto.x25519_public(key)): key for key in product_keys}
        recipient = next((fields for fields in self.recipients if fields[0] in ours), None)
        require(recipient is not None, "K1", "WRONG_KEY")
        key_id, enc, sealed = recipient
        info = crypto.wrap_info(self.fixed.release, self.product)
        pack_key = crypto.hpke_open(ours[key_id], enc, info, sealed)
        require(pack_key is not None, "K2")
        require(crypto.commitment(pack_key) == self.fixed.commitment, "K3")
        return pack_key

    def blob(self, number):
        record = self.records[number]
        base = self.blob(record.base) if record.base else None
        stored = self.read(self.blobs_at + record.offset, record.stored_size)
        require(crypto.sha256(stored) == record.digest, "B1")
        frame = crypto.decrypt(crypto.blob_key(self.pack_key, number), crypto.BLOB_NONCE, stored)
        require(frame is not None, "B2")
        return decompress(frame, record.plain_size, base)
