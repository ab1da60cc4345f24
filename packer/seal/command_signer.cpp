#include <algorithm>

#include "packer/seal/signers.hpp"
#include "packer/support/files.hpp"
#include "packer/support/process.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/base64.hpp"
#include "sdk/select/options.hpp"

namespace clpack::packer {
namespace {

// Key services print a signature as it is, in base64, or in base64url without padding.
Bytes decode_signature(const std::string& output) {
  std::string base64(sdk::text_of(sdk::without_white_space(output)));
  std::ranges::replace(base64, '-', '+');
  std::ranges::replace(base64, '_', '/');
  base64.resize((base64.size() + 3) / 4 * 4, '=');
  const sdk::Secret decoded = sdk::from_base64(base64);
  return sdk::join_bytes(
      {decoded.size() >= sizeof(sdk::Signature) ? ByteView(decoded) : sdk::bytes_of(output)});
}

void replace_first(std::string& word, std::string_view mark, const std::string& value) {
  if (const size_t at = word.find(mark); at != std::string::npos) {
    word.replace(at, mark.size(), value);
  }
}

class CommandSigner : public Signer {
 public:
  CommandSigner(Command command, sdk::SignerKey public_key)
      : command_(std::move(command)), public_key_(std::move(public_key)) {}

  sdk::SignerKey public_key() const override { return public_key_; }

 private:
  Bytes request_signature(ByteView message) const override {
    const ScratchFolder scratch;
    const std::string file = (scratch / "message").string();
    write_scratch(file, message);
    Command command = command_;
    for (std::string& word : command.arguments) {
      replace_first(word, "{digest}", sdk::to_base64(sdk::sha256(message)));
      replace_first(word, "{}", file);
    }
    command.input = sdk::text_of(message);
    const Finished finished = run(command);
    if (finished.failure) {
      fail("the signing command {}\n{}", *finished.failure, finished.errors);
    }
    return decode_signature(finished.output);
  }

  Command command_;
  sdk::SignerKey public_key_;
};

}  // namespace

std::unique_ptr<Signer> command_signer(const SignerSettings& settings,
                                       const PassphraseSource& passphrase) {
  if (settings.public_key.empty()) {
    throw UsageError("--sign-command needs --signer, the public key that it signs for");
  }
  Command command{sdk::split_words(settings.command)};
  if (command.arguments.empty()) throw UsageError("--sign-command names no program");
  command.timeout = settings.timeout;
  command.may_prompt = true;
  if (const auto& value = passphrase.variable_value()) {
    command.environment[settings.passphrase_variable] = sdk::text_of(*value);
  }
  return std::make_unique<CommandSigner>(std::move(command), stated_public_key(settings));
}

}  // namespace clpack::packer
