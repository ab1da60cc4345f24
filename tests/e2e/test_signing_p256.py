"""ECDSA on P-256 signs packs and licenses, from a file, a token, a TPM and a key service."""

import shlex
import subprocess
import sys
import time

import pytest

from reader import crypto
from reader.license import granted_keys
from reader.vector_folder import open_pack
from support.kernels import ADD, assert_adds
from support.machine import DEV_HOME, ROOT, missing, tool
from support.project import Keys

SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
PIN = "2468"


@pytest.fixture(scope="module")
def pro(new_sandbox):
    return Keys.generate(new_sandbox(), "pro")


@pytest.fixture
def signs(sandbox, shared_pack, keys, pro):
    """Signs a pack and a license, and has the SDK and the independent reader check each."""

    def check(public, *signing, env=None):
        pack, license = sandbox.root / "out.clpack", sandbox.root / "out.license"
        original = shared_pack(None, ("spirv",), ADD)
        sandbox.clpack("reseal", original, *keys.to_open, "--to", pro.product_pub, *signing,
                       "-o", pack, env=env)  # fmt: skip
        sandbox.clpack("license", "--grant", pro.product_pem, "--to", keys.product_pub, *signing,
                       "--customer", "Acme", "-o", license, env=env)  # fmt: skip
        opening = ("--trust", public, "--key", keys.product_pem, "--issuer", public)
        done = sandbox.clpack("check", pack, *opening, "--license", license, status=1)
        assert "no OpenCL device" in done.stderr

        issuer = crypto.read_key(public, "signing public")
        own = crypto.read_key(keys.product_pem, "product")
        granted = granted_keys(license.read_bytes(), [issuer], [own])
        assert len(issuer) == 65 and granted == [crypto.read_key(pro.product_pem, "product")]
        (sandbox.root / "keys").mkdir(exist_ok=True)
        for file, name in ((public, "a.sign.pub"), (pro.product_pem, "a.product.pem")):
            (sandbox.root / "keys" / name).write_bytes(file.read_bytes())
        with open(pack, "rb") as file:
            assert open_pack(file, sandbox.root / "keys").payloads()
        return pack

    return check


@pytest.fixture
def p256(sandbox):
    made = Keys(sandbox.root / "p256")
    sandbox.run(tool("openssl"), "genpkey", "-algorithm", "EC", "-pkeyopt",
                "ec_paramgen_curve:P-256", "-out", made.sign_pem)  # fmt: skip
    sandbox.run(tool("openssl"), "pkey", "-in", made.sign_pem, "-pubout", "-out", made.sign_pub)
    return made


def test_a_key_from_openssl_signs_a_pack_that_loads(signs, p256, pro, host, sandbox):
    pack = signs(p256.sign_pub, "--sign", p256.sign_pem)
    product = host("pocl7")
    product.set_keys([p256.sign_pub], [pro.product_pem])
    assert_adds(product, product.open(pack).load())

    older_form = ("ec", "-in", p256.sign_pem, "-conv_form", "compressed", "-out", "sec1.pem")
    sandbox.run(tool("openssl"), *older_form)
    signs(p256.sign_pub, "--sign", "sec1.pem", "--signer", p256.sign_pub)


def test_another_curve_is_named(sandbox, keys, pro):
    sandbox.run(tool("openssl"), "genpkey", "-algorithm", "EC", "-pkeyopt",
                "ec_paramgen_curve:secp256k1", "-out", "other.pem")  # fmt: skip
    done = sandbox.clpack("license", "--grant", pro.product_pem, "--to", keys.product_pub, "--sign",
                          "other.pem", "--customer", "A", "-o", "a.license", status=1)  # fmt: skip
    assert "secp256k1" in done.stderr and "P-256" in done.stderr


def key_in_token(sandbox, module, env, curve="prime256v1"):
    """Makes a token with a key inside it. Gives the public key's file and the signing options."""

    def token(*arguments):
        return sandbox.run(tool("pkcs11-tool"), "--module", module, *arguments, env=env).stdout

    token("--slot-index", 0, "--init-token", "--label", "acme", "--so-pin", "13579")
    named = ("--token-label", "acme")
    token(*named, "--login", "--login-type", "so", "--so-pin", "13579", "--init-pin", "--pin", PIN)
    made = token(*named, "--login", "--pin", PIN, "--keypairgen", "--key-type", f"EC:{curve}",
                 "--usage-sign", "--label", "shop", "--id", "01")  # fmt: skip
    point = bytes.fromhex(made.split("EC_POINT:")[1].split()[0])[-65:]
    public = sandbox.root / "token.pub"
    public.write_text(crypto.PEM.encode(crypto.P256_PREFIX + point, "PUBLIC KEY"))
    uri = f"pkcs11:token=acme;object=shop?module-path={module}"
    return public, "--sign", uri, "--passphrase-env", "PIN"


@pytest.fixture
def softhsm(sandbox):
    (sandbox.root / "tokens").mkdir()
    config = sandbox.root / "softhsm2.conf"
    config.write_text(f"directories.tokendir = {sandbox.root / 'tokens'}\n")
    return {"SOFTHSM2_CONF": config, "PIN": PIN}


def test_a_key_in_softhsm_signs(signs, sandbox, softhsm):
    signs(*key_in_token(sandbox, SOFTHSM, softhsm), env=softhsm)


def test_another_curve_in_a_token_is_refused(signs, sandbox, softhsm):
    with pytest.raises(AssertionError, match="not an Ed25519 key or a P-256 key"):
        signs(*key_in_token(sandbox, SOFTHSM, softhsm, "secp256k1"), env=softhsm)


@pytest.fixture
def tpm(sandbox):
    """A software TPM on a socket in the sandbox, and the variables that lead only to it."""
    socket = sandbox.root / "tpm"
    command = [tool("swtpm"), "socket", "--tpm2", "--tpmstate", f"dir={sandbox.tmp}",
               "--server", f"type=unixio,path={socket}",
               "--ctrl", f"type=unixio,path={socket}.ctrl",
               "--flags", "not-need-init,startup-clear"]  # fmt: skip
    with subprocess.Popen(command) as process:
        while not socket.exists():
            assert process.poll() is None
            time.sleep(0.05)
        yield {
            "TPM2TOOLS_TCTI": f"swtpm:path={socket}",
            "TPM2_PKCS11_TCTI": f"swtpm:path={socket}",
            "TPM2_PKCS11_STORE": sandbox.home,
            "TPM2_PKCS11_BACKEND": "esysdb",
            "TSS2_FAPICONF": sandbox.root / "no-fapi.json",
            "PIN": PIN,
        }
        process.terminate()


def test_a_key_in_a_tpm_signs_as_a_token(signs, sandbox, tpm):
    modules = DEV_HOME.glob("tpm2-pkcs11/usr/lib/*/libtpm2_pkcs11.so.1")
    signs(*key_in_token(sandbox, next(modules, None) or missing("tpm2-pkcs11"), tpm), env=tpm)


def test_a_key_in_a_tpm_signs_through_its_tools(signs, sandbox, tpm):
    usage = "sign|fixedtpm|fixedparent|sensitivedataorigin|userwithauth"
    for command in (
        ("tpm2_createprimary", "-G", "ecc256:ecdsa-sha256", "-a", usage, "-c", "key"),
        ("tpm2_evictcontrol", "-c", "key", "0x81000001"),
        ("tpm2_flushcontext", "--transient-object"),
        ("tpm2_readpublic", "-c", "0x81000001", "-f", "pem", "-o", "tpm.pub"),
    ):
        sandbox.run(tool(command[0]), *command[1:], env=tpm)
    public = sandbox.root / "tpm.pub"
    signs(public, "--sign-command", documented("tpm2_sign"), "--signer", public, env=tpm)


def documented(program):
    """The signing command that the manual gives for a key service."""
    page = (ROOT / "docs/release.md").read_text()
    return program + page.split(f"`{program}")[1].split("`")[0]


@pytest.mark.parametrize("program", ["aws", "az", "gcloud"])
@pytest.mark.parametrize("answer", ["low s", "high s", "other encoding"])
def test_the_manuals_commands_for_key_services(signs, p256, program, answer):
    service = shlex.join([sys.executable, "-B", str(ROOT / "tests/support/key_services.py")])
    env = {"KEY": p256.sign_pem, "ANSWER": answer}
    command = f"{service} {documented(program)}"
    signs(p256.sign_pub, "--sign-command", command, "--signer", p256.sign_pub, env=env)
