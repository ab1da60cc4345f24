"""Writes the vectors. From tests/: python3 -m vectors.generate"""

import argparse
import os
import re
import shutil
from pathlib import Path

from reader import crypto

from .blob_cases import blob_cases
from .header_cases import field_cases, p256_cases, policy_cases, record_cases, signature_cases
from .index_cases import entry_cases, flatbuffer_cases, program_cases
from .key_cases import key_cases
from .keys import write_keys
from .large_cases import large_cases
from .license_cases import license_cases

HERE = Path(__file__).parent
COLUMNS = ("name", "status", "stage", "rule", "product", "release", "interface", "payloads")


def documented_statuses():
    """Each rule of docs/format.md, with its status."""
    page = (HERE.parents[1] / "docs/format.md").read_text()
    return dict(re.findall(r"^\| ([A-Z]\d+) \|.*\| `(\w+)` \|$", page, re.MULTILINE))


def small_cases():
    header = (signature_cases, p256_cases, field_cases, record_cases, policy_cases)
    for cases in (*header, key_cases, blob_cases, flatbuffer_cases, program_cases, entry_cases):
        yield from cases()


def write_vectors(folder, vectors):
    write_keys(folder / "keys")
    (folder / "packs").mkdir()
    statuses = documented_statuses() | {None: "OK"}
    rows = [COLUMNS]
    for vector in vectors:
        with open(folder / "packs" / f"{vector.name}.clpack", "xb") as file:
            file.write(bytes(vector.pack))
        if vector.file_size:
            os.truncate(file.name, vector.file_size)
        payloads = [] if vector.rule else vector.pack.blobs[1:]
        hashes = ",".join(crypto.sha256(blob.plain).hex() for blob in payloads)
        outcome = (vector.name, statuses[vector.rule], vector.stage, vector.rule)
        rows.append((*outcome, vector.product, vector.release, vector.interface, hashes))
    write_table(folder / "manifest.tsv", rows)


def write_licenses(folder):
    (folder / "licenses").mkdir()
    rows = [("name", "rule", "machine", "release", "grants")]
    for case in license_cases():
        (folder / "licenses" / f"{case.name}.license").write_bytes(case.text())
        rows.append((case.name, case.rule, case.machine, case.release, case.grants()))
    write_table(folder / "licenses.tsv", rows)


def write_table(path, rows):
    lines = ("\t".join(str(cell or "-") for cell in row) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=Path, help="write the large ones, into this new folder")
    if folder := parser.parse_args().large:
        write_vectors(folder, large_cases())
    else:
        for written in ("packs", "licenses"):
            shutil.rmtree(HERE / written, ignore_errors=True)
        write_vectors(HERE, small_cases())
        write_licenses(HERE)
