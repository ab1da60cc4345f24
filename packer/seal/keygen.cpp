#include <openssl/pem.h>

#include <list>

#include "packer/seal/signer.hpp"
#include "sdk/crypto/openssl.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {
namespace {

sdk::Secret to_pem(EVP_PKEY* key, bool is_private) {
  const sdk::Owned<BIO, BIO_free> output(BIO_new(BIO_s_secmem()));
  const int written = is_private ? PEM_write_bio_PrivateKey(output.get(), key, nullptr, nullptr, 0,
                                                            nullptr, nullptr)
                                 : PEM_write_bio_PUBKEY(output.get(), key);
  sdk::check_openssl(written == 1, "PEM writer");
  sdk::Secret pem(BIO_ctrl_pending(output.get()));
  sdk::check_openssl(BIO_read(output.get(), pem.data(), static_cast<int>(pem.size())) > 0,
                     "BIO_read");
  return pem;
}

}  // namespace

std::vector<Path> generate_keys(const Path& stem) {
  using sdk::OutputFile;
  if (!stem.has_filename()) throw UsageError("--out needs a name for the keys, as in keys/acme");
  if (stem.has_parent_path()) std::filesystem::create_directories(stem.parent_path());

  std::vector<Path> paths;
  std::list<OutputFile> files;
  for (const auto& [role, algorithm] : {std::pair("sign", "ED25519"), {"product", "X25519"}}) {
    const sdk::OwnedKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, algorithm));
    sdk::check_openssl(key != nullptr, "key generator");
    for (const bool is_private : {true, false}) {
      const Path& path = paths.emplace_back(
          fmt::format("{}.{}.{}", stem.string(), role, is_private ? "pem" : "pub"));
      if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
        fail("{} already exists, and keys are never overwritten", path.string());
      }
      files
          .emplace_back(path,
                        is_private ? OutputFile::Access::kOwner : OutputFile::Access::kEveryone)
          .write_at(0, to_pem(key.get(), is_private));
    }
  }

  size_t committed = 0;
  try {
    for (OutputFile& file : files) {
      file.commit(OutputFile::Existing::kRefuse, OutputFile::Flush::kToDisk);
      ++committed;
    }
  } catch (...) {
    std::error_code ignored;
    for (size_t i = 0; i < committed; ++i) std::filesystem::remove(paths[i], ignored);
    throw;
  }
  return paths;
}

}  // namespace clpack::packer
