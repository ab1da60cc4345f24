"""Debian's applications, each copied into a folder as if it were a vendor's product."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np

from support.machine import ROOT, missing, tool

LIBRARIES = next(Path("/usr/lib").glob("*-linux-gnu"))


def installed(path):
    return Path(path) if Path(path).exists() else missing(path)


class Product:
    """Its subclasses give `install`, `command` and `result`."""

    kernels = "kernels"  # the folder of its kernel files
    chooses_by_device = False  # its options or texts differ between CPU drivers
    gate_flags = ()
    tolerance = 1e-4

    def __init__(self, sandbox, folder):
        self.sandbox, self.folder = sandbox, folder

    def reference_driver(self, driver):
        """The driver whose run from source a run on `driver` must match."""
        return driver

    def environment(self):
        return {}

    def launcher(self):
        """What goes before the command while it has its source."""
        return ()

    def forget_runs(self):
        """Removes what a run has left outside the user's cache folder."""

    def stand_in(self, file):
        out = self.sandbox.root / "stand-ins"
        self.sandbox.clpack("stub", file, "-o", out)
        return (out / file.name).read_bytes()

    def remove_source(self, recorded):
        """Each recorded file becomes its stand-in, and the other kernel files are emptied."""
        copies = {one.name: one for one in recorded.rglob("*") if one.is_file()}
        for file in list((self.folder / self.kernels).rglob("*")):
            if file.name in copies:
                file.write_bytes(self.stand_in(copies[file.name]))
            elif file.suffix in (".cl", ".h"):
                file.write_bytes(b"")  # hashcat looks for one that it does not build


class ProductWithLiterals(Product):
    """Its kernels are string literals, which are replaced in its binaries instead of a rebuild."""

    kernels = "literals"

    def write_literals(self):
        (self.folder / self.kernels).mkdir()
        for binary in self.binaries():
            for text in re.findall(rb"(?<=\0)[\t\n -\xff]{200,}(?=\0)", binary.read_bytes()):
                if re.search(rb"#define|kernel|constant", text) and text.count(b";") > 3:
                    name = hashlib.sha256(text).hexdigest()[:8]
                    (self.folder / self.kernels / f"{name}.cl").write_bytes(text)

    def remove_source(self, recorded):
        pairs = []
        for file in (self.folder / self.kernels).iterdir():
            is_used = (recorded / "kernels" / file.name).exists()
            pairs.append((file.read_bytes(), self.stand_in(file) if is_used else b""))
        for binary in self.binaries():
            content = binary.read_bytes()
            for text, stand_in in sorted(pairs, key=lambda pair: -len(pair[0])):
                content = content.replace(text, (b"\n" + stand_in).ljust(len(text), b"\n"))
            binary.write_bytes(content)
        shutil.rmtree(self.folder / self.kernels)


def write_image(path):
    pixels = np.random.default_rng(1).random((48, 64, 3), np.float32)
    if path.suffix == ".pfm":
        path.write_bytes(b"PF\n64 48\n-1.0\n" + pixels.tobytes())
    else:
        path.write_bytes(b"P6\n64 48\n255\n" + (255 * pixels).astype(np.uint8).tobytes())


class Darktable(Product):
    def reference_driver(self, _driver):
        return (
            "pocl7"  # From source, PoCL 3.1 takes the quotes of its -I option for a folder's name.
        )

    def install(self):
        for entry in installed("/usr/share/darktable").iterdir():
            if entry.name != "kernels":
                (self.folder / entry.name).symlink_to(entry)
        shutil.copytree("/usr/share/darktable/kernels", self.folder / "kernels")
        write_image(self.folder / "in.pfm")

    def forget_runs(self):
        (self.folder / "out.pfm").unlink(missing_ok=True)

    def command(self, driver):
        # It leaves a CPU alone unless its settings already know that device.
        name = json.loads(self.sandbox.clpack("devices", "--json", driver=driver).stdout)[0]["name"]
        known = f"cldevice_v4_{re.sub('[^a-z0-9]', '', name.lower())}=0 0 0 16 16 128 0 0 0.01 9"
        files = self.folder / "in.pfm", "out.pfm"
        core = "--datadir", self.folder, "-d", "opencl", "-d", "perf"
        return (
            tool("darktable-cli"),
            *files,
            "--core",
            *core,
            "--conf",
            "opencl=TRUE",
            "--conf",
            known,
        )

    def result(self, done):
        assert len(re.findall(r"color profile' on GPU", done.stdout)) == 2, done.stdout[-3000:]
        return np.frombuffer((self.folder / "out.pfm").read_bytes()[-4 * 64 * 48 * 3 :], np.float32)


class Hashcat(Product):
    kernels = "OpenCL"
    chooses_by_device = True

    def install(self):
        shutil.copy(tool("hashcat"), self.folder)
        shutil.copy("/usr/share/hashcat/hashcat.hcstat2", self.folder)
        for name in ("OpenCL", "tunings"):
            others = shutil.ignore_patterns("m[1-9]*", "m0[1-9]*")
            shutil.copytree(f"/usr/share/hashcat/{name}", self.folder / name, ignore=others)
        (self.folder / "modules").mkdir()
        shutil.copy("/usr/share/hashcat/modules/module_00000.so", self.folder / "modules")

    def forget_runs(self):
        shutil.rmtree(self.folder / "kernels", ignore_errors=True)

    def command(self, _driver):
        quiet = (
            "--force",
            "--quiet",
            "--potfile-disable",
            "--backend-ignore-cuda",
            "--hwmon-disable",
        )
        small = "-D1,2", "-n1", "-u1", "-T1"
        return (
            self.folder / "hashcat",
            *quiet,
            *small,
            "-m0",
            "-a3",
            hashlib.md5(b"ok").hexdigest(),
            "?l?l",
        )

    def result(self, done):
        assert done.stdout.strip().endswith(":ok")
        return np.ones(1)


class LeelaZero(ProductWithLiterals):
    chooses_by_device = True
    gate_flags = ("--tolerance", "0.1")  # it computes in halves, with fast math
    tolerance = 1e-3  # it chooses between halves and floats by their speed

    def binaries(self):
        return [self.folder / "leelaz"]

    def install(self):
        shutil.copy(installed("/usr/games/leelaz"), self.folder)
        self.write_literals()
        random = np.random.default_rng(1)

        def convolution(inputs, outputs, size):
            weights = random.normal(0, 0.1, inputs * outputs * size * size)
            return [weights, np.zeros(outputs), np.zeros(outputs), np.ones(outputs)]

        def dense(inputs, outputs):
            return [random.normal(0, 0.1, inputs * outputs), np.zeros(outputs)]

        tower = convolution(18, 8, 3) + convolution(8, 8, 3) + convolution(8, 8, 3)
        policy = convolution(8, 2, 1) + dense(722, 362)
        value = convolution(8, 1, 1) + dense(361, 256) + dense(256, 1)
        rows = (" ".join(f"{one:.3f}" for one in row) for row in tower + policy + value)
        (self.folder / "network.txt").write_text("\n".join(["1", *rows, ""]))

    def launcher(self):
        shim = self.sandbox.root / "few_builds.so"
        source = ROOT / "tests/applications/few_builds.c"
        flags = "-shared", "-fPIC", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=120"
        self.sandbox.run(tool("gcc"), *flags, source, "-o", shim)
        return "sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {shim}" exec "$@"', "sh"

    def forget_runs(self):
        shutil.rmtree(self.sandbox.home / ".local", ignore_errors=True)  # the tuner's results

    def command(self, _driver):
        flags = "--gpu", "0", "--gtp", "--noponder", "--threads", "1", "--batchsize", "1"
        leelaz = self.folder / "leelaz", *flags, "--weights", self.folder / "network.txt"
        return "sh", "-c", 'printf "play b d4\\nheatmap\\n" | "$@"', "sh", *leelaz

    def result(self, done):
        assert "Started OpenCL SGEMM tuner" in done.stderr
        return np.float32(re.findall(r"winrate: ([\d.]+)", done.stderr))


class Silx(Product):
    kernels = "silx/resources/opencl"
    chooses_by_device = True

    def install(self):
        package = installed("/usr/lib/python3/dist-packages/silx")
        shutil.copytree(package, self.folder / "silx", ignore=shutil.ignore_patterns("gui", "test"))
        shutil.copy(ROOT / "tests/applications/silx_filters.py", self.folder)

    def command(self, _driver):
        return sys.executable, "-B", self.folder / "silx_filters.py"

    def result(self, done):
        return np.float32(json.loads(done.stdout.splitlines()[-1]))


class Gegl(ProductWithLiterals):
    tolerance = 1.01  # of 255

    def binaries(self):
        return [self.folder / "libgegl-0.4.so.0", self.folder / "operations/gegl-common.so"]

    def install(self):
        shutil.copy(installed(LIBRARIES / "libgegl-0.4.so.0"), self.folder)
        (self.folder / "operations").mkdir()
        for name in ("gegl-common", "gegl-core", "gegl-generated", "ppm-load", "ppm-save"):
            shutil.copy(LIBRARIES / f"gegl-0.4/{name}.so", self.folder / "operations")
        self.write_literals()
        write_image(self.folder / "in.ppm")

    def environment(self):
        found_here = {"GEGL_PATH": self.folder / "operations", "LD_LIBRARY_PATH": self.folder}
        return found_here | {"GEGL_USE_OPENCL": "cpu"}

    def command(self, _driver):
        filters = "box-blur", "radius=2", "brightness-contrast", "contrast=1.2"
        return tool("gegl"), "in.ppm", "-o", "out.ppm", "--", *filters

    def result(self, done):
        assert "OpenCL" not in done.stderr and "Build" not in done.stderr, done.stderr
        return np.frombuffer((self.folder / "out.ppm").read_bytes()[-64 * 48 * 3 :], np.uint8) * 1.0
