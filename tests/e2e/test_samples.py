"""The samples, as the build made them, against their kernels built from source."""

import base64
import shutil
import sys

import numpy as np
import pytest

from support.machine import BUILD, ROOT, built, tool
from support.project import Keys
from support.traces import files_under

SAMPLES = ROOT / "samples"
WIDTH, HEIGHT = 960, 540
DEVELOPMENT = Keys(BUILD / "clpack-keys/development")


@pytest.fixture(scope="module")
def from_source():
    """Draws a sample's kernels one over the other, each built from source, once a module."""
    drawn = {}

    def draw(host, *steps):
        if steps not in drawn:
            product, earlier = host("pocl3"), []
            for file, options in steps:
                path = SAMPLES / file
                program = product.build_source(path.read_text(), f"-I{SAMPLES}/common {options}")
                arguments = [np.zeros(WIDTH * HEIGHT, np.uint32), *earlier]
                earlier = product.run(program, path.stem, arguments, (WIDTH, HEIGHT))[:1]
            drawn[steps] = earlier[0].view(np.uint8).reshape(HEIGHT, WIDTH, 4)[..., 2::-1]
        return drawn[steps]

    return draw


@pytest.fixture
def fractal(from_source, host):
    return from_source(host, ("common/fractal.cl", ""))


def shows(path, expected):
    """Drivers round differently, which moves a few edges."""
    data = path.read_bytes()
    if path.suffix == ".bmp":
        assert data[:2] == b"BM" and int.from_bytes(data[2:6], "little") == len(data)
        pixels = np.frombuffer(data[54:], np.uint8).reshape(HEIGHT, WIDTH, 4)[..., 2::-1]
    else:
        pixels = np.frombuffer(data.split(b"\n", 1)[1], np.uint8).reshape(HEIGHT, WIDTH, 3)
    assert expected.std() > 30
    return np.abs(pixels.astype(int) - expected).mean() < 1


@pytest.mark.parametrize(
    ("driver", "origin", "pitch"),
    [("pocl", "native", 6), ("clover", "spirv", 12), ("pocl3", "translated", 6)],
)
def test_the_filter_runs_natively_and_through_spirv(
    sandbox, host, from_source, driver, origin, pitch
):
    env = {"POCL_DEVICES": "basic"} if origin == "translated" else {}  # It has no binary for that.
    done = sandbox.run(built("bin/sample_filter"), "out.bmp", pitch, driver=driver, env=env)
    assert f"scene: {origin}\ncomic: {origin}\n" in done.stdout
    steps = ("filter/scene.cl", ""), ("filter/comic.cl", f"-DPITCH={pitch}")
    assert shows(sandbox.root / "out.bmp", from_source(host, *steps))


def test_the_filter_lists_the_packed_values_for_another(sandbox):
    done = sandbox.run(built("bin/sample_filter"), "out.bmp", 7, driver="pocl", status=1)
    assert "PITCH" in done.stderr and "12" in done.stderr


def test_the_c99_sample_takes_its_own_pack_alone(sandbox, fractal):
    sample = built("bin/sample_c99")
    sandbox.run(sample, built("samples/c99/fractal.clpack"), "out.bmp", driver="pocl")
    assert shows(sandbox.root / "out.bmp", fractal)
    done = sandbox.run(sample, built("samples/filter/filter.clpack"), "out.bmp", status=1)
    assert "CLPACK_ERROR_WRONG_PRODUCT" in done.stderr


def test_a_packed_program_works_in_the_cpp_bindings(sandbox, fractal):
    done = sandbox.run(built("bin/sample_bindings"), "out.bmp", driver="pocl")
    assert "fractal: native" in done.stdout
    assert shows(sandbox.root / "out.bmp", fractal)


def test_a_packed_program_works_in_pyopencl(sandbox, fractal):
    command = (sys.executable, SAMPLES / "python/fractal.py", built("samples/c99/fractal.clpack"))
    env = {"PYTHONPATH": ROOT / "python", "LD_LIBRARY_PATH": built("lib")}
    done = sandbox.run(*command, "out.ppm", *DEVELOPMENT.to_open, driver="pocl", env=env)
    assert "fractal: native" in done.stdout
    assert shows(sandbox.root / "out.ppm", fractal)


def test_the_drop_in_sample_is_installed_with_no_source(sandbox, host, from_source):
    sandbox.run(
        tool("cmake"), "--install", BUILD, "--component", "sample_dropin", "--prefix", "tree"
    )
    tree = sandbox.root / "tree"
    command = tree / "bin/sample_dropin", tree / "share/waves.cl"
    options = {"driver": "pocl", "env": {"LD_LIBRARY_PATH": built("lib")}}
    sandbox.run(*command, 5, "out.bmp", **options)
    assert "-DSOURCES=4" in sandbox.run(*command, 4, "out.bmp", status=1, **options).stderr
    for path in files_under(tree, sandbox.cache):
        assert b"ripple" not in path.read_bytes() and b"get_global_id" not in path.read_bytes()
    assert shows(sandbox.root / "out.bmp", from_source(host, ("dropin/waves.cl", "-DSOURCES=5")))


def test_a_plugin_works_again_after_it_was_closed(sandbox, fractal):
    plugin = built("lib/libsample_plugin.so")
    done = sandbox.run(built("bin/sample_plugin_host"), plugin, plugin, "out.bmp", driver="pocl")
    assert done.stdout.count("fractal: native") == 2
    assert shows(sandbox.root / "out.bmp", fractal)


def run_with_service(sandbox, key, last_release, *wrapper, **options):
    service = (built("bin/sample_key_service"), key, last_release)
    command = (*wrapper, built("bin/sample_provider"), "out.bmp", *service)
    return sandbox.run(*command, driver="pocl", **options)


def test_a_product_opens_its_pack_with_a_key_in_another_process(sandbox, fractal):
    key = shutil.copy(DEVELOPMENT.product_pem, sandbox.root / "only-the-service.pem")
    # Without -f, strace follows the product and not the service.
    trace = (tool("strace"), "-o", "trace", "-xx", "-s", "4096", "-e", "open,openat,recvfrom")
    run_with_service(sandbox, key, 1, *trace)
    assert shows(sandbox.root / "out.bmp", fractal)

    def traced(content):
        return "".join(f"\\x{byte:02x}" for byte in content) in (sandbox.root / "trace").read_text()

    assert traced(b"out.bmp")
    assert not traced(b"only-the-service.pem")
    assert not traced(base64.b64decode(key.read_text().splitlines()[1])[-32:])


def test_without_its_service_that_product_has_no_key(sandbox, keys):
    done = run_with_service(sandbox, keys.product_pem, 1, status=1)
    assert "CLPACK_ERROR_WRONG_KEY" in done.stderr
    done = run_with_service(sandbox, DEVELOPMENT.product_pem, 0, status=1)
    assert "CLPACK_ERROR_KEY_PROVIDER" in done.stderr and "license" in done.stderr
    done = run_with_service(sandbox, "missing.pem", 1, status=1)
    assert "CLPACK_ERROR_KEY_PROVIDER" in done.stderr
