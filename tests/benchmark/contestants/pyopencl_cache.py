"""PyOpenCL with its default cache, as a contestant: see session.hpp."""

import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl


def stamp(name):
    print("stamp", name, time.monotonic_ns())


def argument(context, text, pixels):
    kind, *values = text.split()
    if kind in ("int", "float"):
        return np.array(values, float).astype(kind + "32").tobytes()
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    if text.endswith("buffer"):
        return cl.Buffer(context, flags, hostbuf=pixels)
    layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    return cl.Image(context, flags, layout, pixels.shape[1::-1], hostbuf=pixels)


def first_result(queue, programs, launch):
    program, name, width, height, local_width, local_height, *texts = launch
    size = (int(width), int(height))
    pixels = (np.arange(size[0] * size[1] * 4) % 251 + 1).astype(np.float32) / 256
    pixels = pixels.reshape(size[1], size[0], 4)
    arguments = [argument(queue.context, text, pixels) for text in texts]
    kernel = cl.Kernel(programs[int(program)], name)
    kernel(queue, size, (int(local_width), int(local_height)), *arguments)
    result = next(one for text, one in zip(texts, arguments, strict=True) if "out" in text)
    region = {"origin": (0, 0), "region": size} if isinstance(result, cl.Image) else {}
    cl.enqueue_copy(queue, pixels, result, **region)
    return pixels.sum(dtype=float)


def main():
    plan = [line.split("\t") for line in Path(sys.argv[2]).read_text().splitlines()]
    stamp("main")
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    stamp("context")
    programs = [
        cl.Program(context, Path(line[2]).read_text()).build(line[3])
        for line in plan
        if line[0] == "program"
    ]
    stamp("load")
    kernels = [kernel for program in programs for kernel in program.all_kernels()]
    stamp("kernels")
    total = first_result(queue, programs, next(line[1:] for line in plan if line[0] == "launch"))
    stamp("result")
    print("value kernels", len(kernels))
    print("value sum", total)
    stamp("end")


main()
