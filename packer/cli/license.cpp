// `clpack license`: grants product keys to one customer.
#include "sdk/crypto/license.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "packer/cli/commands.hpp"
#include "packer/cli/output.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/support/device_json.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/wiped_containers.hpp"

namespace clpack::packer {
namespace {

struct LicenseOptions {
  Strings grants;
  std::string recipient;
  SigningOptions signing;
  std::string customer;
  std::string expires;
  std::string max_release;
  std::string machine;
  std::string output;
};

template <class Number>
bool read_whole_number(std::string_view text, Number& number) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc() && result.ptr == end;
}

bool is_utf8(const std::string& text) { return nlohmann::json::parse(format_json(text)) == text; }

uint32_t parse_day(const std::string& text) {
  uint32_t day = 0;
  if (!read_whole_number(sdk::join(sdk::split(text, "-"), ""), day) || !sdk::is_day(day) ||
      sdk::day_text(day) != text) {
    throw UsageError(fmt::format("--expires: '{}' is not a day, written as in 2027-12-31", text));
  }
  return day;
}

sdk::License license_terms(const LicenseOptions& options) {
  sdk::License license;
  if (options.customer.size() > UINT8_MAX || !sdk::is_printable(options.customer) ||
      !is_utf8(options.customer)) {
    throw UsageError("--customer takes at most 255 bytes of UTF-8, and no control character");
  }
  if (options.grants.size() > UINT8_MAX) throw UsageError("a license grants at most 255 keys");
  if (!options.max_release.empty() &&
      !read_whole_number(options.max_release, license.last_release)) {
    throw UsageError("--max-release must be a whole number, as `release` in the manifest is");
  }
  if (!options.expires.empty()) license.last_day = parse_day(options.expires);
  license.customer = options.customer;
  license.for_one_machine = !options.machine.empty();
  return license;
}

void grant_keys(sdk::License& license, const LicenseOptions& options) {
  const sdk::PublicKey recipient = read_public_key(sdk::KeyKind::kRecipient, options.recipient);
  license.recipient_id = sdk::key_id(recipient);
  sdk::WipedVector<uint8_t> keys;
  for (const std::string& file : options.grants) {
    const sdk::HpkeKey key(sdk::read_key(sdk::KeyKind::kProductKey, file));
    if (key.public_key() == recipient) {
      fail(
          "{} is the key of --to, which the product has without a license: give the edition a key "
          "of its own",
          file);
    }
    license.granted_ids.push_back(sdk::key_id(key.public_key()));
    keys.insert(keys.end(), key.raw().begin(), key.raw().end());
  }
  auto sealed = sdk::hpke_seal(sdk::HpkeKey(sdk::random_key()), recipient, license.hpke_info(),
                               keys, {}, license.hpke_psk(options.machine));
  if (!sealed) fail("the key of --to has low order: anyone could decrypt a license made for it");
  license.sealed_keys = std::move(*sealed);
}

void write_license(const LicenseOptions& options) {
  options.signing.check_usage();
  sdk::License license = license_terms(options);
  std::vector<Path> inputs(options.grants.begin(), options.grants.end());
  inputs.insert(inputs.end(),
                {options.recipient, options.signing.signer.key, options.signing.passphrase_file});
  check_output(options.output, inputs);
  const std::unique_ptr<Signer> issuer = options.signing.open();
  license.issuer_id = sdk::key_id(issuer->public_key());
  grant_keys(license, options);
  license.signature = issuer->sign(license.signed_message());
  write_output(options.output, license.to_text(), sdk::OutputFile::Existing::kReplace);
  if (license.last_day != 0 && license.last_day < sdk::today_in_utc()) {
    print_warning(fmt::format("{} is in the past, so the license has expired", options.expires));
  }
  fmt::print("Wrote {}: {} for {}\n", options.output, counted(options.grants.size(), "key"),
             options.customer);
}

}  // namespace

Subcommand license_command() {
  const auto options = std::make_shared<LicenseOptions>();
  const std::vector<Parameter> own = {
      {"--grant", "FILE", "An edition's product key, NAME.product.pem", &options->grants,
       kRequired},
      {"--to", "FILE", "The public half of the key that the product has embedded",
       &options->recipient, kRequired},
      {"--customer", "NAME", "Whom it is for", &options->customer, kRequired},
      {"--expires", "YYYY-MM-DD", "Its last day, in UTC", &options->expires},
      {"--max-release", "N", "The last release that it opens", &options->max_release},
      {"--machine", "TEXT", "The text that the product must give with it", &options->machine},
      {"-o,--output", "FILE", "The license to write", &options->output, kRequired}};
  return {"license",
          "Grant the keys of editions to one customer",
          "Writes a small signed text file. The keys in it are encrypted for the product, so that "
          "neither the file nor the product alone gives them. Sign it with an issuer's key, and "
          "not with the key that signs packs.",
          {"clpack license --grant pro.product.pem --to app.product.pub --sign shop.sign.pem "
           "--customer Acme --expires 2027-12-31 -o acme.license"},
          joined(own, options->signing.parameters()),
          [options] { write_license(*options); }};
}

}  // namespace clpack::packer
