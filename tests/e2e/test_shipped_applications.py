"""Real applications, recorded on one driver, and then shipped without their source to others."""

import re
import shutil

import numpy as np
import pytest

from support import debian_applications as debian

pytestmark = pytest.mark.slow

VENDORS_DRIVER = "intel2026"
CUSTOMERS_DRIVERS = ("pocl7", "pocl3")
PRODUCTS = [debian.Darktable, debian.Hashcat, debian.LeelaZero, debian.Silx, debian.Gegl]


def run(product, *before, driver=VENDORS_DRIVER, env=None, launcher=()):
    """`before` is a command of clpack's, if the application is to run under one."""
    product.forget_runs()
    command = product.command(driver)
    how = {"driver": driver, "cwd": product.folder, "env": product.environment() | (env or {})}
    if not before:
        return product.sandbox.run(*launcher, *command, **how)
    return product.sandbox.clpack(*before, "--", *product.launcher(), *command, **how)


def apply_proposals(manifest, messages):
    """Makes each edit that `clpack record` has proposed, and gives the lines."""
    proposed = set(re.findall(r"Under (\[.+\]), add: (.+)", messages))
    for table, line in proposed:
        manifest.write_text(manifest.read_text().replace(f"{table}\n", f"{table}\n{line}\n", 1))
    return proposed


@pytest.mark.parametrize("kind", PRODUCTS, ids=lambda kind: kind.__name__.lower())
def test_what_passes_the_gate_works_for_a_customer(new_sandbox, keys, kind):
    vendor = new_sandbox()
    product = kind(vendor, vendor.root / "product")
    product.folder.mkdir()
    product.install()
    recorded, pack = vendor.root / "recorded", vendor.root / "app.clpack"
    expected = {
        driver: product.result(run(product, driver=driver, launcher=product.launcher()))
        for driver in set(map(product.reference_driver, CUSTOMERS_DRIVERS))
    }
    messages = run(product, "record", "-o", recorded).stderr
    for driver in CUSTOMERS_DRIVERS if product.chooses_by_device else ():
        devices = vendor.root / f"{driver}.json"
        devices.write_text(vendor.clpack("devices", "--json", driver=driver).stdout)
        messages += run(product, "record", "-o", recorded, "--as", devices).stderr
    edits = apply_proposals(recorded / "clpack.toml", messages)
    assert len(edits) <= 5
    packed = vendor.clpack("pack", recorded / "clpack.toml", *keys.to_pack, "-o", pack)
    gate = run(product, "run", pack, *keys.to_open, "--compare", *product.gate_flags)

    product.forget_runs()
    product.remove_source(recorded)
    vendor.clpack("bundle", pack, *keys.to_open, "-o", product.folder)
    for file in product.folder.rglob("*"):
        if file.is_file() and file.suffix != ".py" and not file.name.startswith("libOpenCL"):
            assert b"get_global_id" not in file.read_bytes(), file
    for driver in CUSTOMERS_DRIVERS:
        customer = new_sandbox()
        folder = shutil.copytree(product.folder, customer.root / "opt/acme-2", symlinks=True)
        shipped = kind(customer, folder)
        result = shipped.result(run(shipped, driver=driver, env={"LD_LIBRARY_PATH": folder}))
        assert result.size
        wanted = expected[product.reference_driver(driver)]
        np.testing.assert_allclose(result, wanted, 1e-4, kind.tolerance, err_msg=driver)
    lines = [packed.stdout.splitlines()[0], gate.stderr.splitlines()[-1], f"edits: {sorted(edits)}"]
    print("", *lines, sep="\n")
