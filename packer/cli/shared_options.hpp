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
  std::vector<std::string> issuers{};
  std::vector<std::string> licenses{};
  std::string machine{};

  Parameter trust_parameter();
  Parameter key_parameter(bool required);
  Parameter issuer_parameter();
  std::vector<Parameter> license_parameters();
  sdk::KeyRing key_ring() const;
  sdk::PackReader open(const Path& pack) const;
};

// Throws if no application's text could be answered from the pack, which is called `name`.
void require_texts(const sdk::PackReader& pack, std::string_view name);

// For putting keys into a product.
struct EmbeddingOptions {
  ReadingOptions keys;  // Its `licenses` are paths on the customer's machine.
  std::string machine_file;

  std::vector<Parameter> license_parameters();

  // What sdk::add_embedded_keys takes.
  Bytes masked_keys() const;
};

// For signing a pack or a license.
struct SigningOptions {
  SignerSettings signer;
  std::string signer_public_key;
  std::string passphrase_file;
  uint32_t sign_timeout = static_cast<uint32_t>(signer.timeout.count());

  std::vector<Parameter> parameters();
  void check_usage() const;
  std::unique_ptr<Signer> open() const;
};

// For writing a pack.
struct WritingOptions {
  std::string output;
  std::vector<std::string> recipients;
  SigningOptions signing;

  std::vector<Parameter> parameters();
  void check_usage() const { signing.check_usage(); }

  // Call it before compiling, so that a wrong key or output is found at once.
  Destination open() const;
};

}  // namespace clpack::packer
