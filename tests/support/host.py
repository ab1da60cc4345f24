"""A customer's side: one long-lived process of clpack-test-host, a product on the C++ API."""

import json
import select
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from support.arguments import decode, encode
from support.machine import built
from support.sandbox import TIMEOUT

WORK_INPUT = np.arange(256, dtype=np.float32) * np.float32(0.01)


@dataclass
class Report:
    origin: str
    text: str
    build_log: str
    candidates: list  # dictionaries of device, target, origin, outcome and reason
    kernels: dict  # each kernel's [name, type] pairs
    id: int | None = None  # of the program, after a load

    def origins(self, outcome):
        """Those of the candidates that were "skipped", "failed" or "chosen"."""
        return [one["origin"] for one in self.candidates if one["outcome"] == outcome]


class ClpackError(Exception):
    """A clpack::Error. Its status is spelt without CLPACK_ERROR_."""

    def __init__(self, status, message, report):
        self.status = status.removeprefix("CLPACK_ERROR_")
        self.message = message
        self.report = Report(**report)
        super().__init__(f"{self.status}: {message}")


class HostDied(Exception):
    pass


@contextmanager
def refused(status, *phrases):
    """Expects a ClpackError of this status, with each phrase in its message."""
    import pytest  # only here, so that scripts can use a Host without it

    with pytest.raises(ClpackError) as caught:
        yield caught
    assert caught.value.status == status, caught.value
    for phrase in phrases:
        assert phrase in caught.value.message, caught.value


def _requests(requests):
    return [(one, "") if isinstance(one, str) else one for one in requests]


def _sizes(size):
    return [] if size is None else np.atleast_1d(size).tolist()


class Host:
    """Loads use the latest pack and the first device, and start OpenCL if nothing has yet.

    Load options are origins=["spirv", ...], keep_build_log, threads and cancel_at (the count of
    programs done at which progress cancels).
    """

    def __init__(
        self, sandbox, keys, driver=None, layer=None, env=None, wrapper=(), preload="", **popen
    ):
        self.keys = keys
        self.layer = layer
        self.pack = None
        self.timeout = TIMEOUT  # for one answer
        self.devices = None  # their names, once OpenCL has started
        self.progress = None  # the (done, total) calls of the latest load
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (it lasts as long as the host)
        environment = sandbox.environment(driver, layer, env)
        if preload:
            environment["LD_PRELOAD"] = f"{preload} {environment.get('LD_PRELOAD', '')}"
        self.process = subprocess.Popen(
            [*map(str, wrapper), *sandbox.launcher(driver), built("bin/clpack-test-host")],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            text=True,
            **{"cwd": sandbox.root} | popen,
        )
        self.pid = self.process.pid

    def send(self, command, **fields):
        with suppress(BrokenPipeError):  # receive() says why
            line = json.dumps({"command": command, **fields}, default=str)
            print(line, file=self.process.stdin, flush=True)

    def receive(self):
        ready = select.poll()
        ready.register(self.process.stdout, select.POLLIN)
        if not ready.poll(self.timeout * 1000):
            raise TimeoutError("the host hangs")
        line = self.process.stdout.readline()
        if not line:
            raise HostDied(f"status {self.process.wait()}\n{self.output()}")
        answer = json.loads(line)
        if "status" in answer:
            raise ClpackError(**answer)
        if "message" in answer:
            raise RuntimeError(answer["message"])
        return answer["result"]

    def call(self, command, **fields):
        self.send(command, **fields)
        return self.receive()

    # ---- The process ----

    def output(self):
        """All that the process has printed, kernels' printf included."""
        self._output.seek(0)
        return self._output.read().decode(errors="replace")

    def getenv(self, name):
        return self.call("getenv", name=name)

    def fork(self, parent_exits=False):
        """Later commands go to the child, until exit_child() or, if the parent exited, exit()."""
        self.pid = self.call("fork", parent_exits=parent_exits)["pid"]

    def exit_child(self):
        assert self.call("exit") == {"wait_status": 0}, self.output()
        self.pid = self.process.pid

    def exit(self):
        """Returns from main, which must go well."""
        self.send("exit")
        self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == 0, self.output()

    def kill(self):
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.stdout.close()

    # ---- clpack ----

    def protect(self):
        self.call("protect")

    def set_keys(self, signers=(), product_keys=()):
        """Replaces the keys. Without this, open() uses the project's."""
        self.keys = None
        self.call("keys", signers=signers, product_keys=product_keys)

    def open(self, path, **options):
        """`options` are memory=True and the fields of clpack::OpenOptions."""
        if self.keys:
            self.set_keys([self.keys.sign_pub], [self.keys.product_pem])
        self.pack = self.call("open", path=path, **options)
        return self

    def close(self):
        self.call("close", pack=self.pack)

    def contents(self):
        return self.call("contents", pack=self.pack)

    def load(self, name="work", options="", **how):
        return self.load_batch([(name, options)], **how)[0]

    def load_batch(self, requests, **how):
        """Each request is a name, or a name and its options."""
        result = self._on_devices("load", pack=self.pack, requests=_requests(requests), **how)
        self.progress = [tuple(call) for call in result["progress"]]
        return [Report(**program) for program in result["programs"]]

    def build(self, text, options="", **how):
        """Builds a text that calls the pack's libraries."""
        return Report(
            **self._on_devices("build", pack=self.pack, text=text, options=options, **how)
        )

    def load_kernel(self, name, kernel, options="", **how):
        """The result stands in for a program in run() and release()."""
        fields = {"pack": self.pack, "name": name, "kernel": kernel, "options": options}
        return Report(**self._on_devices("load_kernel", **fields, **how))

    def prepare(self, requests=(), **how):
        calls = self._on_devices("prepare", pack=self.pack, requests=_requests(requests), **how)
        self.progress = [tuple(call) for call in calls]

    def query(self, name="work", options="", **how):
        return Report(
            **self._on_devices("query", pack=self.pack, name=name, options=options, **how)
        )

    def release(self, program):
        self.call("release", program=program.id)

    # ---- OpenCL ----

    def start(self, platform=0, sub_devices=False):
        """Makes a context of all of a platform's devices, or of the first one's compute units."""
        self.devices = self.call("start", platform=platform, sub_devices=sub_devices)
        if self.layer:
            self.layer.assert_loaded()
        return self

    def build_source(self, source, options=""):
        program = self._on_devices("build_source", source=source, options=options)
        return Report("source", "", "", [], {}, program)

    def binary(self, program):
        return bytes.fromhex(self.call("binary", program=program.id))

    def create_kernels(self, program):
        """Creates every kernel, and gives their names."""
        return self.call("create_kernels", program=program.id)

    def run(
        self, program, kernel, arguments, global_size, local_size=None, device=0, global_offset=None
    ):
        """Gives a result for each argument: an array for a buffer or an image, else None."""
        results = self._on_devices(
            "run",
            devices=[device],
            program=program.id,
            kernel=kernel,
            arguments=[encode(argument) for argument in arguments],
            global_size=_sizes(global_size),
            local_size=_sizes(local_size),
            global_offset=_sizes(global_offset),
        )
        return [decode(*pair) for pair in zip(arguments, results, strict=True)]

    def run_work(self, program, kernel="work", device=0):
        """Runs `kernel void work(global float*)` on WORK_INPUT, in groups of 64."""
        return self.run(program, kernel, [WORK_INPUT], WORK_INPUT.size, 64, device)[0]

    def _on_devices(self, command, devices=(0,), **fields):
        if self.devices is None:
            self.start()
        return self.call(command, devices=devices, **fields)
