// What `clpack verify` runs, on every change of one byte and at every length.
#include "sdk/format/pack_reader.hpp"
#include "tests/support/unit.hpp"

namespace clpack::sdk {

TEST_CASE("verifying fails after any change to a byte or to the length") {
  const Path vectors = path_from_utf8(CLPACK_TESTS_DIR) / "vectors";
  KeyRing keys;
  keys.add_signer(read_key(KeyKind::kSigner, vectors / "keys/first.sign.pub"));
  const Secret file = read_file(vectors / "packs/good-delta.clpack", 1 << 20);
  Bytes pack(file.begin(), file.end());
  const auto verifies = [&] {
    return test::outcome_of([&] { SignedPack(PackSource(ByteView(pack)), keys).verify_blobs(); }) ==
           "CLPACK_OK";
  };
  REQUIRE(verifies());

  for (size_t position = 0; position < pack.size(); ++position) {
    for (const int change : {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0xff}) {
      CAPTURE(position, change);
      pack[position] = static_cast<uint8_t>(file.data()[position] ^ change);
      REQUIRE_FALSE(verifies());
    }
    pack[position] = file.data()[position];
  }
  for (size_t size = 2 * file.size(); size-- > 0;) {
    CAPTURE(size);
    pack.resize(size);
    REQUIRE(verifies() == (size == file.size()));
  }
}

}  // namespace clpack::sdk
