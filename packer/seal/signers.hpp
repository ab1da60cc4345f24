// The kinds of signer behind open_signer.
#pragma once

#include "packer/seal/passphrase.hpp"

namespace clpack::packer {

// The key in the file that --signer names.
sdk::SignerKey stated_public_key(const SignerSettings& settings);

std::unique_ptr<Signer> file_signer(const SignerSettings& settings,
                                    const PassphraseSource& passphrase);
std::unique_ptr<Signer> token_signer(const SignerSettings& settings, const PassphraseSource& pin);
std::unique_ptr<Signer> command_signer(const SignerSettings& settings,
                                       const PassphraseSource& passphrase);

}  // namespace clpack::packer
