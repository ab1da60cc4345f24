"""darktable's kernels as real input: their manifest, and runs of some of them on an image."""

import json
from dataclasses import dataclass

import numpy as np

from support.arguments import Image, Local
from support.machine import DEV_HOME, missing

PROGRAM_COUNT = 36
KERNEL_COUNT = 289

WIDTH, HEIGHT = 32, 16
LOCAL_SIZE = (16, 1)


def folder():
    path = DEV_HOME / "darktable/usr/share/darktable/kernels"
    return path if path.is_dir() else missing("darktable's kernels")


def programs():
    return sorted(path.stem for path in folder().glob("*.cl"))


def manifest(targets, names=None, defaults=""):
    """The sources stay where they are, unmodified. `defaults` is more TOML for every program."""
    lines = [
        'product = "darktable"',
        f"targets = {json.dumps(list(targets))}",
        "[defaults]",
        f"include = [{json.dumps(str(folder()))}]",
        defaults,
    ]
    for name in names or programs():
        lines += [f"[programs.{name}]", f"source = {json.dumps(str(folder() / f'{name}.cl'))}"]
    return "\n".join(lines) + "\n"


def build_source(host, name):
    return host.build_source((folder() / f"{name}.cl").read_text(), f"-I {folder()}")


@dataclass
class ImageRun:
    program: str
    kernel: str
    inputs: int  # images before the one that it writes
    rest: list  # the arguments after that

    def __call__(self, host, program):
        """The pixels that the kernel writes."""
        shape = (HEIGHT, WIDTH, 4)
        random = np.random.default_rng(1)
        images = [Image(random.random(shape, np.float32)) for _ in range(self.inputs)]
        arguments = [*images, Image(np.zeros(shape, np.float32)), *self.rest]
        return host.run(program, self.kernel, arguments, (WIDTH, HEIGHT), LOCAL_SIZE)[self.inputs]


def _floats(*values):
    return [np.float32(value) for value in values]


def _float4(*values):
    return np.float32(values).tobytes()


_SIZE = [np.int32(WIDTH), np.int32(HEIGHT)]
_WEIGHTS = np.float32([0.1, 0.2, 0.4, 0.2, 0.1])
_FILM = [_float4(1.1, 0.9, 0.7, 1), _float4(1, 1.1, 1.2, 1), _float4(-0.05, -0.04, -0.03, 0)]

IMAGE_RUNS = (
    ImageRun("blurs", "convolve", 2, [*_SIZE, np.int32(2)]),
    ImageRun("negadoctor", "negadoctor", 1, [*_SIZE, *_FILM, *_floats(0.9, -1.1, 2, 0.7, 0.3)]),
    ImageRun("sharpen", "sharpen_mix", 2, [*_SIZE, *_floats(0.5, 0.1)]),
    ImageRun(
        "sharpen", "sharpen_hblur", 1, [_WEIGHTS, np.int32(2), *_SIZE, np.int32(16), Local(20 * 4)]
    ),
    ImageRun("soften", "soften_overexposed", 1, [*_SIZE, *_floats(0.8, 1.2)]),
    ImageRun("soften", "soften_mix", 2, [*_SIZE, *_floats(0.3)]),
)

# The small programs that IMAGE_RUNS needs.
IMAGE_PROGRAMS = tuple(sorted({run.program for run in IMAGE_RUNS}))


def source_results(host):
    """What each of IMAGE_RUNS gives when the host's driver builds the source."""
    built = {name: build_source(host, name) for name in IMAGE_PROGRAMS}
    return [run(host, built[run.program]) for run in IMAGE_RUNS]


def assert_images_match(host, loaded, expected, tolerance=1e-5):
    """`loaded` has each of IMAGE_PROGRAMS by name, and `expected` is from source_results."""
    for run, pixels in zip(IMAGE_RUNS, expected, strict=True):
        assert len(np.unique(pixels)) > WIDTH, f"{run.kernel} gave a flat image"
        np.testing.assert_allclose(
            run(host, loaded[run.program]), pixels, tolerance, tolerance, err_msg=run.kernel
        )
