#include "packer/cli/shared_options.hpp"

#include "packer/cli/output.hpp"
#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/crypto/embedded_keys.hpp"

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

Parameter ReadingOptions::issuer_parameter() {
  return {"--issuer", "FILE", "The public key of an issuer of licenses", &issuers};
}

std::vector<Parameter> ReadingOptions::license_parameters() {
  return {{"--license", "FILE", "A license that grants the pack's key", &licenses},
          issuer_parameter(),
          {"--machine", "TEXT", "The machine, for a license that names one", &machine}};
}

sdk::KeyRing ReadingOptions::key_ring() const {
  if (!licenses.empty() && issuers.empty()) throw UsageError("--license needs --issuer");
  sdk::KeyRing ring;
  for (const std::string& file : signers) ring.add_signer(read_key(sdk::KeyKind::kSigner, file));
  for (const std::string& file : product_keys) {
    ring.add_product_key(read_key(sdk::KeyKind::kProductKey, file));
  }
  for (const std::string& file : issuers) ring.add_issuer(read_key(sdk::KeyKind::kSigner, file));
  for (const std::string& file : licenses) {
    const sdk::Secret text = sdk::read_file(file, sdk::kLicenseSizeLimit);
    try {
      ring.add_license(text, machine);
    } catch (const sdk::Failure& failure) {
      fail("{}: {}", file, failure.what());
    }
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

std::vector<Parameter> EmbeddingOptions::license_parameters() {
  return {
      keys.issuer_parameter(),
      {"--licenses", "PATH", "Where the product looks for licenses: a file or a folder",
       &keys.licenses},
      {"--machine-file", "PATH", "Where it finds the text that names its machine", &machine_file}};
}

Bytes EmbeddingOptions::masked_keys() const {
  if (!keys.licenses.empty() && keys.issuers.empty()) throw UsageError("--licenses needs --issuer");
  if (!machine_file.empty() && keys.licenses.empty()) {
    throw UsageError("--machine-file needs --licenses");
  }
  if (!keys.issuers.empty() && keys.product_keys.empty()) {
    throw UsageError("--issuer needs --key, which licenses are encrypted for");
  }
  for (const std::string& issuer : keys.issuers) {
    for (const std::string& signer : keys.signers) {
      if (std::ranges::equal(sdk::read_key(sdk::KeyKind::kSigner, issuer),
                             sdk::read_key(sdk::KeyKind::kSigner, signer))) {
        fail(
            "{} is also trusted for packs, so whoever issues licenses could forge them: give the "
            "issuer a key of its own",
            issuer);
      }
    }
  }
  Bytes mask;
  Bytes masked;
  const auto add = [&](sdk::Embedded kind, ByteView value) {
    if (value.size() > UINT16_MAX) throw UsageError("a path is longer than 65,535 bytes");
    const Bytes head = sdk::join_bytes({sdk::little_endian(static_cast<uint8_t>(kind)),
                                        sdk::little_endian(static_cast<uint16_t>(value.size()))});
    for (const ByteView part : {ByteView(head), value}) {
      for (const uint8_t byte : part) {
        sdk::fill_random({&mask.emplace_back(), 1});
        masked.push_back(byte ^ mask.back());
      }
    }
  };
  const auto add_keys = [&](sdk::Embedded kind, sdk::KeyKind file_kind, const Strings& files) {
    for (const std::string& file : files) add(kind, sdk::read_key(file_kind, file));
  };
  add_keys(sdk::Embedded::kSigner, sdk::KeyKind::kSigner, keys.signers);
  add_keys(sdk::Embedded::kProductKey, sdk::KeyKind::kProductKey, keys.product_keys);
  add_keys(sdk::Embedded::kIssuer, sdk::KeyKind::kSigner, keys.issuers);
  if (!machine_file.empty()) add(sdk::Embedded::kMachineFile, sdk::bytes_of(machine_file));
  for (const std::string& path : keys.licenses) add(sdk::Embedded::kLicenses, sdk::bytes_of(path));
  return sdk::join_bytes({mask, masked});
}

std::vector<Parameter> WritingOptions::parameters() {
  return joined(
      {{"-o,--output", "FILE", "The pack to write", &output, kRequired},
       {"--to", "FILE", "A product's public key, NAME.product.pub", &recipients, kRequired}},
      signing.parameters());
}

std::vector<Parameter> SigningOptions::parameters() {
  return {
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

void SigningOptions::check_usage() const {
  if (signer.key.empty() == signer.command.empty()) {
    throw UsageError("give either --sign or --sign-command");
  }
  if (!passphrase_file.empty() && !signer.passphrase_variable.empty()) {
    throw UsageError("give only one of --passphrase-file and --passphrase-env");
  }
}

std::unique_ptr<Signer> SigningOptions::open() const {
  SignerSettings settings = signer;
  settings.public_key = signer_public_key;
  settings.passphrase_file = passphrase_file;
  settings.timeout = std::chrono::seconds(sign_timeout);
  return open_signer(settings);
}

Destination WritingOptions::open() const {
  check_usage();
  check_output(output, {signing.signer.key, signing.passphrase_file});
  if (recipients.size() > sdk::limits::kRecipients) {
    fail("there are {} recipients, past the limit of {}", recipients.size(),
         sdk::limits::kRecipients);
  }
  Destination destination;
  destination.output = output;
  for (const std::string& file : recipients) {
    destination.recipients.push_back(read_public_key(sdk::KeyKind::kRecipient, file));
  }
  destination.signer = signing.open();
  return destination;
}

}  // namespace clpack::packer
