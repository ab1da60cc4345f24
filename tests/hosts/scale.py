"""What scale.c does, through Debian's PyOpenCL, which is linked to the loader."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(sys.argv[1]).read_text()).build("-DFACTOR=3")
values = np.arange(4, dtype=np.float32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
program.work(queue, values.shape, None, buffer)
cl.enqueue_copy(queue, values, buffer)
print(*(f"{value:g}" for value in values))
