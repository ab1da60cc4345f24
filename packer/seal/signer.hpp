#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "packer/model/error.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/crypto/signature.hpp"

namespace clpack::packer {

class Signer {
 public:
  virtual ~Signer() = default;
  virtual sdk::SignerKey public_key() const = 0;

  // Throws unless the signature verifies under the public key.
  sdk::Signature sign(ByteView message) const;

 private:
  // The signature as the key's holder gives it: 64 bytes, or DER for ECDSA.
  virtual Bytes request_signature(ByteView message) const = 0;
};

// The command line's signing options. Either `key` or `command` is set.
struct SignerSettings {
  std::string key;      // --sign: a PEM file or a pkcs11: URI
  std::string command;  // --sign-command: split like a shell's words, and run without a shell
  Path public_key;      // --signer: the public key that the command or token signs for
  // --passphrase-file or --passphrase-env, also for a token's PIN. With neither, a prompt.
  Path passphrase_file;
  std::string passphrase_variable;
  std::chrono::seconds timeout{300};  // --sign-timeout
};

// Opens the key now, so that a wrong one is found before anything is compiled.
std::unique_ptr<Signer> open_signer(const SignerSettings& settings);

// Writes STEM.sign.pem, .sign.pub, .product.pem and .product.pub: all or none, and over no file.
std::vector<Path> generate_keys(const Path& stem);

}  // namespace clpack::packer
