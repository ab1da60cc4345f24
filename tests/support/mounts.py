"""A mount namespace of a test's own, for file systems that are full, read-only or noexec."""

import os
import subprocess
from pathlib import Path

from support.machine import leave_out, tool


class Mounts:
    """Processes that are started through `wrapper` see these mounts, and no others do."""

    def __init__(self):
        as_root = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
        self._holder = subprocess.Popen(
            [tool("unshare"), *as_root, "--mount", "sh", "-c", "echo ready; read _"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        if self._holder.stdout.readline() != "ready\n":
            self.close()
            leave_out("this system allows no mount namespace")
        # Without --root, a process would leave any chroot that the tests run in.
        target = f"--target={self._holder.pid}"
        self.wrapper = [tool("nsenter"), target, "--mount", "--root", "--wd=."]
        if as_root:
            self.wrapper += ["--user", "--preserve-credentials"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._holder.communicate()

    def tmpfs(self, folder, options="rw"):
        self._mount("-t", "tmpfs", "-o", options, "tmpfs", folder)

    def restrict(self, folder, options):
        """Keeps what is in the folder, under mount options such as "ro"."""
        self._mount("--bind", folder, folder)
        self._mount("-o", f"remount,bind,{options}", folder)

    def cover(self, file, replacement):
        self._mount("--bind", replacement, file)

    def remount(self, folder, options):
        self._mount("-o", f"remount,{options}", folder)

    def inside(self, path):
        """How the test reaches what those processes see at `path`."""
        return Path(f"/proc/{self._holder.pid}/root{path}")

    def _mount(self, *arguments):
        subprocess.run([*self.wrapper, tool("mount"), *arguments], check=True)
