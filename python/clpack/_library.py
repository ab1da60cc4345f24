"""libclpack's C functions. include/clpack/clpack.h is their manual."""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

FILE_NAME = {"win32": "clpack.dll", "darwin": "libclpack.1.dylib"}.get(
    sys.platform, "libclpack.so.1"
)

OPEN_ALLOW_DRIVER_CACHES = 1
OPEN_NO_CACHE = 2
OPEN_ALLOW_TRACING = 4


LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class OpenOptions(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("product", c_char_p),
        ("min_release", c_uint64),
        ("interface_number", c_uint32),
        ("flags", c_uint32),
        ("cache_folder", c_char_p),
        ("cache_limit", c_uint64),
    ]


class LicenseTerms(ctypes.Structure):
    _fields_ = [
        ("last_release", c_uint64),
        ("customer", ctypes.c_char * 256),
        ("last_day", ctypes.c_char * 16),
    ]


class Request(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("options", c_char_p)]


def open_library(name: str) -> ctypes.CDLL:
    """A wheel has its own copy. Run from a checkout, the package takes an installed library."""
    own = Path(__file__).with_name(name)
    return ctypes.CDLL(str(own) if own.exists() else name)


def _load() -> ctypes.CDLL:
    library = open_library(FILE_NAME)

    def declare(name: str, result: type | None, *arguments: type) -> None:
        function = getattr(library, f"clpack_{name}")
        function.restype, function.argtypes = result, arguments

    handle, out = c_void_p, POINTER(c_void_p)
    declare("status_name", c_char_p, c_int)
    declare("error_message", c_char_p)
    declare("version", c_char_p)
    declare("keys_create", c_int, out)
    declare("keys_destroy", None, handle)
    for kind in ("signer", "issuer", "product_key"):
        declare(f"keys_add_{kind}", c_int, handle, c_void_p, c_size_t)
        declare(f"keys_add_{kind}_file", c_int, handle, c_char_p)
    declare("keys_add_embedded", c_int, handle, c_char_p, c_size_t)
    terms = c_char_p, POINTER(LicenseTerms)
    declare("keys_add_license", c_int, handle, c_char_p, c_size_t, *terms)
    declare("keys_add_license_file", c_int, handle, c_char_p, *terms)
    declare("keys_watch_licenses", c_int, handle, c_char_p, c_char_p)
    declare("can_open_file", c_int, c_char_p, handle)
    declare("can_open_memory", c_int, c_char_p, c_size_t, handle)
    declare("set_log", c_int, c_void_p, c_void_p)
    declare("protect_driver_caches", c_int)
    declare("open_file", c_int, c_char_p, handle, POINTER(OpenOptions), out)
    declare("open_memory", c_int, c_char_p, c_size_t, handle, POINTER(OpenOptions), out)
    declare("drop_in_open", c_int, handle, c_void_p)
    declare("close", None, handle)
    declare("product", c_char_p, handle)
    declare("release", c_uint64, handle)
    declare("program_count", c_size_t, handle)
    declare("program_name", c_char_p, handle, c_size_t)
    declare("variant_count", c_size_t, handle, c_size_t)
    declare("variant_options", c_char_p, handle, c_size_t, c_size_t)
    devices, requests = (POINTER(c_void_p), c_size_t), (POINTER(Request), c_size_t)
    declare("load_batch", c_int, handle, c_void_p, *devices, *requests, c_void_p, out, out)
    declare("build", c_int, handle, c_void_p, *devices, c_char_p, c_char_p, c_void_p, out, out)
    declare("report_build_log", c_char_p, handle)
    declare("release_program", None, c_void_p)
    declare("origin_name", c_char_p, c_int)
    declare("report_origin", c_int, handle)
    declare("report_text", c_char_p, handle)
    declare("report_destroy", None, handle)
    return library


c = _load()
