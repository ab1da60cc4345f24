"""A vendor's side: keys, sources, a manifest, and the packs made from them."""

import json
from pathlib import Path


class Keys:
    """The four files that `clpack keygen --out PREFIX` writes."""

    def __init__(self, prefix):
        self.sign_pem = Path(f"{prefix}.sign.pem")
        self.sign_pub = Path(f"{prefix}.sign.pub")
        self.product_pem = Path(f"{prefix}.product.pem")
        self.product_pub = Path(f"{prefix}.product.pub")
        self.to_pack = ("--sign", self.sign_pem, "--to", self.product_pub)
        self.to_open = ("--trust", self.sign_pub, "--key", self.product_pem)

    @classmethod
    def generate(cls, sandbox, name="acme"):
        sandbox.clpack("keygen", "--out", sandbox.root / name)
        return cls(sandbox.root / name)


class Project:
    def __init__(self, sandbox, keys):
        self.sandbox = sandbox
        self.keys = keys
        self.folder = sandbox.root / "project"
        self.folder.mkdir()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def pack(self, manifest, *arguments, out="app.clpack", **options):
        """Packs a manifest's text. `options` are Sandbox.run's. `self.last` is the finished run."""
        path = self.write("clpack.toml", manifest)
        pack = self.folder / out
        self.last = self.sandbox.clpack(
            "pack", path, *self.keys.to_pack, "-o", pack, *arguments, **options
        )
        return pack

    def pack_source(self, source, settings="", targets=("spirv",), name="work", **options):
        """Packs one program. `settings` is more TOML for its table."""
        self.write(f"{name}.cl", source)
        manifest = (
            f'product = "acme"\ntargets = {json.dumps(list(targets))}\n'
            f'[programs.{name}]\nsource = "{name}.cl"\n{settings}\n'
        )
        return self.pack(manifest, **options)

    def inspect(self, pack):
        return json.loads(self.sandbox.clpack("inspect", pack, *self.keys.to_open, "--json").stdout)

    def extract(self, pack):
        """Every payload's bytes, by the name of its file."""
        folder = self.folder / f"{pack.name}.payloads"
        self.sandbox.clpack("extract", pack, *self.keys.to_open, "-o", folder)
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes() for path in files}
