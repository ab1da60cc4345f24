"""Where the drivers' private folder goes when some places are unfit, full or read-only."""

import tempfile

import pytest

from support.host import refused
from support.traces import NamedKernel, private_folder

KERNEL = NamedKernel()


@pytest.fixture
def pack(shared_pack):
    return shared_pack("pocl3", ("local",), KERNEL.source)


@pytest.mark.parametrize("options", ["noexec", "ro", "size=64k"])
def test_unfit_shared_memory_is_passed_over(options, pack, host, sandbox, mounts):
    mounts.tmpfs("/dev/shm", options)
    product = host("pocl3", wrapper=mounts.wrapper).open(pack)
    KERNEL.work(product)
    assert private_folder(product).parent == sandbox.tmp
    product.exit()
    assert list(sandbox.tmp.iterdir()) == list(mounts.inside("/dev/shm").iterdir()) == []


def test_a_read_only_home(pack, host, sandbox, mounts):
    mounts.restrict(sandbox.home, "ro")
    product = host("pocl3", env={"XDG_CACHE_HOME": None}, wrapper=mounts.wrapper).open(pack)
    KERNEL.work(product)
    product.exit()
    assert KERNEL.left_behind(sandbox) == []


def test_with_nowhere_to_write_a_driver_that_writes_is_refused(pack, host, sandbox, mounts):
    for folder in {"/dev/shm", "/tmp", "/var/tmp", tempfile.gettempdir()}:
        mounts.restrict(folder, "ro")
    mounts.restrict(sandbox.root, "ro")
    mounts.tmpfs(sandbox.home)
    product = host("pocl3", env={"POCL_CACHE_DIR": sandbox.home}, wrapper=mounts.wrapper)
    with refused("DRIVER_CACHE", "cannot create a private folder", "TMPDIR"):
        product.open(pack).load()
    assert KERNEL.traces(mounts.inside(sandbox.home)) == []


def test_a_folder_that_is_no_longer_private_is_not_used(pack, host):
    product = host("pocl3").open(pack)
    folder = private_folder(product)
    folder.chmod(0o777)
    with refused("DRIVER_CACHE", "open to other users"):
        product.load()
    folder.chmod(0o700)
    assert product.load().origin == "native"


def fill(file):
    with pytest.raises(OSError, match="No space"), open(file, "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))


def test_with_every_disk_full_the_error_says_so(pack, host, sandbox, mounts):
    mounts.tmpfs("/dev/shm", "size=2m")
    for folder in ("/tmp", "/var/tmp", sandbox.root):
        mounts.restrict(folder, "ro")
    product = host("pocl3", wrapper=mounts.wrapper).open(pack).start()
    fill(mounts.inside("/dev/shm/filler"))
    with refused("IO", "private folder", "is full"):
        product.load()
    mounts.inside("/dev/shm/filler").unlink()
    KERNEL.work(product)
