"""Records hashcat with --as nvidia on a CPU driver, and makes a folder to try on a real GPU.

    PYTHONPATH=tests python3 tests/applications/hashcat_for_nvidia.py FOLDER

The folder has stand-ins and a bundle, and no source. There, `sh check.sh` must crack a hash.
"""

import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from support.debian_applications import Hashcat
from support.project import Keys
from support.sandbox import Sandbox

folder = Path(sys.argv[1]).resolve()
folder.mkdir(parents=True)
with tempfile.TemporaryDirectory() as scratch:
    vendor = Sandbox(scratch)
    keys, product = Keys.generate(vendor), Hashcat(vendor, folder)
    product.install()
    recorded, pack = vendor.root / "recorded", vendor.root / "hashcat.clpack"
    command = product.command("intel2026")
    # Its self-test fails, since the recording run leaves out its inline PTX.
    record = "record", "-o", recorded, "--as", "nvidia", "--", *command
    print(vendor.clpack(*record, driver="intel2026", cwd=folder, status=None).stderr)
    manifest = recorded / "clpack.toml"
    print(
        vendor.clpack("pack", manifest, "--target", "ptx:sm_75", *keys.to_pack, "-o", pack).stdout
    )
    product.forget_runs()
    product.remove_source(recorded)
    vendor.clpack("bundle", pack, *keys.to_open, "-o", folder)
    needed = vendor.run("ldd", command[0]).stdout
    for library in re.findall(r"=> (\S+/lib(?:minizip|xxhash)\S+)", needed):
        shutil.copy(library, folder)
(folder / "check.sh").write_text(
    'cd "$(dirname "$0")" && chmod +x hashcat\n'
    f'LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH ./hashcat {shlex.join(command[1:])} | grep ":ok$"\n'
)
