"""On a real NVIDIA GPU: each kernel of tests/kernels against its source build.

Where NVIDIA's driver does not build a kernel, or builds it wrongly, another is the reference.
"""

import pytest

from support.comparison import Failure
from support.corpus import CORPUS, REFERENCE_DRIVERS, assert_same_result
from support.nvidia import NOT_ON_NVIDIA, ORIGINS

pytestmark = pytest.mark.nvidia

NAMES = sorted(CORPUS.keys() - NOT_ON_NVIDIA)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("origin", [*ORIGINS, "translated"])
def test_kernel_matches_its_source_build(comparison, source_result, name, origin):
    results = (source_result(name, driver) for driver in ("nvidia", *REFERENCE_DRIVERS))
    expected = next(one for one in results if not isinstance(one, Failure))
    if (name, origin) == ("pointers", "translated"):  # The driver's compiler has the same fault.
        expected = comparison.from_source("nvidia", CORPUS[name])
    comparison.pack("nvidia", origin, [CORPUS[one] for one in NAMES])
    result = comparison.from_pack("nvidia", origin, CORPUS[name])
    assert_same_result(result, expected, CORPUS[name].tolerance)


@pytest.mark.parametrize("name", sorted(NOT_ON_NVIDIA))
def test_the_kernels_left_out_do_not_build_from_source(comparison, name):
    result = comparison.from_source("nvidia", CORPUS[name])
    assert isinstance(result, Failure) and result.stage in ("build", "crash")
