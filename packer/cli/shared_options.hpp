// The options that several commands take.
#pragma once

#include "packer/cli/subcommand.hpp"
#include "packer/seal/seal.hpp"

namespace clpack::packer {

std::vector<Parameter> joined(std::vector<Parameter> first, const std::vector<Parameter>& second);

// For reading packs.
struct ReadingOptions {
  std::vector<std::string> signers;
  std::vector<std::string> product_keys;

  Parameter trust_parameter();
  Parameter key_parameter(bool required);
  sdk::KeyRing key_ring() const;
};

// For writing one.
struct WritingOptions {
  std::string output;
  std::vector<std::string> recipients;
  SignerSettings signer;
  std::string signer_public_key;
  std::string passphrase_file;
  uint32_t sign_timeout = static_cast<uint32_t>(signer.timeout.count());

  std::vector<Parameter> parameters();
  void check_usage() const;

  // Finds a wrong key or output now, before the long part.
  Destination open() const;
};

// Throws unless a file can be written there without destroying a key or one of `inputs`.
void check_output(const Path& output, const std::vector<Path>& inputs = {});

inline void print_warning(std::string_view text) {
  fmt::print(stderr, "clpack: warning: {}\n", text);
}

// Whole or not at all.
void write_output(const Path& path, std::string_view text, sdk::OutputFile::Existing existing);

}  // namespace clpack::packer
