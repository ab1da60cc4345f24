#include <map>

#include "packer/cli/commands.hpp"
#include "packer/cli/output.hpp"
#include "packer/support/files.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::packer {
namespace {

struct StubOptions {
  std::vector<std::string> files;
  std::string output;
};

void run_stub(const StubOptions& options) {
  std::map<Path, std::string> stand_ins;
  for (const std::string& file : options.files) {
    const std::string text = read_text(file);
    if (text.find('\0') != std::string::npos) {
      fail("{} is not text in UTF-8 (it may be UTF-16): save it as UTF-8", file);
    }
    const Path output = options.output / Path(file).filename();
    const std::string stand_in = sdk::stand_in_for(sdk::fingerprint_of(text));
    if (stand_ins.try_emplace(output, stand_in).first->second != stand_in) {
      fail("two different files are called {}: give each a folder of its own",
           output.filename().native());
    }
    if (std::filesystem::exists(output) && !sdk::has_stand_in(read_text(output))) {
      fail("{} is not a stand-in, and is not overwritten: delete it first if it is a copy",
           output.native());
    }
  }
  std::filesystem::create_directories(options.output);
  for (const auto& [output, stand_in] : stand_ins) {
    write_output(output, stand_in, sdk::OutputFile::Existing::kReplace);
  }
}

}  // namespace

Subcommand stub_command() {
  const auto options = std::make_shared<StubOptions>();
  return {
      "stub",
      "Write a stand-in with no code for each kernel file",
      "Ship or embed the stand-ins in place of the files. The drop-in takes each for its file, and "
      "no driver builds one. Only stand-ins are ever overwritten.",
      {"clpack stub kernels/*.cl -o shipped"},
      {{"FILE", "FILE", "A kernel file or header", &options->files, kRequired},
       {"-o,--output", "DIR", "The folder for the stand-ins", &options->output, kRequired}},
      [options] { run_stub(*options); }};
}

}  // namespace clpack::packer
