// Runs the reader on tests/vectors, or on the folder that CLPACK_VECTORS names.
#include <cstdlib>
#include <fstream>

#include "sdk/load/pack.hpp"
#include "tests/support/unit.hpp"

namespace clpack::sdk {
namespace {

Path committed_vectors() { return path_from_utf8(CLPACK_TESTS_DIR) / "vectors"; }

KeyRing keys_in(const Path& folder) {
  KeyRing keys;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = to_utf8(file.path());
    if (name.ends_with(".sign.pub")) keys.add_signer(read_key(KeyKind::kSigner, file));
    if (name.ends_with(".issuer.pub")) keys.add_issuer(read_key(KeyKind::kSigner, file));
    if (name.ends_with(".product.pem")) keys.add_product_key(read_key(KeyKind::kProductKey, file));
  }
  return keys;
}

struct VectorRow {
  std::string name, status, stage, rule, product, release, interface_number, payloads;

  explicit VectorRow(std::string_view line) {
    const auto cells = split(line, "\t");
    size_t column = 0;
    for (std::string* cell :
         {&name, &status, &stage, &rule, &product, &release, &interface_number, &payloads}) {
      *cell = cells.at(column++);
      if (*cell == "-") cell->clear();
    }
  }

  OpenSettings settings() const {
    OpenSettings wanted;
    wanted.allow_driver_caches = true;
    if (!product.empty()) wanted.product = product;
    wanted.min_release = std::stoull("0" + release);
    wanted.interface_number = static_cast<uint32_t>(std::stoul("0" + interface_number));
    return wanted;
  }
};

// After a failure, `stages` names the stages of the format that the failing step covers.
template <class Source>
std::string hash_payloads(const Source& source, const KeyRing& keys, const VectorRow& row,
                          std::string& stages) {
  stages = "signature header";
  const SignedPack without_secrets(PackSource(source), keys);
  stages = "policy key index";
  const Pack pack(PackSource(source), keys, row.settings());
  stages = "payload";
  std::vector<std::string> hashes;
  for (uint32_t blob = 1; blob < without_secrets.header().blobs.size(); ++blob) {
    hashes.push_back(to_hex(sha256(pack.reader().read_payload(blob))));
  }
  return join(hashes, ",");
}

template <class Source>
void check_vector(const Source& source, const KeyRing& keys, const VectorRow& row) {
  std::string stages;
  std::string payloads;
  const std::string outcome =
      test::outcome_of([&] { payloads = hash_payloads(source, keys, row, stages); });
  CAPTURE(row.name, stages, outcome);
  if (row.status == "OK") {
    CHECK(outcome == "CLPACK_OK");
    CHECK(payloads == row.payloads);
  } else {
    CHECK_THAT(outcome, test::refusal(row.status, "(rule " + row.rule + ")"));
    CHECK(contains(stages, row.stage));
  }
}

void check_vectors_in(const Path& folder) {
  const KeyRing keys = keys_in(folder / "keys");
  std::ifstream manifest(folder / "manifest.tsv");
  std::string line;
  std::getline(manifest, line);
  size_t count = 0;
  for (; std::getline(manifest, line); ++count) {
    const VectorRow row(line);
    const Path file = folder / "packs" / (row.name + ".clpack");
    check_vector(file, keys, row);
    constexpr uint64_t kSmallFile = 4096;
    if (std::filesystem::file_size(file) > kSmallFile) continue;
    check_vector(ByteView(read_file(file, kSmallFile)), keys, row);
  }
  CHECK(count > 0);
}

Bytes delta_vector() {
  const Secret bytes = read_file(committed_vectors() / "packs/good-delta.clpack", 4096);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

TEST_CASE("every vector gives its stated result, from a file and from memory", "[vectors]") {
  const char* other = std::getenv("CLPACK_VECTORS");
  check_vectors_in(other != nullptr ? Path(other) : committed_vectors());
}

TEST_CASE("every license gives its stated result", "[vectors]") {
  std::ifstream table(committed_vectors() / "licenses.tsv");
  std::string line;
  std::getline(table, line);
  size_t count = 0;
  for (; std::getline(table, line); ++count) {
    const auto cells = split(line, "\t");
    const std::string_view rule = cells.at(1);
    const Path file = committed_vectors() / "licenses" / concat(cells[0], ".license");
    KeyRing keys = keys_in(committed_vectors() / "keys");
    std::vector<std::string> granted;
    const std::string outcome = test::outcome_of([&] {
      const License license = keys.add_license(read_file(file, 2 * kLicenseSizeLimit),
                                               cells.at(2) == "-" ? "" : cells[2]);
      // Only the release is left to be checked when a pack is opened.
      CHECK(is_one_of(rule, {"-", "L13"}));
      for (const Digest& id : license.granted_ids) {
        const auto key = keys.licensed_key({&id, 1}, std::stoull(std::string(cells.at(3))));
        granted.push_back(to_hex(key_id(key.value().public_key())));
      }
    });
    CAPTURE(line);
    if (rule == "-") {
      CHECK(join(granted, ",") == cells.at(4));
    } else {
      CHECK_THAT(outcome, test::refusal("LICENSE", concat("(rule ", rule, ")")));
    }
  }
  CHECK(count > 0);
}

TEST_CASE("a license with any byte changed is refused", "[reader]") {
  KeyRing keys = keys_in(committed_vectors() / "keys");
  const char* name = GENERATE("good-every-term.license", "good-p256-issuer.license");
  Secret file = read_file(committed_vectors() / "licenses" / name, kLicenseSizeLimit);
  const auto outcome = [&] { return test::outcome_of([&] { keys.add_license(file, "7"); }); };
  const auto is_space = [](uint8_t byte) { return contains(" \t\r\n", text_of({&byte, 1})); };
  REQUIRE(outcome() == "CLPACK_OK");
  for (uint8_t& byte : file) {
    const uint8_t original = byte;
    for (int bit = 0; bit < 8; ++bit) {
      byte = static_cast<uint8_t>(original ^ (1 << bit));
      if (!is_space(original) || !is_space(byte))
        CHECK_THAT(outcome(), test::refusal("LICENSE", "rule L"));
    }
    byte = original;
  }
}

TEST_CASE("memory that changes under an open pack is refused", "[reader]") {
  const KeyRing keys = keys_in(committed_vectors() / "keys");
  Bytes pack = delta_vector();
  const PackReader reader(SignedPack(PackSource(pack), keys), keys);
  const Header& header = reader.header();
  pack[static_cast<size_t>(header.blobs_start() + header.blobs[1].offset)] ^= 1;
  REQUIRE(header.blobs[2].base == 1);
  CHECK_THAT(test::outcome_of([&] { reader.read_payload(2); }), test::refusal("DAMAGED", "B1"));

  Bytes past_the_end(2);
  CHECK_THAT(test::outcome_of([&] { PackSource(pack).copy(pack.size() - 1, past_the_end); }),
             test::refusal("DAMAGED", "cut short"));
}

TEST_CASE("a key provider stands in for the product key", "[reader]") {
  const KeyRing service = keys_in(committed_vectors() / "keys");
  const Bytes pack = delta_vector();
  KeyRing keys;
  keys.add_signer(read_key(KeyKind::kSigner, committed_vectors() / "keys/first.sign.pub"));
  const auto outcome = [&] {
    return test::outcome_of([&] { PackReader(SignedPack(PackSource(pack), keys), keys); });
  };
  const auto answer = [&](clpack_status status) {
    keys.add_provider([=](const clpack_wrapped_key&, uint8_t*) { return status; });
  };
  answer(CLPACK_ERROR_WRONG_KEY);
  CHECK_THAT(outcome(), test::refusal("WRONG_KEY", "K1"));

  SECTION("the next provider has the key") {
    keys.add_provider([&](const clpack_wrapped_key& wrapped, uint8_t* pack_key) {
      std::ranges::copy(service.unwrap(wrapped).value().pack_key, pack_key);
      return CLPACK_OK;
    });
    CHECK(outcome() == "CLPACK_OK");
  }
  SECTION("the next gives a wrong key") {
    answer(CLPACK_OK);
    CHECK_THAT(outcome(), test::refusal("KEY_PROVIDER", "K3"));
  }
  SECTION("the next fails") {
    answer(CLPACK_ERROR_IO);
    CHECK_THAT(outcome(), test::refusal("KEY_PROVIDER", "failed"));
  }
}

}  // namespace clpack::sdk
