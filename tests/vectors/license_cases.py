"""Rules L. Whatever a case leaves as None is computed as the format says."""

from dataclasses import dataclass

import nacl.bindings

from reader import crypto, license

from . import keys
from .writer import encrypt, flipped, given


def id_of(name):
    return crypto.key_id(crypto.x25519_public(keys.product_key(name)))


@dataclass
class License:
    grants: tuple = ("pro",)
    customer: bytes = b"Acme Imaging"
    last_day: int = 0
    last_release: int = license.EVERY_RELEASE
    machine: bytes = b""
    to: str = "first"
    issuer: str = "shop"
    version: int = 1
    named_issuer: str | None = None
    flags: int | None = None
    sealed_for: str | None = None
    sealed_keys: tuple | None = None
    info: bytes | None = None
    padding: bytes = b""

    def fixed(self):
        return license.Fixed(
            self.version,
            crypto.key_id(keys.public_key(self.named_issuer or self.issuer)),
            id_of(self.to),
            self.last_release,
            self.last_day,
            given(self.flags, int(bool(self.machine))),
            len(self.grants),
            len(self.customer),
        )

    def terms(self):
        return license.FIXED.pack(*self.fixed()) + self.customer + b"".join(map(id_of, self.grants))

    def body(self):
        public = crypto.x25519_public(keys.product_key(self.sealed_for or self.to))
        ephemeral = keys.seed("ephemeral for a license")
        enc = crypto.x25519_public(ephemeral)
        agreed = nacl.bindings.crypto_scalarmult(ephemeral, public)
        info = given(self.info, license.hpke_info(self.terms()))
        psk = license.hpke_psk(self.machine) if self.machine else ()
        raw = b"".join(map(keys.product_key, self.sealed_keys or self.grants))
        sealed = encrypt(*crypto.hpke_key_and_nonce(agreed, enc, public, info, *psk), raw)
        return self.terms() + enc + sealed + self.padding

    def signature(self):
        return keys.sign(self.issuer, license.signed_message(self.body()))

    def text(self, data=None):
        data = given(data, self.body() + self.signature())
        return license.as_text(self.fixed(), self.customer, data)


@dataclass
class Case:
    rule: str | None
    what: str
    file: License | bytes
    machine: str = ""  # what the reader is told
    release: int = 7

    @property
    def name(self):
        return f"{self.rule or 'good'}-{self.what}".lower().replace(" ", "-")

    def text(self):
        return self.file if isinstance(self.file, bytes) else self.file.text()

    def grants(self):
        return ",".join(id_of(name).hex() for name in getattr(self.file, "grants", ("pro",)))


def text_cases():
    plain = License().text()
    yield Case(None, "crlf and a bom", b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n"))
    yield Case(None, "on one line", plain.replace(b"\n", b" "))
    yield Case(None, "wrapped", b" \n\t".join(plain[at : at + 7] for at in range(0, len(plain), 7)))
    yield Case(None, "64 KiB", plain.ljust(65536, b"\n"))
    yield Case("L1", "one byte over", plain.ljust(65537, b"\n"))
    yield Case("L2", "empty", b"")
    yield Case("L2", "text before", b"Dear customer,\n" + plain)
    yield Case("L2", "text after", plain + b"Regards\n")
    yield Case("L2", "cut short", plain[:-40])
    yield Case("L2", "utf-16", plain.decode().encode("utf-16"))
    yield Case("L3", "no data", License().text(b""))
    yield Case("L3", "146 bytes", License().text(License().body()[:146]))
    yield Case("L3", "not base64", plain.replace(b"Data:\nA", b"Data:\n*"))
    dated = License(last_day=9000_01_01, last_release=9).text()
    yield Case("L8", "another customer", plain.replace(b"Acme", b"Apex"))
    yield Case("L8", "a later day", dated.replace(b"9000-01", b"9001-01"))
    yield Case("L8", "without a term", dated.replace(b"Last release: 9\n", b""))
    yield Case("L8", "two licenses", plain + plain)
    padded = License(customer=b"Acme").text()
    at = padded.index(b"=") - 1
    yield Case("L8", "spare bits", padded[:at] + bytes([padded[at] + 1]) + padded[at + 1 :])


def signature_cases():
    plain, p256 = License(), License(issuer="p256-shop")
    body = plain.body()
    yield Case(None, "plain", plain)
    yield Case(None, "p256 issuer", p256)
    yield Case("L4", "version 0", License(version=0))
    yield Case("L4", "version 2", License(version=2))
    yield Case("L5", "stranger", License(issuer="stranger"))
    yield Case("L5", "a signer of packs", License(issuer="first"))
    yield Case("L6", "stranger under a trusted id", License(issuer="stranger", named_issuer="shop"))
    yield Case("L6", "changed term", plain.text(flipped(body, 70) + plain.signature()))
    yield Case("L6", "changed keys", plain.text(flipped(body, len(body) - 1) + plain.signature()))
    yield Case("L6", "as a pack", plain.text(body + keys.sign("shop", crypto.signed_message(body))))
    yield Case("L6", "p256 high s", p256.text(p256.body() + keys.negated(p256.signature())))


def term_cases():
    bound = License(machine="büro 7".encode())
    yield Case(None, "two keys", License(grants=("pro", "extra"), to="second"))
    yield Case(None, "odd customer", License(customer="Müller: Data: -----END".encode()))
    yield Case(None, "every term", License(last_day=9999_12_31, last_release=7, machine=b"7"), "7")
    yield Case(None, "its machine", bound, "büro 7")
    yield Case(None, "any machine", License(), "büro 7")
    yield Case("L7", "a spare byte", License(padding=b"\0"))
    yield Case("L7", "unknown flag", License(flags=2))
    yield Case("L7", "no key", License(grants=()))
    yield Case("L7", "no customer", License(customer=b""))
    yield Case("L7", "control character", License(customer=b"Acme\x1b"))
    yield Case("L7", "30 february", License(last_day=9000_02_30))
    yield Case("L7", "year 999", License(last_day=999_01_01))
    yield Case("L7", "year 10000", License(last_day=10000_01_01))
    yield Case("L9", "expired", License(last_day=2020_02_29))
    yield Case("L10", "another product", License(to="stranger"))
    yield Case("L11", "another machine", bound, "büro 8")
    yield Case("L11", "no machine", bound)
    yield Case("L11", "flag without a machine", License(flags=1), "büro 7")
    yield Case("L11", "machine without the flag", License(machine=b"7", flags=0), "7")
    yield Case("L11", "sealed for another key", License(sealed_for="second"))
    ended = license.hpke_info(License(last_day=2020_02_29).terms())
    yield Case("L11", "sealed under other terms", License(info=ended))
    yield Case("L12", "another key", License(sealed_keys=("extra",)))
    yield Case("L13", "newer release", License(last_release=6))
    yield Case("L13", "release 0", License(last_release=0), release=1)


def license_cases():
    return [*text_cases(), *signature_cases(), *term_cases()]
