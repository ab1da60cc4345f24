"""OpenCL loaders other than the system's, and copies of it that are changed to be like others."""

import os
import shutil
from pathlib import Path

from support.machine import DEV_HOME, missing

OTHER_LOADERS = ("khronos", "ocl-icd-2.3.4")


def _changed_loader(path, old, new):
    loader = next(Path("/usr/lib").glob("*/libOpenCL.so.1")).read_bytes()
    assert old in loader and len(old) == len(new)
    path.write_bytes(loader.replace(old, new))
    return path


def renamed_loader(folder):
    """To the dynamic linker, it is another library."""
    return _changed_loader(folder / "libOpenCL-1.so", b"libOpenCL.so.1\0", b"libOpenCL-1.so\0")


def loader_without_layers(folder):
    return _changed_loader(folder / "libOpenCL.so.1", b"OPENCL_LAYERS", b"OPENCL_NO_USE")


def other_loader(name, folder):
    """Puts another maker's or release's loader alone into `folder`, for LD_LIBRARY_PATH.

    Debian's build of Khronos's is not its newest. CLPACK_KHRONOS_LOADER names any other build.
    """
    if name == "khronos":
        found = DEV_HOME.glob("khronos-loader/usr/lib/*/libOpenCL.so.1")
        loader = os.environ.get("CLPACK_KHRONOS_LOADER") or next(found, "")
    else:
        loader = {"ocl-icd-2.3.4": DEV_HOME / "pocl7/lib/libOpenCL.so.1"}[name]
    if not Path(loader).is_file():
        missing(f"the OpenCL loader {name}")
    folder.mkdir(exist_ok=True)
    shutil.copy(loader, folder / "libOpenCL.so.1")
    return folder
