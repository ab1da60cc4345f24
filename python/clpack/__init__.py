"""Loads PyOpenCL programs from a signed, encrypted pack.

keys = clpack.Keys(trust="acme.sign.pub", key="acme.product.pem")
pack = clpack.open("app.clpack", keys)  # before the first OpenCL call
program = pack.load(context, "blur", "-DRADIUS=2")
"""

from __future__ import annotations

import atexit
import ctypes
import datetime
import os
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _library
from ._library import c

if TYPE_CHECKING:
    import pyopencl

__all__ = [
    "Error",
    "Keys",
    "LicenseTerms",
    "Pack",
    "Report",
    "can_open",
    "drop_in",
    "open",
    "protect_driver_caches",
    "set_log",
]

# A path names a file. Bytes are the contents of one.
_File = str | os.PathLike[str] | bytes | bytearray


def _from_c(text: bytes) -> str:
    return text.decode(errors="replace")


def _to_c(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null character")
    return encoded


__version__ = _from_c(c.clpack_version())


class Error(Exception):
    """`status` is a name such as "CLPACK_ERROR_OPTIONS_MISMATCH". docs/errors.md has each fix."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return f"{self.status}: {self.message}"


def _check(status: int) -> None:
    if status != 0:
        raise Error(_from_c(c.clpack_status_name(status)), _from_c(c.clpack_error_message()))


class _Owned:
    """An object of the library, which is destroyed with the last reference to this.

    It exists before the call that fills `pointer`, so an interrupt after that call leaks nothing.
    As an argument it lasts through the call, whatever another thread closes meanwhile.
    """

    def __init__(self, destroy: Callable[[c_void_p], None]) -> None:
        self.pointer = self._as_parameter_ = c_void_p()
        self.contents = b""  # what the library points into
        # At exit, a daemon thread may still be loading.
        weakref.finalize(self, destroy, self.pointer).atexit = False


class _Handle:
    """Leaving a `with` block closes it, and so does its collection."""

    def __init__(self, owned: _Owned) -> None:
        self._owned: _Owned | None = owned

    def _open(self) -> _Owned:
        if (owned := self._owned) is None:
            raise ValueError(f"this {type(self).__name__} is closed")
        return owned

    def close(self) -> None:
        """Wipes its keys: now, or as soon as other threads' calls on it have returned."""
        self._owned = None

    def __exit__(self, *exception: object) -> None:
        self.close()


@dataclass(frozen=True)
class LicenseTerms:
    customer: str
    last_day: datetime.date | None  # in UTC
    last_release: int | None


class Keys(_Handle):
    """The signers that a product trusts, and the keys that it decrypts with.

    `clpack embed -o keys.py` writes a function that gives one with no key file.
    """

    def __init__(self, trust: _File | None = None, key: _File | None = None) -> None:
        super().__init__(_Owned(c.clpack_keys_destroy))
        _check(c.clpack_keys_create(byref(self._open().pointer)))
        if trust is not None:
            self.add_signer(trust)
        if key is not None:
            self.add_product_key(key)

    def __enter__(self) -> Keys:
        return self

    def add_signer(self, key: _File) -> None:
        """Trusts NAME.sign.pub."""
        self._add(key, c.clpack_keys_add_signer, c.clpack_keys_add_signer_file)

    def add_product_key(self, key: _File) -> None:
        """Adds NAME.product.pem."""
        self._add(key, c.clpack_keys_add_product_key, c.clpack_keys_add_product_key_file)

    def add_embedded(self, masked: bytes) -> None:
        """For the module that `clpack embed` writes."""
        _check(c.clpack_keys_add_embedded(self._open(), masked, len(masked)))

    def add_issuer(self, key: _File) -> None:
        """Trusts a public key to sign licenses."""
        self._add(key, c.clpack_keys_add_issuer, c.clpack_keys_add_issuer_file)

    def add_license(self, license: _File, machine: str = "") -> LicenseTerms:
        """Lets later opens use the keys that it grants. A refusal's message is for the customer."""
        terms = _library.LicenseTerms()
        keys, rest = self._open(), (_to_c(machine), byref(terms))
        if isinstance(license, bytes | bytearray):
            _check(c.clpack_keys_add_license(keys, bytes(license), len(license), *rest))
        else:
            _check(c.clpack_keys_add_license_file(keys, _to_c(license), *rest))
        return LicenseTerms(
            _from_c(terms.customer),
            datetime.date.fromisoformat(_from_c(terms.last_day)) if terms.last_day else None,
            None if terms.last_release == (1 << 64) - 1 else terms.last_release,
        )

    def watch_licenses(self, path: str | os.PathLike[str], machine: str = "") -> None:
        """Each open that no other key fits reads this file, or this folder's *.license files."""
        _check(c.clpack_keys_watch_licenses(self._open(), _to_c(path), _to_c(machine)))

    def _add(
        self, key: _File, from_bytes: Callable[..., int], from_file: Callable[..., int]
    ) -> None:
        if isinstance(key, bytearray):  # not copied, so that the caller can wipe it
            view = (ctypes.c_char * len(key)).from_buffer(key)
            _check(from_bytes(self._open(), ctypes.addressof(view), len(key)))
        elif isinstance(key, bytes):
            _check(from_bytes(self._open(), key, len(key)))
        else:
            _check(from_file(self._open(), _to_c(key)))


@dataclass(frozen=True)
class Report:
    origin: str  # such as "native", "cache" or "spirv"
    text: str  # a line for each candidate, fit for a log


class Pack(_Handle):
    """What `open` gives. Any number of threads may load from it, and its programs outlive it."""

    def __enter__(self) -> Pack:
        return self

    @property
    def product(self) -> str:
        return _from_c(c.clpack_product(self._open()))

    @property
    def release(self) -> int:
        return int(c.clpack_release(self._open()))

    @property
    def programs(self) -> dict[str, list[str]]:
        """Each program's name, with the options that load each of its variants."""
        pack = self._open()
        return {
            _from_c(c.clpack_program_name(pack, program)): [
                _from_c(c.clpack_variant_options(pack, program, variant))
                for variant in range(c.clpack_variant_count(pack, program))
            ]
            for program in range(c.clpack_program_count(pack))
        }

    def load(
        self,
        context: pyopencl.Context,
        name: str,
        options: str | Sequence[str] | None = None,
        devices: Sequence[pyopencl.Device] | None = None,
    ) -> pyopencl.Program:
        """A built program. `options` and `devices` are as for pyopencl.Program.build."""
        return self.load_with_report(context, name, options, devices)[0]

    def load_with_report(
        self,
        context: pyopencl.Context,
        name: str,
        options: str | Sequence[str] | None = None,
        devices: Sequence[pyopencl.Device] | None = None,
    ) -> tuple[pyopencl.Program, Report]:
        request = _library.Request(_to_c(name), _option_string(options))
        return self._make_program(c.clpack_load_batch, context, devices, request, 1)

    def build(
        self,
        context: pyopencl.Context,
        text: str,
        options: str | Sequence[str] | None = None,
        devices: Sequence[pyopencl.Device] | None = None,
    ) -> pyopencl.Program:
        """Builds OpenCL C that calls the pack's libraries. An Error's message has the build log."""
        what = _to_c(text), _option_string(options)
        return self._make_program(c.clpack_build, context, devices, *what)[0]

    def _make_program(
        self,
        function: Callable[..., int],
        context: pyopencl.Context,
        devices: Sequence[pyopencl.Device] | None,
        *what: object,
    ) -> tuple[pyopencl.Program, Report]:
        import pyopencl  # only now, so that a product can open its pack first

        ids = [device.int_ptr for device in (context.devices if devices is None else devices)]
        where = context.int_ptr, (c_void_p * len(ids))(*ids), len(ids)
        program, report = _Owned(c.clpack_release_program), _Owned(c.clpack_report_destroy)
        results = byref(program.pointer), byref(report.pointer)
        try:
            _check(function(self._open(), *where, *what, None, *results))
        except Error as error:
            if error.status != "CLPACK_ERROR_BUILD":
                raise
            log = _from_c(c.clpack_report_build_log(report))
            raise Error(error.status, f"the text does not compile:\n{log}") from None
        origin = _from_c(c.clpack_origin_name(c.clpack_report_origin(report)))
        summary = Report(origin, _from_c(c.clpack_report_text(report)))
        return pyopencl.Program.from_int_ptr(program.pointer.value, retain=True), summary


def _option_string(options: str | Sequence[str] | None) -> bytes:
    return _to_c(options if isinstance(options, str) else " ".join(options or ()))


_dropped_in: list[_Owned] = []


def drop_in(pack: Pack) -> None:
    """From now on, the process's own builds are answered from the pack, stand-ins included.

    Call it before the first OpenCL call. The pack then stays open until the process ends.
    """
    layer = _library.open_library("libclpack-python-layer.so")
    _dropped_in.append(pack._open())
    _check(c.clpack_drop_in_open(pack._open(), layer.clInitLayer))


def protect_driver_caches() -> None:
    """Call it before the first OpenCL call, if that may come before a pack is opened."""
    _check(c.clpack_protect_driver_caches())


_log: Callable[[str], object] | None = None


def _write_log(_user: int, entry: bytes) -> None:
    if (log := _log) is not None:
        log(_from_c(entry))


_LOG_CALLBACK = _library.LogCallback(_write_log)


def set_log(log: Callable[[str], object] | None) -> None:
    """`log` gets the entries that CLPACK_LOG would, one for each load. None stops that."""
    global _log
    _log = log
    _check(c.clpack_set_log(None if log is None else _LOG_CALLBACK, None))
    # The library must not call into an interpreter that has gone.
    atexit.unregister(set_log)
    if log is not None:
        atexit.register(set_log, None)


def can_open(pack: _File, keys: Keys) -> bool:
    """Whether a key or a valid license is for the pack. If not, the error of `open` says why."""
    try:
        if isinstance(pack, bytes | bytearray):
            _check(c.clpack_can_open_memory(bytes(pack), len(pack), keys._open()))
        else:
            _check(c.clpack_can_open_file(_to_c(pack), keys._open()))
    except Error as error:
        if error.status in ("CLPACK_ERROR_WRONG_KEY", "CLPACK_ERROR_LICENSE"):
            return False
        raise
    return True


def open(
    pack: _File,
    keys: Keys,
    *,
    product: str | None = None,
    min_release: int = 0,
    interface: int = 0,
    cache: bool | str | os.PathLike[str] = True,
    allow_driver_caches: bool = False,
    allow_tracing: bool = False,
) -> Pack:
    """Checks the pack's signature, and refuses any other product, interface or older release.

    `cache` is whether to use the encrypted local cache, or its folder. With `allow_driver_caches`,
    drivers may write decrypted code to disk. With `allow_tracing`, an OpenCL tracer may see it.
    """
    if not (0 <= min_release < 1 << 64 and 0 <= interface < 1 << 32):
        raise ValueError("min_release or interface is out of range")
    options = _library.OpenOptions(
        struct_size=ctypes.sizeof(_library.OpenOptions),
        product=None if product is None else _to_c(product),
        min_release=min_release,
        interface_number=interface,
        flags=(_library.OPEN_ALLOW_DRIVER_CACHES if allow_driver_caches else 0)
        | (_library.OPEN_NO_CACHE if cache is False else 0)
        | (_library.OPEN_ALLOW_TRACING if allow_tracing else 0),
        cache_folder=None if isinstance(cache, bool) else _to_c(cache),
    )
    owned = _Owned(c.clpack_close)
    rest = options, byref(owned.pointer)
    if isinstance(pack, bytes | bytearray):
        owned.contents = bytes(pack)
        _check(c.clpack_open_memory(owned.contents, len(owned.contents), keys._open(), *rest))
    else:
        _check(c.clpack_open_file(_to_c(pack), keys._open(), *rest))
    return Pack(owned)
