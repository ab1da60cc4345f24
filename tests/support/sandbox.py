"""One user's folders, and the environment that keeps a process inside them."""

import os
import subprocess
from pathlib import Path

from support.machine import TOOL_PATH, built, find_driver
from support.simulated_gpus import simulated_gpu

TIMEOUT = 900  # seconds; only there to end a hang

# The developer's own settings for these must not decide a test.
_NOT_INHERITED = (
    "OCL_ICD_",
    "OPENCL_",
    "POCL_",
    "MESA_",
    "NEO_",
    "AMD_COMGR_",
    "CUDA_CACHE_",
    "XDG_",
)


class Sandbox:
    def __init__(self, root):
        self.root = Path(root)
        self.home = self.root / "home"
        self.cache = self.root / "cache"
        self.tmp = self.root / "tmp"
        for folder in (self.home, self.cache, self.tmp):
            folder.mkdir(parents=True, mode=0o700)

    def _driver(self, name):
        return (
            simulated_gpu(name, self.root / "vendors" / name) if ":" in name else find_driver(name)
        )

    def launcher(self, driver):
        """What goes before a command that is to use `driver`."""
        names = driver.split("+") if driver else ()
        return [part for name in names for part in self._driver(name).launcher]

    def environment(self, driver=None, layer=None, env=None):
        """Shows a process `driver` alone: a name, several joined by "+", or None for no driver.

        `env` has the last word, and a value of None there unsets the variable.
        """
        variables = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        vendors = self.root / "vendors" / ((driver or "none") + ("-wrapped" if layer else ""))
        vendors.mkdir(parents=True, exist_ok=True)
        for name in driver.split("+") if driver else ():
            found = self._driver(name)
            library, wrapping = layer.wrap(found.library) if layer else (found.library, {})
            icd = vendors / f"{name}.icd"
            if not icd.exists():
                icd.write_text(f"{library}\n")
            variables |= wrapping
            variables |= found.variables
        variables |= {
            "PATH": TOOL_PATH,
            "HOME": self.home,
            "XDG_CACHE_HOME": self.cache,
            "TMPDIR": self.tmp,
            "OCL_ICD_VENDORS": f"{vendors}/",  # the CUDA toolkit's loader needs the slash
        }
        variables |= env or {}
        return {name: str(value) for name, value in variables.items() if value is not None}

    def run(self, *command, driver=None, layer=None, env=None, status=0, **options):
        """Runs a program to its end, and checks its exit status unless `status` is None."""
        options = {"cwd": self.root, "timeout": TIMEOUT} | options
        done = subprocess.run(
            [str(part) for part in (*self.launcher(driver), *command)],
            env=self.environment(driver, layer, env),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            **options,
        )
        if status is not None and done.returncode != status:
            output = done.stdout[-4000:] + done.stderr[-8000:]
            raise AssertionError(f"{done.args} ended with {done.returncode}:\n{output}")
        return done

    def clpack(self, *arguments, **options):
        return self.run(built("bin/clpack"), *arguments, **options)
