"""Controls clpack-test-layer, a driver that stands in front of a real one."""

from collections import Counter
from dataclasses import dataclass

from support.machine import built

CL_OUT_OF_RESOURCES = -5
CL_OUT_OF_HOST_MEMORY = -6
CL_BUILD_PROGRAM_FAILURE = -11
CL_INVALID_VALUE = -30
CL_INVALID_BINARY = -42

_QUERIES = {
    "platform_version": 0x0901,
    "platform_name": 0x0902,
    "platform_vendor": 0x0903,
    "device_name": 0x102B,
    "device_vendor": 0x102C,
    "driver_version": 0x102D,
    "device_version": 0x102F,
    "extensions": 0x1030,
    "il_version": 0x105B,
    "kernel_names": 0x1168,
    "build_log": 0x1183,
}


@dataclass
class Call:
    pid: str
    function: str
    error: str
    program: str  # the handle that was made or used
    detail: str  # a query's number, a build's options, or the files of payloads


class Layer:
    """Rules take effect at once, also in a running process. Each change resets the call counts."""

    def __init__(self, folder):
        self.folder = folder
        self.used = False
        self._generation = 0
        self._loaded = False
        self.reset()

    def wrap(self, library):
        """The library and the variables that show a process this in place of a driver's library."""
        self.used = True
        own = built("lib/libclpack-test-layer.so")
        names = {"LIBRARY": own, "DRIVER": library, "DIR": self.folder}
        return own, {f"CLPACK_LAYER_{name}": value for name, value in names.items()}

    def reset(self):
        """Drops the rules, and the record of calls."""
        self._rules = {}
        self._set("generation", "")
        self.forget_calls()

    def fail(self, function, error, nth="every"):
        """`error` is an OpenCL code, "crash" or "hang"; `nth` counts from 1 in each process."""
        self._set(f"fault {function} {nth}", error)

    def refuse_binaries(self):
        self._set("refuse_binaries", "on")

    def act_like_macos(self):
        """From now on, a binary that is saved after a build is refused; a compiled object loads."""
        self._set("macos", "on")

    def replace_payloads(self, source):
        """The driver gets `source` in place of every payload, and so keeps no copy of one."""
        (self.folder / "replacement").write_text(source)
        self._set("replacement", "on")

    def override(self, query, value):
        """Answers a query (a number, or a name in _QUERIES) with a string or with bytes."""
        number = _QUERIES.get(query, query)
        data = value.encode() + b"\0" if isinstance(value, str) else value
        (self.folder / f"info-{number:d}").write_bytes(data)
        self._set(f"info {number}", f"info-{number}")

    def assert_loaded(self):
        """The loader silently skips a driver that it cannot load."""
        self._loaded = self._loaded or "\tloaded\t" in (self.folder / "calls").read_text()
        assert self._loaded, "no process has loaded the test layer"

    def forget_calls(self):
        calls = self.folder / "calls"
        self._loaded = self._loaded or (calls.exists() and "\tloaded\t" in calls.read_text())
        calls.write_text("")

    def calls(self, function=None):
        self.assert_loaded()
        lines = (self.folder / "calls").read_text().splitlines()
        calls = (Call(*line.split("\t", 4)) for line in lines)
        return [c for c in calls if c.function != "loaded" and function in (None, c.function)]

    def payloads(self):
        """The bytes of each binary and SPIR-V module that was handed over, in order."""
        makers = ("clCreateProgramWithBinary", "clCreateProgramWithIL")
        names = (name for c in self.calls() if c.function in makers for name in c.detail.split())
        return [(self.folder / name).read_bytes() for name in names]

    def texts(self):
        """The OpenCL C that was handed over, in order."""
        calls = self.calls("clCreateProgramWithSource")
        return [(self.folder / call.detail).read_text() for call in calls]

    def live_programs(self):
        """How many programs were made and not released, in the calls on record."""
        references = Counter()
        for call in self.calls():
            if call.function.startswith(("clCreateProgram", "clLinkProgram")):
                references[call.pid, call.program] += call.program != "0"
            elif call.function == "clRetainProgram":
                references[call.pid, call.program] += call.error == "0"
            elif call.function == "clReleaseProgram":
                references[call.pid, call.program] -= 1
        return sum(1 if count > 0 else count for count in references.values())

    def _set(self, words, value):
        self._generation += 1
        self._rules |= {words: value, "generation": self._generation}
        draft = self.folder / "control.new"
        draft.write_text("".join(f"{words} {value}\n" for words, value in self._rules.items()))
        draft.replace(self.folder / "control")
