"""A define that the code cannot see is ignored, and one that it can see must be as packed."""

import random

import pytest

from reader.vector_folder import open_pack
from support.adoption import Application
from support.host import ClpackError, refused
from support.packing import HEAD, kernel_storing, source_value, stored_value

DRIVER = "intel2026"

SOURCE = kernel_storing(
    "TILE + PASTE(GAIN_, KIND) + (int)sin(0.0f) + private_helper()",
    """
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define KIND LOW
#define NEVER_EXPANDED IN_A_BODY
// IN_A_COMMENT
#ifndef NO_GAIN
constant int PASTE(GAIN_, LOW) = 10;
#endif
#if 0
IN_A_SKIPPED_BRANCH
#endif
#if TILE == 2 && defined(ONLY_FOR_TWO)
#error no
#endif
int private_helper(void) { return 100; }
""",
)
SETTINGS = """
options = "-DINTEL=1"
implied = "-DUNUSED_DEFAULT=1"
variants = { TILE = [1, 2], BUILD = ["a", "b"] }
"""


@pytest.fixture
def product(shared_pack, host):
    return host(DRIVER).open(shared_pack(DRIVER, source=SOURCE, settings=SETTINGS))


def test_it_may_be_passed_left_out_or_given_any_value(product):
    for more in [
        "-DINTEL=1 -DBUILD=a",
        "",
        "-DUNKNOWN=1 -DBUILD=zzz -DINTEL=0 -DUNUSED_DEFAULT=2",
        "-UINTEL -Dlower_case -DTWICE(x)=x*2",
        "-DIN_A_COMMENT -DIN_A_BODY -DIN_A_SKIPPED_BRANCH -Dcos=native_cos",
    ]:
        program = product.load("work", f"-DTILE=2 {more}")
        assert program.origin == "native"
        assert set(product.run_work(program)) == {112}, more


@pytest.mark.parametrize(
    "seen",
    [
        "-Dsin=native_sin",
        "-DGAIN_LOW=gain",  # which only ## makes
        "-DNO_GAIN=1",
        "-DONLY_FOR_TWO=1",
        "-Dprivate_helper=get_work_dim",
        "-Dkernel=__kernel",
        "-DTILE-X=1",  # a compiler takes this for a define of TILE
        # A driver's own headers may read these.
        "-Dushort=uint",
        "-D__FAST_RELAXED_MATH__=1",
        "-Dcl_khr_fp16=1",
    ],
)
def test_one_that_the_code_can_see_is_a_mismatch(product, seen):
    with refused("OPTIONS_MISMATCH", seen):
        product.load("work", f"-DTILE=2 {seen}")


def test_the_index_lists_no_name_from_the_source(shared_pack, keys):
    with open(shared_pack(DRIVER, source=SOURCE, settings=SETTINGS), "rb") as file:
        index = open_pack(file, keys.sign_pub.parent).blob(0)
    assert b"TILE" in index
    assert not any(name in index for name in (b"private_helper", b"GAIN", b"ONLY_FOR", b"PASTE"))


def test_variants_that_differ_only_in_such_defines_share_their_targets(project, host):
    settings = "".join(
        f'[[programs.work.variant]]\noptions = "-D{name}"\ntargets = ["{target}"]\n'
        for name, target in [("AMD", "spirv"), ("INTEL", "local")]
    )
    product = host(DRIVER).open(project.pack_source(kernel_storing(1), settings, driver=DRIVER))
    assert [product.load("work", one).origin for one in ("-DAMD", "-DOTHER")] == ["native"] * 2


def test_such_a_define_still_tells_two_programs_of_one_text_apart(sandbox, keys):
    app = Application(sandbox, keys)
    app.write("work.cl", kernel_storing("N"))
    app.script(
        "for one in ('', '-DFAST', '-DEXACT'): show(build(open('work.cl').read(), options=one))"
    )
    app.manifest = app.write(
        "clpack.toml",
        HEAD
        + "".join(
            f'[programs.p{n}]\nsource = "work.cl"\noptions = "{options}"\nimplied = "-DN={n}"\n'
            for n, options in enumerate(["", "-DFAST", "-DEXACT"])
        ),
    )
    app.pack()
    assert app.run().stdout.splitlines() == [str([float(n)] * 4) for n in range(3)]


def test_a_name_that_only_one_part_reads_counts_after_a_merge(project, keys, host):
    project.write("work.cl", kernel_storing(1, "#ifdef __AMD__\n#if FOR_AMD\n#endif\n#endif\n"))
    manifest = HEAD + '[programs.work]\nsource = "work.cl"\n'
    parts = [
        project.pack(manifest, "--target", target, out=target, driver=DRIVER)
        for target in ("local", "spirv")
    ]
    merged = project.folder / "merged.clpack"
    project.sandbox.clpack("merge", *parts, *keys.to_open, *keys.to_pack, "-o", merged)
    product = host(DRIVER)
    assert stored_value(product.open(parts[0]), "-DFOR_AMD=1") == 1
    assert stored_value(product.open(merged), "-DOTHER=1") == 1
    with refused("OPTIONS_MISMATCH", "FOR_AMD"):
        product.load("work", "-DFOR_AMD=1")


def test_the_build_cache_keeps_the_names(project, host):
    for _ in ("compiled", "reused"):
        pack = project.pack_source(SOURCE, SETTINGS)
    assert "0 compiled" in project.last.stdout
    with refused("OPTIONS_MISMATCH", "NO_GAIN"):
        host(DRIVER).open(pack).load("work", "-DTILE=1 -DNO_GAIN")


QUOTING = "#define QUOTE_(x) #x\n#define QUOTE(x) QUOTE_(x)\n"
BY_FOLDER = kernel_storing("N", QUOTING + "#include QUOTE(FOLDER/n.h)\n")


@pytest.mark.parametrize("key", ["options", "implied"])
def test_a_define_that_gives_a_headers_folder_may_have_any_value(project, host, key):
    project.write("headers/n.h", "#define N 3\n")
    product = host(DRIVER).open(project.pack_source(BY_FOLDER, f'{key} = "-DFOLDER=headers"'))
    for value in ("headers", "/opt/acme/OpenCL", '"C:\\Program Files\\Acme"', "."):
        assert stored_value(product, f"-DFOLDER={value}") == 3
    with refused("OPTIONS_MISMATCH", "FOLDER"):
        product.load("work", "" if key == "options" else "-UFOLDER")


def test_a_define_that_gives_a_headers_path_must_keep_the_files_name(project, host):
    for name, value in (("a", 1), ("b", 2)):
        project.write(f"headers/{name}.h", f"#define N {value}\n")
    source = kernel_storing("N", QUOTING + "#include QUOTE(HEADER)\n")
    settings = 'variants = { HEADER = ["headers/a.h", "headers/b.h"] }'
    product = host(DRIVER).open(project.pack_source(source, settings))
    assert [stored_value(product, f"-DHEADER=/opt/acme/{name}.h") for name in "ab"] == [1, 2]
    with refused("OPTIONS_MISMATCH", "c.h"):
        product.load("work", "-DHEADER=headers/c.h")


@pytest.mark.parametrize(
    ("source", "other_header"),
    [
        (BY_FOLDER, "exact/n.h"),
        (BY_FOLDER.replace("= N", "= N + sizeof(QUOTE(FOLDER))"), "exact/other.h"),
    ],
    ids=["it chooses between headers", "the code uses it too"],
)
def test_a_folder_that_can_change_the_code_must_be_as_packed(project, host, source, other_header):
    project.write("fast/n.h", "#define N 1\n")
    project.write(other_header, "#define N 2\n")
    product = host(DRIVER).open(project.pack_source(source, 'options = "-DFOLDER=fast"'))
    product.load("work", "-DFOLDER=fast")
    with refused("OPTIONS_MISMATCH", "FOLDER=exact"):
        product.load("work", "-DFOLDER=exact")


def test_a_mismatch_names_only_the_options_that_differ(project, host):
    fixed = [f"COMMON_{n}" for n in range(35)]
    same = " ".join(f"-D{name}=1" for name in fixed)
    source = kernel_storing(" + ".join([*fixed, "A", "B"]))
    pack = project.pack_source(source, f'options = "{same}"\nvariants = {{ A = [1, 2], B = [3] }}')
    product = host(DRIVER).open(pack)
    with refused("OPTIONS_MISMATCH", "with '-DB=4', where its nearest variant has '-DB=3'") as one:
        product.load("work", f"{same} -DA=2 -DB=4 -DUNREAD=1")
    with refused("OPTIONS_MISMATCH", "lacks '-DB=3'") as other:
        product.load("work", f"{same} -DA=2")
    for caught in (one, other):
        assert not any(name in caught.value.message for name in ("COMMON", "UNREAD", "-DA"))


TUNER = """
[programs.tuner]
source = "tuner.cl"
options = "-cl-mad-enable"
variants = { TILE = [1, 2] }
variant = [{ options = "-DTILE=8" }]

[programs.network]
source = "network.cl"
variants_of = "tuner"
"""


@pytest.mark.parametrize(
    ("own", "tiles"),
    [
        ('options = "-DDEPTH=10"', [1, 2, 8]),
        ("variants = { DEPTH = [10, 20] }", [1, 2, 8]),
        ('variant = [{ options = "-DDEPTH=10 -DTILE=4" }]', [1, 2, 4, 8]),
    ],
    ids=["options", "variants", "a recorded winner"],
)
def test_a_program_can_have_the_variants_of_a_tuner(project, host, own, tiles):
    project.write("tuner.cl", kernel_storing("TILE"))
    project.write("network.cl", kernel_storing("TILE + DEPTH"))
    product = host(DRIVER).open(project.pack(HEAD + TUNER + own))
    for tile in tiles:
        assert stored_value(product, f"-DDEPTH=10 -DTILE={tile}", "network") == 10 + tile
    with refused("OPTIONS_MISMATCH", "TILE=3"):
        product.load("network", "-DDEPTH=10 -DTILE=3")


@pytest.mark.parametrize(
    ("named", "phrase"), [("tunre", "did you mean 'tuner'?"), ("network", "'variants_of' itself")]
)
def test_variants_of_must_name_a_program_with_its_own(project, named, phrase):
    project.pack(HEAD + TUNER.replace('of = "tuner"', f'of = "{named}"'), status=1)
    assert "clpack.toml:11" in project.last.stderr and phrase in project.last.stderr


# ---- Random sources and defines ----

STARTS, ENDS = ["KA", "KB", "kc"], ["", "1", "_X"]
NAMES = [start + end for start in STARTS for end in ENDS]


def random_source(chance):
    """It compiles with any defines, since it reads a value only in #if or as a string."""

    def name():
        if chance.random() < 0.3:
            return f"PASTE({chance.choice(STARTS)}, {chance.choice(ENDS)})"
        return chance.choice([*NAMES, "BODY"])

    def lines(depth):
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(
                [
                    f"sum = sum * 3 + {chance.randrange(3)};  // {name()}",
                    f"sum = sum * 3 + QUOTE({name()})[0];",
                    f"sum = sum * 3 + QUOTE_({name()})[0];",
                    f"#undef {chance.choice(NAMES)}",
                    f"#undef BODY\n#define BODY {name()}",
                ]
            )
        plain = chance.choice(NAMES)
        test = chance.choice([f"ifdef {plain}", f"if !defined({plain})", f"if {name()} > 1"])
        first, second, third = (lines(depth - 1) for _ in range(3))
        return f"#{test}\n{first}\n#elif {name()} == 2\n{second}\n#else\n{third}\n#endif"

    return (
        f"{QUOTING}#define PASTE(a, b) a##b\n"
        f"kernel void work(global float* x) {{\nint sum = 1;\n{lines(2)}\n{lines(2)}\n"
        "x[get_global_id(0)] = sum;\n}\n"
    )


def random_defines(chance, count):
    return {name: chance.choice([1, 2, 3, *NAMES]) for name in chance.sample(NAMES, count)}


def as_options(defines):
    return " ".join(f"-D{name}={value}" for name, value in defines.items())


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]
)
def test_random_defines_give_the_source_builds_result_or_a_mismatch(project, host, seed):
    chance = random.Random(seed)
    manifest, programs = HEAD, {}
    for name in (f"p{number}" for number in range(10)):
        source, variants = random_source(chance), [random_defines(chance, 3) for _ in range(2)]
        project.write(f"{name}.cl", source)
        manifest += f'[programs.{name}]\nsource = "{name}.cl"\n'
        for variant in variants:
            manifest += f'[[programs.{name}.variant]]\noptions = "{as_options(variant)}"\n'
        programs[name] = source, variants
    product = host(DRIVER).open(project.pack(manifest))

    outcomes = []
    for name, (source, variants) in programs.items():
        for _ in range(12):
            defines = chance.choice(variants) | random_defines(chance, chance.randint(1, 2))
            if chance.random() < 0.3:
                del defines[chance.choice(list(defines))]
            if defines in variants:
                continue
            options = as_options(defines)
            try:
                value = stored_value(product, options, name)
            except ClpackError as error:
                outcomes.append(error.status)
            else:
                assert value == source_value(product, source, options), f"{options}\n{source}"
                outcomes.append("same")
    assert set(outcomes) == {"same", "OPTIONS_MISMATCH"} and outcomes.count("same") >= 10
