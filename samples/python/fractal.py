#!/usr/bin/python3
"""Runs a packed program from PyOpenCL, through clpack's C API."""

import argparse
import ctypes
import sys
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path

import numpy as np
import pyopencl as cl  # type: ignore[import]

WIDTH, HEIGHT = 960, 540


class ClpackError(Exception):
    pass


class Clpack:
    """The few calls of clpack.h that this sample needs."""

    def __init__(self, library: str) -> None:
        self.c = ctypes.CDLL(library)
        for name in ("clpack_error_message", "clpack_status_name", "clpack_origin_name"):
            getattr(self.c, name).restype = c_char_p

    def check(self, status: int) -> None:
        if status != 0:
            message = self.c.clpack_error_message().decode(errors="replace")
            raise ClpackError(f"{self.c.clpack_status_name(status).decode()}: {message}")

    def open(self, path: Path, signer: Path, product_key: Path) -> c_void_p:
        keys, pack = c_void_p(), c_void_p()
        self.check(self.c.clpack_keys_create(byref(keys)))
        try:
            self.check(self.c.clpack_keys_add_signer_file(keys, bytes(signer)))
            self.check(self.c.clpack_keys_add_product_key_file(keys, bytes(product_key)))
            self.check(self.c.clpack_open_file(bytes(path), keys, None, byref(pack)))
        finally:
            self.c.clpack_keys_destroy(keys)
        return pack

    def load(
        self, pack: c_void_p, context: cl.Context, name: str, options: str = ""
    ) -> tuple[cl.Program, str]:
        """The built program for the context's first device, and its origin."""
        program, report = c_void_p(), c_void_p()
        where = c_void_p(context.int_ptr), c_void_p(context.devices[0].int_ptr)
        what = name.encode(), options.encode()
        try:
            self.check(self.c.clpack_load(pack, *where, *what, byref(program), byref(report)))
            origin = self.c.clpack_origin_name(self.c.clpack_report_origin(report)).decode()
        finally:
            self.c.clpack_report_destroy(report)
        return cl.Program.from_int_ptr(program.value, retain=False), origin


def save_fractal(context: cl.Context, program: cl.Program, path: Path) -> None:
    queue = cl.CommandQueue(context)
    pixels = np.empty((HEIGHT, WIDTH, 4), np.uint8)  # blue, green, red, alpha
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, pixels.nbytes)
    cl.Kernel(program, "fractal")(queue, (WIDTH, HEIGHT), None, buffer)
    cl.enqueue_copy(queue, pixels, buffer)
    path.write_bytes(f"P6 {WIDTH} {HEIGHT} 255\n".encode() + pixels[..., 2::-1].tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path, help="fractal.clpack")
    parser.add_argument("output", type=Path, help="the PPM file to write")
    parser.add_argument("--trust", type=Path, required=True, help="NAME.sign.pub")
    parser.add_argument("--key", type=Path, required=True, help="NAME.product.pem")
    parser.add_argument("--library", default="libclpack.so.1")
    arguments = parser.parse_args()

    clpack = Clpack(arguments.library)
    with ExitStack() as cleanup:
        # Opened before OpenCL starts, so that no driver writes the kernel to its disk cache.
        pack = clpack.open(arguments.pack, arguments.trust, arguments.key)
        cleanup.callback(clpack.c.clpack_close, pack)
        context = cl.create_some_context(interactive=False)
        program, origin = clpack.load(pack, context, "fractal")
    print(f"fractal: {origin}")
    save_fractal(context, program, arguments.output)
    print(f"wrote {arguments.output}")


if __name__ == "__main__":
    try:
        main()
    except (ClpackError, OSError, cl.Error) as error:
        sys.exit(str(error))
