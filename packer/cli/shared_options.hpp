// The options that several commands take.
#pragma once

#include "packer/cli/subcommand.hpp"
#include "packer/seal/seal.hpp"
#include "sdk/format/pack_reader.hpp"

namespace clpack::packer {

std::vector<Parameter> joined(std::vector<Parameter> first, const std::vector<Parameter>& second);

// For reading packs.
struct ReadingOptions {
  std::vector<std::string> signers;
  std::vector<std::string> product_keys;

  Parameter trust_parameter();
  Parameter key_parameter(bool required);
  sdk::KeyRing key_ring() const;
  sdk::PackReader open(const Path& pack) const;
};

// Throws if no application's text could be answered from the pack, which is called `name`.
void require_texts(const sdk::PackReader& pack, std::string_view name);

// For writing a pack.
struct WritingOptions {
  std::string output;
  std::vector<std::string> recipients;
  SignerSettings signer;
  std::string signer_public_key;
  std::string passphrase_file;
  uint32_t sign_timeout = static_cast<uint32_t>(signer.timeout.count());

  std::vector<Parameter> parameters();
  void check_usage() const;

  // Call it before compiling, so that a wrong key or output is found at once.
  Destination open() const;
};

}  // namespace clpack::packer
