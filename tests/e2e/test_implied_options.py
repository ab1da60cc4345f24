"""A load passes exactly the manifest's options, and `implied` holds the rest out of sight."""

import json

import pytest

from reader.vector_folder import open_pack
from support.host import refused
from support.packing import entries_by_variant, kernel_storing, source_value, stored_value

PREVIEW = kernel_storing(
    "LOOK + FAST",
    "#ifdef PREVIEW\n#define LOOK 10\n#else\n#define LOOK 20\n#endif\n"
    "#ifdef __FAST_RELAXED_MATH__\n#define FAST 1\n#else\n#define FAST 2\n#endif\n",
)
BOTH = "-cl-fast-relaxed-math -DPREVIEW=1"


@pytest.mark.parametrize(
    "settings",
    [
        'options = "-DPREVIEW -cl-fast-relaxed-math"',
        'options = "-cl-fast-relaxed-math"\ndefines = { PREVIEW = 1 }',
        '[[programs.work.variant]]\noptions = "-DPREVIEW -cl-fast-relaxed-math"',
        '[target.spirv]\noptions = "-DPREVIEW -cl-fast-relaxed-math"',
    ],
    ids=["options", "defines", "variant", "target"],
)
def test_an_omitted_option_is_an_error_that_names_it_and_both_fixes(project, host, settings):
    product = host("intel2026").open(project.pack_source(PREVIEW, settings))
    for given, missing in [("", BOTH), ("-DPREVIEW", "-cl-fast-relaxed-math")]:
        with refused("OPTIONS_MISMATCH", f"lacks '{missing}': pass that", "`implied`"):
            product.load("work", given)
    assert stored_value(product, BOTH) == source_value(product, PREVIEW, BOTH) == 11


@pytest.mark.parametrize("origin", ["native", "spirv"])
def test_flags_vary_between_variants(shared_pack, host, origin):
    listed = ["", "-DPREVIEW", "-cl-fast-relaxed-math", "-cl-std=CL2.0 -DPREVIEW"]
    settings = "".join(f'[[programs.work.variant]]\noptions = "{one}"\n' for one in listed)
    product = host("intel2026").open(shared_pack("intel2026", source=PREVIEW, settings=settings))
    for options in [*listed, "-cl-std=CL1.2"]:
        (value,) = set(product.run_work(product.load("work", options, origins=[origin])))
        assert value == source_value(product, PREVIEW, options), options
    with refused("OPTIONS_MISMATCH", BOTH):
        product.load("work", BOTH)


def test_implied_options_apply_and_may_be_repeated(project, host):
    settings = 'implied = "-DPREVIEW"\n[target.spirv]\nimplied = "-cl-fast-relaxed-math"'
    product = host("intel2026").open(project.pack_source(PREVIEW, settings))
    assert [stored_value(product, one) for one in ("", "-D PREVIEW", BOTH)] == [11] * 3
    for other in ("-DPREVIEW=2", "-UPREVIEW", "-Ucl_khr_fp64"):
        with refused("OPTIONS_MISMATCH", other):
            product.load("work", other)


@pytest.mark.parametrize("target", ["spirv", "local"])
def test_an_undefined_macro_reaches_the_compiler(project, host, target):
    source = kernel_storing(
        "V", "#ifdef __ENDIAN_LITTLE__\n#define V 1\n#else\n#define V 2\n#endif\n"
    )
    settings = 'variant = [{ options = "" }, { options = "-U__ENDIAN_LITTLE__" }]'
    pack = project.pack_source(source, settings, [target], driver="intel2026")
    product = host("intel2026").open(pack)
    assert [stored_value(product, one) for one in ("", "-U __ENDIAN_LITTLE__")] == [1, 2]


def test_a_target_s_options_are_passed_for_that_target_alone(project, host, keys):
    tables = '[target.local]\ndefines = { PREVIEW = 1 }\n[target."ptx:*"]\noptions = "-DWARP=32"'
    pack = project.pack_source(PREVIEW, tables, ["spirv", "local", "ptx:sm_75"], driver="pocl7")
    assert list(entries_by_variant(project.inspect(pack))) == ["", "-DPREVIEW=1", "-DWARP=32"]
    product = host("pocl7").open(pack)
    assert (stored_value(product), stored_value(product, "-DPREVIEW")) == (22, 12)
    project.sandbox.clpack("check", pack, *keys.to_open, driver="pocl7")

    pack = project.pack_source(PREVIEW, tables, ["local", "amd:gfx1030"], driver="pocl7")
    with refused("NO_CANDIDATE", "lacks '-DPREVIEW=1': pass that", "`implied`"):
        product.open(pack).load()
    project.sandbox.clpack("check", pack, *keys.to_open, driver="intel2026", status=1)


def test_a_variant_s_options_load_it(project, host, keys):
    settings = """options = "-cl-mad-enable -DA=100"
    implied = "-DB=10"
    variants = { B = [10, 20] }
    constants = { C = { type = "uint", prebuild = [3] } }"""
    pack = project.pack_source(kernel_storing("A + B + C"), settings)
    product = host("intel2026").open(pack)
    checked = project.sandbox.clpack("check", pack, *keys.to_open, "--json", driver="intel2026")
    listed = [load["options"] for load in json.loads(checked.stdout)["devices"][0]["loads"]]
    assert [stored_value(product, options) for options in listed] == [113, 123]
    product.prepare()
    assert [product.load("work", options).origin for options in listed] == ["cache"] * 2


def test_no_implied_define_is_in_the_index_or_in_anything_printed(project, host, keys):
    settings = """options = "-Dpassed_name=1"
    implied = "-Dcanary_curve(x)=x*x*0.37125f -DTILE=canary_tile -Ucanary_undefined"
    variant = [{ options = "" }, { options = "-DTILE=8" }]
    [target."*"]
    implied = "-Dcanary_target=0.5125f" """
    source = kernel_storing(
        "canary_curve(2) * canary_target + TILE",
        "#ifdef passed_name\n#define canary_tile 4\n#endif\n",
    )
    pack = project.pack_source(source, settings, ["spirv", "local"], driver="intel2026")
    with open(pack, "rb") as file:
        texts = {"index": open_pack(file, keys.sign_pub.parent).blob(0).decode("latin-1")}
    for command in (["inspect"], ["inspect", "--json"], ["check"], ["extract", "-o", "out"]):
        done = project.sandbox.clpack(*command, pack, *keys.to_open, driver="intel2026")
        texts[" ".join(command)] = done.stdout + done.stderr
    product = host("intel2026").open(pack)
    repeats = "-Dcanary_curve(x)=x*x*0.37125f -DTILE=canary_tile -Dcanary_target=0.5125f"
    assert stored_value(product, f"-Dpassed_name {repeats}") == pytest.approx(4.7610625)
    texts["report"] = product.load("work", "-Dpassed_name").text
    for options in ("", "-Dpassed_name -DTILE=2", "-Dpassed_name -Dx=other"):
        with refused("OPTIONS_MISMATCH") as caught:
            product.load("work", options)
        texts[options] = caught.value.message + caught.value.report.text
    for where, text in texts.items():
        assert "passed_name" in text, where
        assert not any(secret in text for secret in ("canary", "37125", "5125f")), where
