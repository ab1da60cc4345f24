"""What the source from `clpack embed` hands to the SDK, as a library in between sees it."""

from reader import crypto
from support.machine import ROOT, built, tool

SPY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#define SPY_ON(name)                                                              \
  int name(void* keys, const void* data, size_t size) {                           \
    FILE* file = fopen("seen." #name, "ab");                                      \
    fwrite(data, 1, size, file);                                                  \
    fclose(file);                                                                 \
    return ((int (*)(void*, const void*, size_t))dlsym(RTLD_NEXT, #name))(keys, data, size); \
  }
SPY_ON(clpack_keys_add_product_key)
SPY_ON(clpack_keys_add_signer)
SPY_ON(clpack_keys_add_embedded)
"""

MAIN = """
#include "keys.c"
int main(int count, char** words) {
  clpack_keys* keys = NULL;
  const clpack_status status = acme_keys(&keys);
  return status != CLPACK_OK ? status : clpack_can_open_file(words[1], keys);
}
"""


def test_no_call_carries_a_key_that_the_tool_would_take(sandbox, clpack, keys, shared_pack):
    pack = shared_pack(None, ("spirv",))
    clpack("embed", *keys.to_open, "--function", "acme_keys", "-o", "keys.c")
    (sandbox.root / "main.c").write_text(MAIN)
    (sandbox.root / "spy.c").write_text(SPY)
    sandbox.run(tool("cc"), "main.c", f"-I{ROOT}/include", built("lib/libclpack.so"), "-o", "app")
    sandbox.run(tool("cc"), "spy.c", "-shared", "-fPIC", "-o", "spy.so")
    sandbox.run("./app", pack, env={"LD_LIBRARY_PATH": built("lib"), "LD_PRELOAD": "./spy.so"})

    (seen,) = sandbox.root.glob("seen.*")
    assert crypto.read_key(keys.product_pem, "product")[:8] not in seen.read_bytes()
    done = clpack("extract", pack, "--trust", keys.sign_pub, "--key", seen, "-o", "out", status=1)
    assert "neither PEM" in done.stderr
