// The kinds of signer behind open_signer.
#pragma once

#include "packer/seal/signer.hpp"

namespace clpack::packer {

std::unique_ptr<Signer> file_signer(const SignerSettings& settings);
std::unique_ptr<Signer> token_signer(const SignerSettings& settings);
std::unique_ptr<Signer> command_signer(const SignerSettings& settings);

// From the file, the variable or a prompt. `what` is as in "the PIN of token 'acme'".
sdk::Secret read_passphrase(const SignerSettings& settings, const std::string& what);

}  // namespace clpack::packer
