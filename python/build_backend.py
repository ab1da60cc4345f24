"""The package's build backend (PEP 517). It needs only Python and what builds the SDK.

`--config-settings library=PATH` takes a libclpack that is already built. Run as a script, this
writes the wheel without pip: build_backend.py FOLDER [LIBRARY].
"""

import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(clpack VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
LIBRARY = {"win32": "clpack.dll", "darwin": "libclpack.1.dylib"}.get(sys.platform, "libclpack.so.1")
LAYER = "libclpack-python-layer.so"
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
DIST_INFO = f"clpack-{VERSION}.dist-info"
METADATA = f"""\
Metadata-Version: 2.1
Name: clpack
Version: {VERSION}
Summary: Load PyOpenCL programs from a signed, encrypted pack
Requires-Python: >=3.10
Provides-Extra: pyopencl
Requires-Dist: pyopencl; extra == "pyopencl"
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: clpack\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def libraries_beside(library: Path) -> dict[str, bytes]:
    """libclpack, and on Linux the layer for clpack.drop_in(), by their paths in the wheel."""
    layers = {f"clpack/{LAYER}": path.read_bytes() for path in library.parent.glob(LAYER)}
    return {f"clpack/{LIBRARY}": library.read_bytes()} | layers


def build_libraries() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        off = [
            f"-D{name}=OFF" for name in ("CLPACK_BUILD_PACKER", "CLPACK_INSTALL", "BUILD_TESTING")
        ]
        flags = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_UNITY_BUILD=ON", *off]
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, *flags], check=True)
        how = ["--config", "Release", "--parallel", str(os.cpu_count() or 1)]
        subprocess.run(["cmake", "--build", folder, *how], check=True)
        return libraries_beside(next(Path(folder).rglob(LIBRARY)))


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    built = (config_settings or {}).get("library")
    package = ROOT / "python/clpack"
    sources = [*sorted(package.glob("*.py")), package / "py.typed"]
    files = {f"clpack/{path.name}": path.read_bytes() for path in sources}
    files |= libraries_beside(Path(built)) if built else build_libraries()
    files[f"{DIST_INFO}/METADATA"] = METADATA.encode()
    files[f"{DIST_INFO}/WHEEL"] = WHEEL.encode()
    record = "".join(record_line(*item) for item in files.items()) + f"{DIST_INFO}/RECORD,,\n"
    files[f"{DIST_INFO}/RECORD"] = record.encode()

    name = f"clpack-{VERSION}-{TAG}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, contents in files.items():
            # Its date is fixed, so that equal files give equal wheels.
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: dict[str, str] | None = None
) -> str:
    """Without this, pip builds the library once more just to read the package's name."""
    info = Path(metadata_directory, DIST_INFO)
    info.mkdir()
    (info / "METADATA").write_text(METADATA)
    (info / "WHEEL").write_text(WHEEL)
    return info.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    top = f"clpack-{VERSION}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for part in ("CMakeLists.txt", "pyproject.toml", "cmake", "include", "python", "sdk"):
            archive.add(ROOT / part, f"{top}/{part}")
        entry = tarfile.TarInfo(f"{top}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA.encode()))
    return f"{top}.tar.gz"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: build_backend.py FOLDER [LIBRARY]")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    print(build_wheel(sys.argv[1], {"library": sys.argv[2]} if len(sys.argv) == 3 else None))
