#include "sdk/crypto/embedded_keys.hpp"

#include <algorithm>

#include "sdk/base/failure.hpp"
#include "sdk/base/field_cursor.hpp"
#include "sdk/platform/product_path.hpp"

namespace clpack::sdk {

void add_embedded_keys(KeyRing& keys, ByteView masked, const void* anchor) {
  const auto expect = [](bool holds) {
    if (!holds)
      fail(CLPACK_ERROR_BAD_KEY,
           "these keys are not from `clpack embed` of this version or an older one");
  };
  expect(!masked.empty() && masked.size() % 2 == 0);
  Secret items(masked.size() / 2);
  std::ranges::transform(masked.first(items.size()), masked.last(items.size()), items.begin(),
                         std::bit_xor());
  Path machine_file;
  for (FieldCursor cursor(items); !cursor.rest().empty();) {
    uint8_t number = 0;
    uint16_t size = 0;
    expect(cursor.rest().size() >= sizeof number + sizeof size);
    cursor.read_all(number, size);
    expect(cursor.rest().size() >= size);
    const ByteView value = cursor.take(size);
    const auto kind = static_cast<Embedded>(number);
    const bool is_signer = size == kKeySize || size == kP256KeySize;
    if (kind == Embedded::kSigner && is_signer) {
      keys.add_signer(value);
    } else if (kind == Embedded::kIssuer && is_signer) {
      keys.add_issuer(value);
    } else if (kind == Embedded::kProductKey && size == kKeySize) {
      keys.add_product_key(value);
    } else if (kind == Embedded::kMachineFile) {
      machine_file = product_path(text_of(value), anchor);
    } else {
      expect(kind == Embedded::kLicenses);
      keys.watch_licenses(
          {.path = product_path(text_of(value), anchor), .machine_file = machine_file});
    }
  }
}

}  // namespace clpack::sdk
