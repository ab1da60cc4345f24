"""The tiny kernel that load tests share, and what it must compute."""

import numpy as np

from support.host import WORK_INPUT

ADD = """
#ifndef MYID
#define MYID 1
#endif
kernel void work(global float* data) { data[get_global_id(0)] += MYID; }
"""


def assert_adds(host, program, amount=1, **where):
    np.testing.assert_array_equal(host.run_work(program, **where), WORK_INPUT + np.float32(amount))
