"""Each way to get clpack gives a product that builds and runs, outside the checkout."""

import json
import os
import re
import shlex
import shutil

import pytest

from support.machine import ROOT, built, tool
from support.product import ONE_CALL, Product, cmake, install

QUICK = ("-DCMAKE_BUILD_TYPE=None", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")
NOT_FOR_THE_SDK = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("Catch2", "fmt", "SPIRV-Tools", "LLVM", "CLI11", "tomlplusplus", "nlohmann_json")
]

FROM_A_FILE = """
#include "fractal.h"
clpack_status acme_keys(clpack_keys** keys);
int main(int argc, char** argv) {
  clpack_keys* keys = NULL;
  clpack_pack* pack = NULL;
  clpack_status status = acme_keys(&keys);
  if (status == CLPACK_OK) status = clpack_open_file(argv[argc - 1], keys, NULL, &pack);
  if (status == CLPACK_OK) status = save_fractal(pack, "out.bmp");
  return report_failure(status);
}
"""

ASKS_FOR_OPENCL = """
#include <clpack/embedded.h>
#include <stdio.h>
int main(void) {
  clpack_pack* pack = NULL;
  puts(clpack_status_name(clpack_open_embedded_kernels(NULL, NULL, &pack)));
  const clpack_status status = clpack_find_opencl();
  puts(clpack_status_name(status));
  if (status != CLPACK_OK) puts(clpack_error_message());
  return 0;
}
"""


def host_tool():
    return f"-DCLPACK_EXECUTABLE={built('bin/clpack')}"


@pytest.fixture(scope="module")
def static_prefix(new_sandbox):
    """The SDK alone, where neither the packer's dependencies nor Catch2 can be found."""
    sandbox = new_sandbox()
    build = sandbox.root / "build"
    alone = ("-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF", "-DCLPACK_BUILD_PACKER=OFF")
    cmake(sandbox, "-S", ROOT, "-B", build, "-G", "Ninja", *alone, *QUICK, *NOT_FOR_THE_SDK)
    cmake(sandbox, "--build", build)
    return install(sandbox, build)


@pytest.fixture
def product(sandbox):
    return Product(sandbox)


def builds_and_runs(product, prefix, *settings):
    product.configure(prefix, *settings)
    product.build()
    return product.shade() == 1234


def needed(sandbox, binary):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", sandbox.run(tool("readelf"), "-d", binary).stdout)


def exports(sandbox, library):
    symbols = sandbox.run(tool("nm"), "-D", "--defined-only", "-j", library).stdout
    return set(symbols.split())


def test_a_product_builds_against_an_installed_prefix(product, prefix):
    product.add_app()
    assert builds_and_runs(product, prefix)


def test_the_shared_library_is_versioned_and_exports_its_header_alone(sandbox, prefix):
    (library,) = prefix.rglob("libclpack.so.1")
    header = "".join(path.read_text() for path in prefix.glob("include/clpack/*.h"))
    assert exports(sandbox, library) == set(re.findall(r"(?m)^CLPACK_API .*?(\w+)\(", header))
    dynamic = sandbox.run(tool("readelf"), "-d", library).stdout
    assert "soname: [libclpack.so.1]" in dynamic
    assert "NODELETE" in dynamic
    others = [
        n for n in needed(sandbox, library) if not re.match(r"ld-|lib(c|m|gcc_s|stdc..)\.", n)
    ]
    assert sorted(others) == ["libcrypto.so.3", "libzstd.so.1"]


def test_a_product_in_c_links_the_static_sdk_and_exports_none_of_it(product, static_prefix):
    product.add_app(f"{ONE_CALL}\nset_target_properties(app PROPERTIES ENABLE_EXPORTS ON)")
    assert builds_and_runs(product, static_prefix, host_tool())
    assert not [name for name in needed(product.sandbox, product.executable) if "clpack" in name]
    names = exports(product.sandbox, product.executable)
    assert "save_fractal" in names
    assert not [name for name in names if "clpack" in name]


def test_the_sdk_alone_says_that_packing_needs_the_tool(product, static_prefix):
    product.add_app()
    no_search = "-DCLPACK_FOUND_EXECUTABLE="  # this machine may have one installed
    assert "CLPACK_EXECUTABLE" in product.configure(static_prefix, no_search, status=1).stderr


@pytest.mark.parametrize("which", ["prefix", "static_prefix"])
def test_plain_c99_builds_with_pkg_config(request, which, product, sandbox, clpack, keys):
    (description,) = request.getfixturevalue(which).rglob("clpack.pc")
    search = {"PKG_CONFIG_PATH": description.parent}
    flags = sandbox.run(tool("pkg-config"), "--cflags", "--libs", "clpack", env=search).stdout

    product.write("main.c", FROM_A_FILE)
    clpack("pack", product.source / "clpack.toml", *keys.to_pack, "-o", "app.clpack")
    clpack("embed", *keys.to_open, "--function", "acme_keys", "-o", product.source / "keys.c")
    strict = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror")
    sources = ("-DCL_TARGET_OPENCL_VERSION=120", *product.source.glob("*.c"))
    sandbox.run(tool("cc"), *strict, *sources, *shlex.split(flags), "-lOpenCL", "-o", "app")
    libraries = {"LD_LIBRARY_PATH": description.parents[1]}
    assert product.shade("./app", "app.clpack", env=libraries) == 1234


def make_package(sandbox, generator, pattern):
    sandbox.run(tool("cpack"), "--config", built("CPackConfig.cmake"), "-G", generator, "-B", "out")
    (package,) = (sandbox.root / "out").glob(pattern)
    return package


def test_a_product_builds_against_the_deb(product, sandbox):
    package = make_package(sandbox, "DEB", "*.deb")
    depends = sandbox.run("dpkg-deb", "--field", package, "Depends").stdout
    names = {part.split()[0].removesuffix("t64") for part in depends.split(",")}
    assert {
        "libssl3",
        "libzstd1",
        "libclang-cpp22",
        "libclang-common-22-dev",
        "opencl-c-headers",
    } <= names
    sandbox.run("dpkg-deb", "--extract", package, "root")
    product.add_app()
    assert builds_and_runs(product, sandbox.root / "root/usr")


def test_a_product_builds_against_the_tarball(product, sandbox):
    shutil.unpack_archive(make_package(sandbox, "TGZ", "*.tar.gz"), sandbox.root / "unpacked")
    (top,) = (sandbox.root / "unpacked").iterdir()
    product.add_app()
    assert builds_and_runs(product, top)


def fetch_from_git(sandbox):
    """CMake code that fetches a repository of the working tree, so that edits count too."""
    repository = sandbox.root / "clpack.git"
    git = (tool("git"), f"--git-dir={repository}", f"--work-tree={ROOT}")
    sandbox.run(tool("git"), "init", "--bare", "--initial-branch=main", repository)
    sandbox.run(
        *git, "add", "CMakeLists.txt", "cmake", "include", "sdk", "packer", "python", cwd=ROOT
    )
    sandbox.run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test")
    return f"""
        include(CTest)
        include(FetchContent)
        FetchContent_Declare(clpack GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(clpack)
        """


def test_a_product_fetches_the_sdk_from_git_and_keeps_its_own_settings(product, sandbox):
    product.add_app(get_clpack=fetch_from_git(sandbox), languages="C CXX")
    settings = (host_tool(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *QUICK, *NOT_FOR_THE_SDK)
    assert builds_and_runs(product, None, *settings)

    assert not [name for name in needed(sandbox, product.executable) if "clpack" in name]
    assert "BUILD_SHARED_LIBS" not in (product.binary / "CMakeCache.txt").read_text()
    commands = json.loads((product.binary / "compile_commands.json").read_text())
    (own,) = [one["command"] for one in commands if "/app.dir/" in one["command"]]
    assert not re.search("-Wshadow|-fvisibility|-fPIC|generated", own)
    cmake(sandbox, "--install", product.binary, "--prefix", "installed")
    assert not (sandbox.root / "installed").exists()


@pytest.mark.slow
def test_a_product_fetches_the_shared_sdk_and_the_tool_from_git(product, sandbox):
    product.add_app(get_clpack=fetch_from_git(sandbox), languages="C CXX")
    # Each file is compiled alone, as by default, so that a missing #include shows.
    assert builds_and_runs(product, None, "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_TYPE=None")
    assert "libclpack.so.1" in needed(sandbox, product.executable)


def test_a_product_starts_where_there_is_no_opencl_loader(product, prefix, sandbox):
    product.write("main.c", ASKS_FOR_OPENCL)
    product.add_project(f"add_executable(app main.c)\n{ONE_CALL}")
    product.configure(prefix)
    product.build()
    assert sandbox.run(product.executable).stdout.split() == ["CLPACK_OK", "CLPACK_OK"]

    # A root folder that holds the product and the libraries that it links, and nothing else.
    root = sandbox.root / "machine"
    linked = re.findall(r"(/\S+) \(0x", sandbox.run(tool("ldd"), product.executable).stdout)
    for file in [*linked, str(product.executable)]:
        copy = root / file.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    (root / str(sandbox.tmp).lstrip("/")).mkdir(parents=True)
    as_root = () if os.geteuid() == 0 else ("--map-root-user",)
    enter = (tool("unshare"), *as_root, f"--root={root}")
    opened, found, message = sandbox.run(*enter, product.executable).stdout.splitlines()
    assert (opened, found) == ("CLPACK_OK", "CLPACK_ERROR_NO_OPENCL")
    assert "OpenCL" in message
