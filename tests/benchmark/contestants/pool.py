"""Launches a kernel on the first PART bytes of a pool of POOL bytes, COUNT times."""

import sys
import time

import numpy as np
import pyopencl as cl

pool_size, part_size, count = map(int, sys.argv[1:])
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
source = "kernel void work(global float* x) { x[get_global_id(0)] += 1; }"
work = cl.Program(context, source).build().work
pool = cl.Buffer(context, cl.mem_flags.READ_WRITE, pool_size)
cl.enqueue_fill_buffer(queue, pool, np.float32(1), 0, pool_size).wait()
part = pool[:part_size] if part_size < pool_size else pool
work(queue, (part_size // 4,), None, part).wait()  # the first launch builds
print("stamp start", time.monotonic_ns())
for _ in range(count):
    work(queue, (part_size // 4,), None, part).wait()
print("stamp launches", time.monotonic_ns())
