"""`clpack scan` finds source in a folder that is about to ship, in the forms that it ships in."""

import gzip
import json
import lzma
import re
import tarfile
import zipfile

import pytest

from support.machine import ROOT, tool

NOTICE = "/* " + "This notice stands in every file of the product, and in its manual. " * 6 + "*/\n"
SCENE = NOTICE + (ROOT / "samples/filter/scene.cl").read_text()
HEADER = (ROOT / "samples/common/pixel.clh").read_text()
TINY = "kernel void tiny(global float* x) { *x = 4; }\n"
MANIFEST = """product = "acme"
[programs.scene]
source = "scene.cl"
include = ["include"]
[programs.tiny]
source = "tiny.cl"
"""


class Shipment:
    def __init__(self, project):
        self.project, self.sandbox = project, project.sandbox
        self.folder = project.sandbox.root / "Acme é"
        (self.folder / "share").mkdir(parents=True)
        self.manifest = project.write("clpack.toml", MANIFEST)
        texts = {"scene.cl": SCENE, "tiny.cl": TINY, "include/pixel.clh": HEADER}
        files = [project.write(name, text) for name, text in texts.items()]
        self.sandbox.clpack("stub", *files, "-o", self.folder / "share")

    def add(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def compile(self, text):
        lines = "\n".join(json.dumps(line) for line in text.splitlines(keepends=True))
        source = self.project.write("app.c", f"const char* text = {lines};\nint main() {{}}\n")
        self.sandbox.run(tool("cc"), source, "-o", self.folder / "app")

    def scan(self, *flags, status=1, **options):
        command = "scan", self.folder.name, "--manifest", self.manifest, *flags
        done = self.sandbox.clpack(*command, status=status, **options)
        return done.stdout + done.stderr


@pytest.fixture
def shipment(project):
    return Shipment(project)


def test_stand_ins_notices_and_unrelated_kernels_pass(shipment):
    shipment.compile((shipment.folder / "share/scene.cl").read_text())
    shipment.add("COPYING", NOTICE)
    shipment.add("empty", "")
    for kernel in (ROOT / "tests/kernels").glob("*.cl"):
        shipment.add(kernel.name, kernel.read_bytes())
    (shipment.folder / "loop").symlink_to(".")
    said = shipment.scan(status=0)
    assert "none of the packed source, and 4 stand-ins of packed files" in said
    assert "kernel files are in no manifest" in said and "pointers.cl" in said
    assert "scene.cl" not in said


FORMS = {
    "as it is": lambda text: text,
    "crlf and tabs": lambda text: text.replace("\n", "\r\n").replace("  ", "\t"),
    "minified": lambda text: re.sub(r"\s+", " ", re.sub(r"//.*|/\*.*\*/", "", text)),
    "utf-16": lambda text: text.encode("utf-16"),
    "json": lambda text: json.dumps({"kernel": text}),
    "a part": lambda text: "\n".join(text.splitlines()[40:52]),
    "across two blocks": lambda text: "x" * (2**20 - len(text) // 2) + text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_source_is_found_in_any_form(shipment, form):
    shipment.add("share/data.bin", FORMS[form](SCENE))
    found = re.search(r"share/data.bin: holds (\d+)% of scene.cl", shipment.scan())
    assert (int(found[1]) > 90) == (form != "a part")


def test_headers_and_tiny_sources_are_found_in_an_executable(shipment):
    shipment.compile(HEADER + TINY)
    said = shipment.scan()
    assert "app: holds 100% of include/pixel.clh" in said and "app: holds 100% of tiny.cl" in said
    assert "1 file holds source" in said and "scene.cl" not in said
    shipment.scan("--skip", "app", status=0)


def test_source_is_found_in_nested_archives_and_behind_links(shipment, project):
    with zipfile.ZipFile(project.folder / "app.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("kernels/scene.txt", SCENE)
    with tarfile.open(shipment.folder / "all.tar.gz", "w:gz") as archive:
        archive.add(project.folder / "app.jar", "app.jar")
    (shipment.folder / "more").symlink_to(project.folder / "include")
    said = shipment.scan()
    assert "all.tar.gz/app.jar/kernels/scene.txt: holds 100% of scene.cl" in said
    assert "more/pixel.clh: holds 100%" in said


def test_a_stand_in_with_no_program_fails(shipment, project):
    other = project.write("other.cl", TINY.replace("4", "5"))
    project.sandbox.clpack("stub", other, "-o", "stubs")
    shipment.compile("    " + (project.sandbox.root / "stubs/other.cl").read_text())
    project.write("tiny.cl", TINY.replace("4", "6"))
    said = shipment.scan()
    assert "app: no program has the stand-in" in said and "tiny.cl: no program has" in said
    assert "2 stand-ins have no program" in said
    assert f"stub {project.folder / 'tiny.cl'}, which has other text" in said


def test_each_edition_brings_its_manifest(shipment, project):
    other = project.write("other.cl", TINY.replace("4", "5"))
    pro = project.write("pro.toml", 'product = "pro"\nprograms.other.source = "other.cl"\n')
    project.sandbox.clpack("stub", other, "-o", shipment.folder)
    assert "1 stand-in has no program" in shipment.scan()
    assert "4 stand-ins of packed files" in shipment.scan("--manifest", pro, status=0)


def test_a_librarys_header_may_ship_and_its_source_may_not(shipment, project):
    library = '[libraries.pixels]\nsource = "tiny.cl"\nheader = "include/pixel.clh"\n'
    project.write("clpack.toml", 'product = "acme"\n' + library)
    shipment.add("pixel.clh", HEADER)
    shipment.scan("--skip", "share/scene.cl", status=0)
    shipment.add("tiny.txt", TINY)
    assert "tiny.txt: holds" in shipment.scan("--skip", "share/scene.cl")


def test_what_cannot_be_searched_fails(shipment, sandbox):
    shipment.add("cut.gz", gzip.compress(SCENE.encode())[:-200])
    assert "cut.gz: cannot be searched" in shipment.scan()
    assert "libarchive-tools" in shipment.scan(env={"PATH": "/nowhere"})
    done = sandbox.clpack("scan", "missing", "--manifest", shipment.manifest, status=1)
    assert "no file to search" in done.stderr
