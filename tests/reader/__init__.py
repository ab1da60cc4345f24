"""A second reader of packs, written from docs/format.md and the schema alone.

It shares no code with the SDK, and uses libsodium and PyCryptodome in place of OpenSSL.
"""
