"""What a product has left in a customer's folders."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


class NamedKernel:
    """A kernel whose name no other test has, so that shared folders can be searched for it."""

    def __init__(self):
        self.name = f"trade_secret_{secrets.token_hex(6)}"
        self.source = (
            f"kernel void {self.name}(global float* x) {{\n"
            "  x[get_global_id(0)] = x[get_global_id(0)] * 2.0f + 1.0f;\n"
            "}\n"
        )

    def traces(self, *folders):
        """The files that have the name in their path or their bytes."""
        found = []
        for path in files_under(*folders):
            with suppress(OSError):  # another process's, or just removed
                if self.name in str(path) or self.name.encode() in path.read_bytes():
                    found.append(path)
        return found


def files_under(*folders):
    paths = (Path(top, name) for one in folders for top, _, names in os.walk(one) for name in names)
    return sorted(path for path in paths if os.path.isfile(path) and not os.path.islink(path))


def cache_entries(sandbox):
    return files_under(sandbox.cache / "clpack/clpack-1/entries")
