"""Puts the tests' own dumping tool, preload/logger.c, into a product."""

from pathlib import Path

from support.machine import tool

WAYS_IN = ("preloaded", "loader", "layer")


class Logger:
    def __init__(self, sandbox, way, exported=None):
        """`exported` is the name of one more symbol, by which a known tool is recognised."""
        self.folder = sandbox.root / "logger"
        self.folder.mkdir()
        self.file = self.folder / "log"
        self.file.touch()
        self.library = self.folder / ("libOpenCL.so.1" if way == "loader" else "libOpenCL-log.so")
        sources = [Path(__file__).parent / "preload/logger.c"]
        if exported:
            sources.append(self.folder / "sign.c")
            sources[-1].write_text(f"int {exported};\n")
        if way == "loader":
            sources += ["-Wl,--no-as-needed,-soname,libOpenCL.so.1", self._real_loader(sandbox)]
        sandbox.run(tool("cc"), "-shared", "-fPIC", *sources, "-o", self.library)
        self.preload = str(self.library) if way == "preloaded" else ""
        self.variables = {"CLPACK_TEST_LOG": self.file} | {
            "preloaded": {},
            "loader": {"LD_LIBRARY_PATH": self.folder},
            "layer": {"OPENCL_LAYERS": self.library},
        }[way]

    def _real_loader(self, sandbox):
        """A copy of the system's loader, under another name."""
        found = sandbox.run(tool("cc"), "-print-file-name=libOpenCL.so").stdout.strip()
        copy = self.folder / "libRealCL.so.1"
        copy.write_bytes(Path(found).read_bytes().replace(b"libOpenCL.so.1", b"libRealCL.so.1"))
        return copy

    def saw(self, text):
        log = self.file.read_bytes()
        assert b"a kernel was made" in log, "the logger was not in the product"
        return text.encode() in log
