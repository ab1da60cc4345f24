"""A vendor who sells editions: its keys, a pack for each edition, and its shop."""

from support.adoption import SCALE
from support.project import Keys


class Vendor:
    """`keys` are the product's own. Each edition's program multiplies by FACTOR, and Pro adds 1."""

    def __init__(self, project):
        self.project, self.keys, self.folder = project, project.keys, project.folder
        self.pro_keys = Keys.generate(project.sandbox, "pro")
        self.shop = Keys.generate(project.sandbox, "shop")
        self.issuer = ("--issuer", self.shop.sign_pub)
        self.basic = self.pack("basic", SCALE, self.keys)
        self.pro = self.pack(
            "pro", SCALE.replace(";", "; x[get_global_id(0)] += 1;"), self.pro_keys
        )

    def pack(self, name, source, keys, kind="programs"):
        text = self.project.write(f"{name}.cl", source)
        manifest = self.project.write(
            f"{name}.toml",
            f'product = "acme"\nrelease = 9\n'
            f'[{kind}.work]\nsource = "{name}.cl"\noptions = "-DFACTOR=3"\n',
        )
        pack, clpack = self.folder / f"{name}.clpack", self.project.sandbox.clpack
        clpack("pack", manifest, "--sign", self.keys.sign_pem, "--to", keys.product_pub, "-o", pack)
        clpack("stub", text, "-o", self.folder / "stand-ins")
        return pack

    def issue(self, path, *terms, grant=None, to=None, issuer=None, **options):
        self.last = self.project.sandbox.clpack(
            "license",
            *("--grant", (grant or self.pro_keys).product_pem),
            *("--to", (to or self.keys).product_pub),
            *("--sign", (issuer or self.shop).sign_pem),
            *(terms if "--customer" in terms else ("--customer", "Acme Büro", *terms)),
            *("-o", path),
            **options,
        )
        return path
