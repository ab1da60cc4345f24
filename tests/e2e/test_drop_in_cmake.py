"""DROP_IN in CMake gets the drop-in into each kind of product."""

import shutil

import pytest

from support.adoption import SCALE
from support.loaders import OTHER_LOADERS, loader_without_layers, other_loader
from support.machine import tool
from support.product import Product, cmake
from support.traces import files_under

DRAW = """
#include <stdio.h>
#include <stdlib.h>
#include "canvas.h"
static char text[4096];
int draw(void) {
  const char* strings[] = {text};
  FILE* file = fopen("fractal.cl", "rb");
  struct canvas canvas = canvas_open();
  cl_program program;
  if (!file || !fread(text, 1, sizeof text - 1, file)) return 2;
  program = clCreateProgramWithSource(canvas.context, 1, strings, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) {
    clGetProgramBuildInfo(program, canvas.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    return puts(text), 1;
  }
  canvas_draw(&canvas, program, "fractal");
  canvas_save(&canvas, "out.bmp");
  return system("echo children get: $OPENCL_LAYERS");
}
"""


BINDINGS = """
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <fstream>
#include "canvas.h"
static canvas started = canvas_open();  // before main
int main() {
  std::ifstream file("fractal.cl");
  cl::Program program(cl::Context(started.context, true),
                      std::string(std::istreambuf_iterator<char>(file), {}), true);
  const auto own = cl::Kernel(program, "fractal").getInfo<CL_KERNEL_PROGRAM>();
  canvas_draw(&started, own(), "fractal");
  canvas_save(&started, "out.bmp");
}
"""


# RTLD_DEEPBIND keeps the library's calls from the executable, as if it had used dlsym.
OPENS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
int main(int count, char** words) {
  if (getenv("REOPEN")) {
    unsigned platforms, i;
    void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    ((int (*)(int, void*, unsigned*))dlsym(loader, "clGetPlatformIDs"))(0, NULL, &platforms);
    dlclose(loader);
    for (i = 0; i < 64; ++i) mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (getenv("STARTED")) {
    unsigned platforms;
    ((int (*)(int, void*, unsigned*))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetPlatformIDs"))(
        0, NULL, &platforms);
  }
  if (getenv("OTHER_PLUGIN")) dlopen(getenv("OTHER_PLUGIN"), RTLD_NOW);
  if (count > 2) dlopen(words[2], RTLD_NOW | RTLD_GLOBAL);
  void* library = dlopen(words[1], RTLD_NOW | (count > 2 ? 0 : RTLD_DEEPBIND));
  return ((int (*)(void))dlsym(library, "draw"))();
}
"""


# It stands for a process or a token that holds the product key.
PROVIDER = """
#include <clpack/clpack.h>
#include <stdlib.h>
clpack_status unwrap(void* user, const clpack_wrapped_key* wrapped, uint8_t* key) {
  clpack_keys* keys;
  clpack_status status;
  clpack_keys_create(&keys);
  status = clpack_keys_add_product_key_file(keys, getenv("KEY"));
  if (status == CLPACK_OK) status = clpack_keys_unwrap(keys, wrapped, key);
  clpack_keys_destroy(keys);
  return status;
}
"""

PRODUCTS = """
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(draws SHARED draw.c canvas.c)
add_library(plugin MODULE draw.c canvas.c)
add_library(unlicensed MODULE draw.c canvas.c)
add_library(late MODULE draw.c canvas.c)
add_executable(provided calls.c draw.c canvas.c provider.c)
add_executable(app calls.c draw.c canvas.c)
add_executable(bindings bindings.cpp canvas.c)
add_executable(links calls.c)
add_executable(opens opens.c)
add_executable(host opens.c)
target_link_libraries(links draws)
foreach(target draws plugin unlicensed late provided app bindings)
  target_link_libraries(${target} OpenCL)
endforeach()
clpack_add_pack(other MANIFEST other.toml EMBED_IN app DROP_IN)
clpack_add_pack(kernels MANIFEST clpack.toml EMBED_IN app bindings links opens plugin DROP_IN)
clpack_add_pack(extras MANIFEST clpack.toml EMBED_IN unlicensed DROP_IN)
clpack_development_keys(keys)
clpack_embed_keys(unlicensed TRUST "${keys}.sign.pub")
clpack_add_pack(allowed MANIFEST clpack.toml EMBED_IN late DROP_IN
                OPEN_FLAGS ALLOW_DRIVER_CACHES NO_CACHE)
clpack_embed_keys(provided TRUST "${keys}.sign.pub")
clpack_add_pack(loose MANIFEST clpack.toml EMBED_IN provided DROP_IN KEY_PROVIDER unwrap
                PACK_FILE "the packs/é.clpack")
set_target_properties(app PROPERTIES INSTALL_RPATH /the/products/own)
install(TARGETS app DESTINATION .)
install(IMPORTED_RUNTIME_ARTIFACTS clpack::clpack DESTINATION .)
clpack_add_stand_ins(stand_ins FILES fractal.cl OUTPUT_DIRECTORY shipped)
"""


@pytest.fixture(scope="module")
def product(new_sandbox, prefix):
    sandbox = new_sandbox()
    made = Product(sandbox)
    made.write("draw.c", DRAW)
    made.write("calls.c", "int draw(void);\nint main(void) { return draw(); }\n")
    made.write("bindings.cpp", BINDINGS)
    made.write("provider.c", PROVIDER)
    made.write("opens.c", OPENS)
    made.write("other.cl", SCALE.replace("FACTOR", "2"))
    made.write("other.toml", 'product = "other"\n[programs.other]\nsource = "other.cl"\n')
    made.add_project(PRODUCTS, languages="C CXX")
    made.configure(prefix)
    made.build()
    shutil.copy(made.binary / "shipped/fractal.cl", sandbox.root)
    shutil.rmtree(made.source)
    return made


@pytest.mark.parametrize(
    "command",
    ["app", "bindings", "links", "opens libdraws.so", "host libplugin.so libOpenCL.so.1"],
)
def test_drop_in_answers_each_kind_of_product(product, command):
    words = [product.binary / w if (product.binary / w).exists() else w for w in command.split()]
    assert product.shade(*words) == 1234
    # A plug-in installs itself as a layer, which the product's children must not inherit.
    assert "libplugin" not in product.sandbox.run(*words, driver="pocl7").stdout
    assert not files_under(product.sandbox.cache / "pocl")


@pytest.mark.parametrize("loader", [None, *OTHER_LOADERS])
def test_a_product_may_close_its_loader_and_open_it_again(product, loader):
    folder = loader and other_loader(loader, product.folder / loader)
    opens = product.binary / "opens", product.binary / "libdraws.so"
    assert product.shade(*opens, env={"REOPEN": 1, "LD_LIBRARY_PATH": folder}) == 1234


def test_a_plugin_whose_pack_does_not_open_fails_alone(product):
    unlicensed = product.binary / "libunlicensed.so"
    opens = product.binary / "opens", product.binary / "libdraws.so"
    assert product.shade(*opens, env={"OTHER_PLUGIN": unlicensed}) == 1234
    done = product.sandbox.run(product.binary / "host", unlicensed, driver="pocl7", status=1)
    assert "the pack extras does not open" in done.stdout


def test_each_of_two_copies_of_the_sdk_gets_its_own_stand_ins(product, keys, shared_pack):
    """The layer of `clpack run` is one. The product's lies above it, and does not know `text`."""
    folder = product.folder / "second"
    folder.mkdir()
    text = "kernel void fractal(global uint* x) { x[0] = 7; }"
    (product.folder / "fractal.cl").write_text(text)
    product.sandbox.clpack("stub", product.folder / "fractal.cl", "-o", folder)
    run = ("run", shared_pack(None, ("spirv",), text), *keys.to_open, "--", product.executable)
    done = product.sandbox.clpack(*run, driver="pocl7", cwd=folder)
    assert "1 of 1 build" in done.stderr


def test_a_plugin_that_loads_late_can_set_the_flag_that_it_is_told_to(product, new_sandbox):
    customer = new_sandbox()
    shutil.copy(product.binary / "shipped/fractal.cl", customer.root)

    def run(plugin, **options):
        command = product.binary / "host", product.binary / plugin, "libOpenCL.so.1"
        return customer.run(*command, driver="pocl7", env={"STARTED": 1}, **options)

    assert "ALLOW_DRIVER_CACHES" in run("libplugin.so", status=1).stdout
    run("liblate.so")
    assert files_under(customer.cache / "pocl") and not files_under(customer.cache / "clpack")


def test_the_pack_may_be_a_file_whose_key_a_provider_holds(product):
    provided, pack = product.binary / "provided", product.binary / "the packs/é.clpack"
    env = {"KEY": product.binary / "clpack-keys/development.product.pem"}
    assert product.shade(provided, env=env) == 1234
    assert pack.read_bytes()[:200] not in provided.read_bytes()
    done = product.sandbox.run(provided, driver="clover", env={"KEY": "nothing"}, status=1)
    assert "the pack loose does not open" in done.stdout and "key provider" in done.stdout


def test_an_installed_product_finds_libclpack_beside_it(product):
    first, moved = product.folder / "installed", product.folder / "moved"
    cmake(product.sandbox, "--install", product.binary, "--prefix", first)
    first.rename(moved)
    assert product.shade(moved / "app") == 1234
    assert f"{moved}/libclpack.so.1" in product.sandbox.run(tool("ldd"), moved / "app").stdout
    assert b"/the/products/own:$ORIGIN" in (moved / "app").read_bytes()


def test_a_product_that_links_opencl_needs_no_layers(product):
    env = {"LD_LIBRARY_PATH": loader_without_layers(product.folder).parent}
    for name in ("app", "links"):
        assert product.shade(product.binary / name, env=env) == 1234
    # Where nothing can answer, the stand-in fails its build.
    opens = product.binary / "opens", product.binary / "libdraws.so"
    product.sandbox.run(*opens, driver="pocl7", env=env, status=1)


def test_no_launch_goes_through_the_drop_in(product):
    symbols = product.sandbox.run(tool("nm"), "-D", "--defined-only", product.executable).stdout
    assert "clBuildProgram" in symbols and "clInitLayerWithProperties" in symbols
    assert "clEnqueue" not in symbols and "clSetKernelArg" not in symbols
