#include <algorithm>

#include "sdk/cache/entry.hpp"
#include "sdk/cache/saved_build.hpp"
#include "sdk/crypto/base64.hpp"
#include "sdk/crypto/openssl.hpp"
#include "sdk/format/compression.hpp"
#include "sdk/format/pack_reader.hpp"
#include "sdk/select/candidates.hpp"
#include "sdk/select/constants.hpp"
#include "sdk/select/specialize.hpp"
#include "sdk/spirv/barrier_loads.hpp"
#include "sdk/spirv/barrier_tails.hpp"
#include "sdk/spirv/contraction.hpp"
#include "sdk/spirv/one_kernel.hpp"
#include "sdk/spirv/optional_fma.hpp"
#include "sdk/spirv/reader.hpp"
#include "sdk/spirv/stack_alignment.hpp"
#include "sdk/spirv/typed_copies.hpp"
#include "sdk/translate/translate.hpp"
#include "tests/fuzz/targets.hpp"

namespace clpack::fuzz {
namespace {

constexpr size_t kLargestPlainSize = 1 << 20;

// The keys called "first" in tests/vectors, so that the vectors can serve as seeds.
struct VectorKeys {
  sdk::OwnedKey signer;
  sdk::PublicKey public_key{};
  sdk::KeyRing ring;

  VectorKeys() {
    const sdk::Digest seed = sdk::sha256(sdk::bytes_of("clpack test vectors: first.sign"));
    signer.reset(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size()));
    size_t size = public_key.size();
    promise(EVP_PKEY_get_raw_public_key(signer.get(), public_key.data(), &size) == 1, "Ed25519");
    ring.add_signer(public_key);
    ring.add_product_key(sdk::sha256(sdk::bytes_of("clpack test vectors: first.product")));
  }
};

const VectorKeys& vector_keys() {
  static const VectorKeys keys;
  return keys;
}

void fuzz_pack(ByteView input) {
  const sdk::KeyRing& keys = vector_keys().ring;
  const sdk::PackReader reader(sdk::SignedPack(sdk::PackSource(input), keys), keys);
  for (uint32_t blob = 1; blob < reader.header().blobs.size(); ++blob) {
    const uint32_t size = reader.header().blobs[blob].plain_size;
    if (size > kLargestPlainSize) return;
    promise(reader.read_payload(blob).size() == size, "a payload has its stated size");
  }
}

sdk::Signature trusted_signature(ByteView message) {
  const sdk::Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_PKEY* signer = vector_keys().signer.get();
  sdk::Signature signature{};
  size_t size = signature.size();
  promise(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, signer) == 1 &&
              EVP_DigestSign(context.get(), signature.data(), &size, message.data(),
                             message.size()) == 1,
          "Ed25519");
  return signature;
}

// The input is tried as a file. Then whatever it says is made the body of a license, which a
// trusted key signs. What stands before its first NUL is the text above the data.
void fuzz_license(ByteView input) {
  const auto open = [](ByteView file) {
    sdk::KeyRing keys;
    keys.add_issuer(vector_keys().public_key);
    keys.add_product_key(sdk::sha256(sdk::bytes_of("clpack test vectors: first.product")));
    const sdk::License license = keys.add_license(file, "7");
    promise(sdk::is_printable(license.customer), "the customer can be shown");
    promise(keys.licensed_key(license.granted_ids, 0).has_value(), "it grants what it names");
  };
  accepts([&] { open(input); });
  const size_t end = sdk::text_of(input).find('\0');
  if (end == std::string_view::npos) return;
  const sdk::Bytes body =
      sdk::join_bytes({sdk::little_endian(uint32_t{1}), sdk::key_id(vector_keys().public_key),
                       input.subspan(end + 1)});
  const sdk::Signature signature =
      trusted_signature(sdk::join_bytes({sdk::bytes_of("clpack/1 license"), sdk::sha256(body)}));
  open(sdk::bytes_of(sdk::concat("-----BEGIN CLPACK LICENSE-----", sdk::text_of(input.first(end)),
                                 "Data:", sdk::to_base64(sdk::join_bytes({body, signature})),
                                 "-----END CLPACK LICENSE-----")));
}

// Whatever the header says, a trusted key signs it.
void fuzz_signed_header(ByteView input) {
  constexpr size_t kSizeOffset = 12;
  if (input.size() < sdk::kFixedHeaderSize) return;
  const size_t size = sdk::from_little_endian<uint32_t>(input.subspan(kSizeOffset));
  if (size > input.size() - sizeof(sdk::Signature)) return;

  sdk::Bytes pack(input.begin(), input.end());
  std::ranges::copy(trusted_signature(sdk::signed_message(input.first(size))), &pack[size]);
  fuzz_pack(pack);
}

// The plain size in two bytes, then a frame.
void fuzz_frame(ByteView input) {
  if (input.size() < 2) return;
  const size_t size = sdk::from_little_endian<uint16_t>(input);
  accepts([&] { sdk::decompress(input.subspan(2), size); });
  promise(sdk::decompress(input.subspan(2), size, input).size() == size, "the size is as stated");
}

std::vector<sdk::Device> one_device_of_each_vendor() {
  std::vector<sdk::Device> devices;
  for (const auto& [platform, architecture] :
       {std::pair{"NVIDIA CUDA", "sm_90"},
        {"AMD Accelerated Parallel Processing", "gfx90a:xnack-"},
        {"Intel(R) OpenCL Graphics", "12.55.8"},
        {"x", ""}}) {
    sdk::Device& device = devices.emplace_back();
    device.platform = platform;
    device.architecture = architecture;
    device.driver_version = "580.1";
    device.features = {"cl_khr_fp64"};
    if (device.architecture.size() < 5) device.spirv_versions = {0x10200};
  }
  return devices;
}

void choose_and_specialize(const sdk::Index& index, const sdk::Request& request, ByteView payload) {
  static const std::vector<sdk::Device> devices = one_device_of_each_vendor();
  for (const sdk::Device& device : devices) {
    sdk::explain_no_candidate(index, request, device);
    for (const sdk::Candidate& candidate : sdk::rank_candidates(index, request, device)) {
      const schema::Entry& entry = *candidate.entry;
      promise(sdk::to_hex(index.payload_digest(entry.blob())).size() == 64, "it has a digest");
      promise(sdk::items(index.kernels(entry).kernels()).size() < 1U << 30, "it has kernels");
      sdk::Secret copy(payload);
      accepts([&] { sdk::specialize(copy, index.target(entry).form(), entry, request); });
    }
  }
}

// The index as the reader has it once the signature, hash and tag have passed. A FlatBuffer may
// have spare bytes, so the input's end serves as each payload, and its last byte counts them.
void fuzz_index(ByteView input) {
  if (input.empty()) return;
  const ByteView payload = input.last(std::min<size_t>(input.size(), 257));
  sdk::Header header;
  header.blobs.resize(1 + input.back() % 8, {.plain_size = static_cast<uint32_t>(payload.size())});
  const sdk::Index index(sdk::Secret(input), header);
  for (const schema::Program* program : index.programs()) {
    const std::string_view name = sdk::view(program->name());
    promise(index.find_program(name) == program, "a program is found by its name");
    std::vector<std::string_view> requests = {"", "-DC=1 -DF=2 -UN -x"};
    for (const schema::Variant* variant : sdk::items(program->variants())) {
      requests.push_back(sdk::view(variant->options()));
    }
    for (const std::string_view options : requests) {
      accepts([&] {
        choose_and_specialize(index, sdk::resolve_request(index, name, options), payload);
      });
    }
  }
}

// The input is tried as an entry's content, and as an entry. Then it is sealed into one, which its
// first bytes damage.
void fuzz_cache_entry(ByteView input) {
  if (const auto build = sdk::read_saved_build(input)) {
    const auto again = sdk::read_saved_build(sdk::write_saved_build(*build));
    promise(again && again->files.size() == build->files.size(),
            "a build is written as it is read");
  }
  const sdk::Digest key{};
  promise(!sdk::open_cache_entry(key, sdk::Secret(input)), "an entry cannot be forged");
  if (input.size() < 3) return;
  sdk::Bytes file = sdk::seal_cache_entry(key, input);
  const auto entry = sdk::open_cache_entry(key, sdk::Secret(file));
  promise(entry && std::ranges::equal(entry->binary, input), "an entry opens to what was sealed");
  const size_t position = sdk::from_little_endian<uint16_t>(input) % file.size();
  file[position] ^= input[2];
  if (input[2] == 0) file.resize(position);
  promise(!sdk::open_cache_entry(key, sdk::Secret(file)), "damage is noticed");
}

void fuzz_options(ByteView input) {
  for (const schema::ConstantType type : schema::EnumValuesConstantType()) {
    const auto bits = sdk::parse_constant(type, sdk::text_of(input));
    promise(!bits || sdk::parse_constant(type, sdk::format_constant(type, *bits)) == bits,
            "a constant is written as it is read");
  }
  const sdk::Defines defines = sdk::parse_options(sdk::text_of(input)).defines;
  bool same = false;
  accepts([&] { same = sdk::parse_options(sdk::format_defines(defines)).defines == defines; });
  promise(same, "the canonical form parses back");
}

void fuzz_key_file(ByteView input) {
  int kinds = 0;
  for (const sdk::KeyKind kind :
       {sdk::KeyKind::kSigner, sdk::KeyKind::kProductKey, sdk::KeyKind::kRecipient}) {
    if (accepts([&] { sdk::parse_key(kind, input); })) ++kinds;
  }
  promise(kinds <= 1, "a key is of one kind");
  promise(ERR_peek_error() == 0, "OpenSSL's error queue is left as it was");
}

// The module is also cut down to its first kernel.
void fuzz_translate(ByteView input) {
  const auto translate = [](ByteView module) {
    try {
      const auto dialect = static_cast<sdk::Dialect>(module.size() / 4 % 3);
      promise(
          !sdk::contains(sdk::text_of(sdk::translate_to_opencl_c(module, dialect).text), {"\0", 1}),
          "the text is text");
    } catch (const sdk::Untranslatable& error) {
      promise(*error.what() != '\0', "a refusal has a message");
    }
  };
  accepts([&] { translate(input); });
  for (const auto edit :
       {sdk::spirv::with_aligned_stacks, sdk::spirv::with_contraction_off,
        sdk::spirv::with_one_tail_per_barrier, sdk::spirv::with_optional_fma_as_intrinsic,
        sdk::spirv::with_typed_copies, sdk::spirv::with_volatile_loads_before_barriers}) {
    accepts([&] { edit(input); });
  }
  for (const auto instruction : sdk::spirv::Module(input)) {
    if (instruction.opcode() != sdk::spirv::Op::EntryPoint) continue;
    if (const auto cut = sdk::spirv::cut_to_kernel(input, instruction.text(2))) translate(*cut);
    return;
  }
}

}  // namespace

Targets sdk_targets() {
  return {{"pack", fuzz_pack},          {"signed_header", fuzz_signed_header},
          {"frame", fuzz_frame},        {"index", fuzz_index},
          {"options", fuzz_options},    {"cache_entry", fuzz_cache_entry},
          {"key_file", fuzz_key_file},  {"license", fuzz_license},
          {"translate", fuzz_translate}};
}

}  // namespace clpack::fuzz
