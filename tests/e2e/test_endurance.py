"""The SDK inside a host: in many threads, for a long time, and beside the host's own OpenSSL."""

from collections import Counter

import pytest

from support.decrypted_pack import DecryptedPack
from support.machine import built

FIPS_ONLY = """
openssl_conf = settings
[settings]
alg_section = algorithms
[algorithms]
default_properties = fips=yes
"""


@pytest.fixture
def run_scenario(sandbox, keys):
    def run(name, pack, *arguments, product_key=keys.product_pem, **options):
        program = built("bin/clpack-test-endurance")
        done = sandbox.run(program, name, pack, keys.sign_pub, product_key, *arguments, **options)
        return [line.split() for line in done.stdout.splitlines()]

    return run


@pytest.mark.parametrize(
    ("targets", "origins"), [(("local",), {"native"}), (("spirv",), {"spirv", "cache"})]
)
def test_sixteen_threads_share_one_pack(shared_pack, run_scenario, targets, origins):
    source = "kernel void NAME(global float* data) { data[0] = 1; }"
    pack = shared_pack("clover", targets, source, 'variants = { NAME = ["ka", "kb", "kc", "kd"] }')
    loads = run_scenario("threads", pack, driver="clover")
    kernels = Counter((options, kernel) for options, _, kernel in loads)
    assert kernels == {(f"-DNAME={name}", name): 16 for name in ("ka", "kb", "kc", "kd")}
    assert {origin for _, origin, _ in loads} == origins


@pytest.mark.parametrize(
    ("targets", "origin"),
    [(("local",), "native"), pytest.param(("spirv",), "cache", marks=pytest.mark.slow)],
)
def test_memory_and_descriptors_stay_flat_over_10000_rounds(
    shared_pack, run_scenario, targets, origin
):
    driver = "intel2026"  # Clover and rusticl themselves leak with each program
    samples = run_scenario("rounds", shared_pack(driver, targets), 10_000, driver=driver)
    origins, heap, descriptors = zip(*samples, strict=True)
    assert origins == (origin,) * 10
    assert len(set(descriptors)) == 1
    # Over the last 9,000 rounds; the smallest leak, of 32 bytes a round, would be 288,000.
    assert int(heap[-1]) - int(heap[0]) < 32_000


@pytest.mark.slow
@pytest.mark.parametrize(("scenario", "rounds"), [("constants", 5000), ("contexts", 1000)])
def test_load_kernels_memory_stays_flat(shared_pack, run_scenario, scenario, rounds):
    pack = shared_pack(
        None, ("spirv",), settings='constants = { MYID = { type = "int", default = 1 } }'
    )
    samples = run_scenario(scenario, pack, rounds, driver="intel2026")
    heap = [int(size) for _, size, _ in samples]
    print(heap)
    # One program that was kept would be 1.8 MB. The driver itself leaks a little with each build.
    assert (heap[-1] - heap[0]) / rounds < 20_000


@pytest.mark.parametrize("fips", [False, True])
def test_the_hosts_openssl_is_left_alone(shared_pack, sandbox, keys, run_scenario, fips):
    config = sandbox.root / "openssl.cnf"
    config.write_text(FIPS_ONLY if fips else "")
    pack = shared_pack(targets=("spirv",))
    decrypted = DecryptedPack(pack, keys)
    forged = sandbox.root / "forged.clpack"
    forged.write_bytes(decrypted.changed_at(decrypted.pack.blobs_at - 1))
    for path, product_key, status in [
        (pack, keys.product_pem, "CLPACK_OK"),
        (forged, keys.product_pem, "CLPACK_ERROR_DAMAGED"),
        (pack, config, "CLPACK_ERROR_BAD_KEY"),
    ]:
        lines = run_scenario("openssl", path, product_key=product_key, env={"OPENSSL_CONF": config})
        assert lines == [[status, "forbidden" if fips else "allowed"]]
