#include "packer/cli/shared_options.hpp"

#include "packer/cli/output.hpp"
#include "sdk/base/limits.hpp"

namespace clpack::packer {

std::vector<Parameter> joined(std::vector<Parameter> first, const std::vector<Parameter>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Parameter ReadingOptions::trust_parameter() {
  return {"--trust", "FILE", "A signer's public key, NAME.sign.pub", &signers, kRequired};
}

Parameter ReadingOptions::key_parameter(bool required) {
  return {"--key", "FILE", "A product key, NAME.product.pem", &product_keys, required};
}

sdk::KeyRing ReadingOptions::key_ring() const {
  sdk::KeyRing ring;
  for (const std::string& file : signers) ring.add_signer(read_key(sdk::KeyKind::kSigner, file));
  for (const std::string& file : product_keys) {
    ring.add_product_key(read_key(sdk::KeyKind::kProductKey, file));
  }
  return ring;
}

sdk::PackReader ReadingOptions::open(const Path& pack) const {
  const sdk::KeyRing keys = key_ring();
  return {sdk::SignedPack(sdk::PackSource(pack), keys), keys};
}

void require_texts(const sdk::PackReader& pack, std::string_view name) {
  for (const schema::Program* program : pack.index().programs()) {
    if (sdk::items(program->texts()).size() != 0) return;
  }
  fail("{} cannot know its programs by their text: pack the sources again", name);
}

std::vector<Parameter> WritingOptions::parameters() {
  return {
      {"-o,--output", "FILE", "The pack to write", &output, kRequired},
      {"--to", "FILE", "A product's public key, NAME.product.pub", &recipients, kRequired},
      {"--sign", "FILE", "The signing key: NAME.sign.pem, or a pkcs11: URI", &signer.key},
      {"--passphrase-file", "FILE", "Read the key's passphrase or PIN from a file",
       &passphrase_file},
      {"--passphrase-env", "NAME", "Read it from a variable", &signer.passphrase_variable},
      {"--sign-command", "COMMAND", "In place of --sign: a program that signs its input",
       &signer.command},
      {"--signer", "FILE", "The public key that --sign-command signs for", &signer_public_key},
      {"--sign-timeout", "SECONDS", fmt::format("How long signing may take ({})", sign_timeout),
       &sign_timeout},
  };
}

void WritingOptions::check_usage() const {
  if (signer.key.empty() == signer.command.empty()) {
    throw UsageError("give either --sign or --sign-command");
  }
  if (!passphrase_file.empty() && !signer.passphrase_variable.empty()) {
    throw UsageError("give only one of --passphrase-file and --passphrase-env");
  }
}

Destination WritingOptions::open() const {
  check_usage();
  check_output(output, {signer.key, passphrase_file});
  if (recipients.size() > sdk::limits::kRecipients) {
    fail("there are {} recipients, past the limit of {}", recipients.size(),
         sdk::limits::kRecipients);
  }
  Destination destination;
  destination.output = output;
  for (const std::string& file : recipients) {
    destination.recipients.push_back(read_public_key(sdk::KeyKind::kRecipient, file));
  }
  SignerSettings settings = signer;
  settings.public_key = signer_public_key;
  settings.passphrase_file = passphrase_file;
  settings.timeout = std::chrono::seconds(sign_timeout);
  destination.signer = open_signer(settings);
  return destination;
}

}  // namespace clpack::packer
