#include <cctype>
#include <map>

#include "packer/cli/commands.hpp"
#include "packer/cli/entry_names.hpp"
#include "packer/cli/shared_options.hpp"
#include "sdk/platform/private_files.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::packer {
namespace {

struct ExtractOptions {
  std::string pack;
  ReadingOptions reading;
  std::string folder;
};

// Names that are safe and distinct on any file system, whatever the pack calls things.
class PayloadFileNames {
 public:
  std::string next(std::string_view program, const sdk::Defines& defines,
                   const schema::Target& target) {
    std::string values;
    for (const auto& [name, value] : defines) values += fmt::format(".{}={}", name, plain(value));
    std::string stem = fmt::format("{}{}.{}", plain(program), plain(values, "=.-"),
                                   plain(sdk::view(target.name())));
    if (stem.starts_with('-')) stem[0] = '_';
    const std::string_view ending = names_of(target.form()).file_ending;
    std::string folded = stem;
    for (char& letter : folded) letter = static_cast<char>(std::tolower(letter));
    // No stem has a +, so a numbered name cannot be another's.
    const size_t count = ++counts_[folded.append(ending)];
    return fmt::format("{}{}{}", stem, count == 1 ? "" : fmt::format("+{}", count), ending);
  }

 private:
  static std::string plain(std::string_view text, std::string_view also = "-") {
    constexpr size_t kLongestPart = 72;
    std::string part(text.substr(0, kLongestPart));
    for (char& letter : part) {
      const bool safe = std::isalnum(static_cast<unsigned char>(letter)) != 0;
      if (!safe && also.find(letter) == std::string_view::npos) letter = '_';
    }
    return part;
  }

  std::map<std::string, size_t> counts_;
};

void write_payload(const sdk::PackReader& pack, const schema::Entry& entry, const Path& path) {
  sdk::Secret payload = pack.read_payload(entry.blob());
  // Editors take a file with a NUL for binary. Importing puts it back.
  if (pack.index().target(entry).form() == schema::Form::Ptx &&
      sdk::text_of(payload).ends_with('\0')) {
    payload.truncate(payload.size() - 1);
  }
  sdk::write_private_file(path, payload);
}

void run_extract(const ExtractOptions& options) {
  const sdk::PackReader pack = options.reading.open(options.pack);
  pack.signed_pack().verify_blobs();
  sdk::make_private_folders(options.folder);
  PayloadFileNames names;
  for (const schema::Program* program : pack.index().programs()) {
    for (const schema::Variant* variant : sdk::items(program->variants())) {
      for (const schema::Entry* entry : sdk::items(variant->entries())) {
        sdk::Defines defines = sdk::parse_options(sdk::view(variant->options())).defines;
        defines.merge(built_in_constants(*program, *entry));
        const schema::Target& target = pack.index().target(*entry);
        const std::string_view name = sdk::view(program->name());
        const Path path = Path(options.folder) / names.next(name, defines, target);
        write_payload(pack, *entry, path);
        fmt::print("{}: {}{}{}, {}\n", path.native(), name, defines.empty() ? "" : " ",
                   sdk::format_defines(defines), sdk::describe(target));
      }
    }
  }
}

}  // namespace

Subcommand extract_command() {
  const auto options = std::make_shared<ExtractOptions>();
  return {"extract",
          "Write out each payload as a driver gets it",
          "Writes one file for each entry, named after its program, defines and target, that only "
          "you can read. PTX and SPIR-V can be edited and packed again with "
          "[[programs.NAME.binaries]].",
          {"clpack extract app.clpack --trust acme.sign.pub --key acme.product.pem -o payloads"},
          {{"PACK", "FILE", "The pack", &options->pack, kRequired},
           options->reading.trust_parameter(),
           options->reading.key_parameter(kRequired),
           {"-o,--output", "DIR", "The folder to write to", &options->folder, kRequired}},
          [options] { run_extract(*options); }};
}

}  // namespace clpack::packer
