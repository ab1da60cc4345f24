"""Searches a running product's memory."""

from pathlib import Path


def found_in(product, needles):
    """The names of the needles that are anywhere in the product's writable memory."""
    found = set()
    with open(f"/proc/{product.pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{product.pid}/maps").read_text().splitlines():
            addresses, permissions, *_ = line.split()
            if permissions.startswith("rw"):
                start, end = (int(address, 16) for address in addresses.split("-"))
                memory.seek(start)
                region = memory.read(end - start)
                found.update(name for name, needle in needles.items() if needle in region)
    return found
