// `clpack scan`: the last look at a folder before it ships.
#include <algorithm>
#include <map>
#include <set>

#include "packer/audit/source_search.hpp"
#include "packer/cli/commands.hpp"
#include "packer/cli/output.hpp"
#include "packer/plan/plan.hpp"
#include "packer/support/files.hpp"
#include "packer/support/messages.hpp"
#include "packer/support/process.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::packer {
namespace {

struct ScanOptions {
  std::string folder;
  Strings manifests;
  Strings skipped;
};

enum class Container { kNone, kArchive, kCompressed };

Container container_of(const Path& file) {
  using std::string_view_literals::operator""sv;
  constexpr size_t kTarMagicOffset = 257;
  std::array<uint8_t, 512> bytes{};
  sdk::InputFile(file).read_at(0, bytes);
  const std::string_view start = sdk::text_of(bytes);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> magics) {
    return std::ranges::any_of(magics, [&](auto magic) { return start.starts_with(magic); });
  };
  if (starts_with_any(
          {"PK\3\4", "7z\xbc\xaf\x27\x1c", "MSCF\0"sv, "!<arch>\ndebian", "\xed\xab\xee\xdb"}) ||
      start.substr(kTarMagicOffset).starts_with("ustar")) {
    return Container::kArchive;
  }
  const bool is_bzip2 = start.starts_with("BZh") && start.substr(4).starts_with("1AY&SY");
  return is_bzip2 || starts_with_any({"\x1f\x8b\x08", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd"})
             ? Container::kCompressed
             : Container::kNone;
}

// Gives the folder or the file that now holds the contents.
Path unpack_container(const Path& file, Container container, const ScratchFolder& scratch) {
  const std::string tool = container == Container::kArchive ? "bsdtar" : "bsdcat";
  const std::string program = Tools().require({tool, {tool}, "Debian's libarchive-tools"});
  if (container == Container::kArchive) {
    run_checked({{program, "-xf", absolute(file), "-C", scratch.path()}});
    return scratch.path();
  }
  write_scratch(scratch / "contents", run_checked({{program, absolute(file)}}));
  return scratch / "contents";
}

class FolderScan {
 public:
  explicit FolderScan(const ScanOptions& options) {
    if (options.manifests.empty()) add_sources(read_manifest("clpack.toml"));
    for (const std::string& file : options.manifests) add_sources(read_manifest(file));
    for (const std::string& path : options.skipped) {
      seen_.insert(std::filesystem::canonical(options.folder / Path(path)));
    }
  }

  // `name` is for messages. `depth` counts the archives around it.
  void visit(const Path& path, const std::string& name, int depth) {
    // An installer may copy what a link leads to. In an archive, a link stays one.
    if (!exists(path) || (depth > 0 && is_symlink(path))) return;
    if (!seen_.insert(canonical(path)).second) return;
    try {
      if (is_directory(path)) {
        const std::set<Path> entries(std::filesystem::directory_iterator{path}, {});
        for (const Path& entry : entries) visit(entry, name / entry.filename(), depth);
      } else if (is_regular_file(path)) {
        visit_file(path, name, depth);
      }
    } catch (const std::runtime_error& error) {
      fmt::print("{}: cannot be searched: {}\n", name, error.what());
      ++unsearched_;
    }
  }

  void finish(const std::string& folder) const {
    if (!unlisted_.empty()) {
      print_warning(fmt::format("{} in no manifest, and can be read by anyone: {}",
                                counted(unlisted_.size(), "kernel file is", "kernel files are"),
                                sdk::join(unlisted_, ", ")));
    }
    Strings faults;
    if (with_source_ != 0)
      faults.push_back(counted(with_source_, "file holds", "files hold") + " source");
    if (orphans_ != 0)
      faults.push_back(counted(orphans_, "stand-in has", "stand-ins have") + " no program");
    if (unsearched_ != 0) faults.push_back(counted(unsearched_, "file") + " could not be searched");
    if (!faults.empty()) fail("{}", sdk::join(faults, ", and "));
    if (file_count_ == 0) fail("{} has no file to search", folder);
    fmt::print("Searched {}: none of the packed source, and {} of packed files\n",
               counted(file_count_, "file"), counted(stand_in_count_, "stand-in"));
  }

 private:
  void add_sources(const Manifest& manifest) {
    InputFiles files(manifest.root());
    for (const ProgramSettings& program : manifest.programs) {
      const ProgramInputs inputs = files.program(program, all_define_values(manifest, program));
      // A library's header is meant to ship.
      const std::vector<Path> open =
          inputs.library ? inputs.library->public_files : std::vector<Path>();
      for (const auto* list : {&inputs.files, &inputs.headers}) {
        for (const auto& [file, name] : *list) {
          packed_.insert(file->text.fingerprint.to_text());
          packed_by_name_.emplace(file->path.filename(), file->path);
          if (std::ranges::count(open, file->path) == 0 && searched_.insert(file->path).second) {
            search_.add_source(name, read_text(file->path));
          }
        }
      }
    }
  }

  void visit_file(const Path& path, const std::string& name, int depth) {
    constexpr int kDeepestArchive = 8;
    if (const Container container = container_of(path); container != Container::kNone) {
      if (depth == kDeepestArchive) fail("it is inside {} other archives", depth);
      const ScratchFolder scratch;
      return visit(unpack_container(path, container, scratch), name, depth + 1);
    }
    ++file_count_;
    const Findings findings = search_.search(path);
    for (const auto& [source, percent] : findings.sources) {
      fmt::print("{}: holds {}% of {}\n", name, percent, source);
    }
    if (!findings.sources.empty()) ++with_source_;
    if (path.extension() == ".cl" && findings.sources.empty() && findings.stand_ins.empty())
      unlisted_.push_back(name);
    for (const sdk::Fingerprint& stand_in : findings.stand_ins) {
      ++stand_in_count_;
      if (packed_.contains(stand_in.to_text())) continue;
      // An application may change a file's text before it builds it, and that is what is recorded.
      const auto namesake = packed_by_name_.find(path.filename());
      fmt::print("{}: no program has the stand-in {}; {}\n", name, stand_in.to_text(),
                 namesake == packed_by_name_.end()
                     ? "record its file, or stub it again if it has changed"
                     : "stub " + namesake->second.native() + ", which has other text");
      ++orphans_;
    }
  }

  SourceSearch search_;
  std::set<std::string> packed_;  // the fingerprints of the manifest's files
  std::map<Path, Path> packed_by_name_;
  std::set<Path> searched_;
  std::set<Path> seen_;
  Strings unlisted_;
  size_t file_count_ = 0;
  size_t stand_in_count_ = 0;
  size_t with_source_ = 0;
  size_t orphans_ = 0;
  size_t unsearched_ = 0;
};

}  // namespace

Subcommand scan_command() {
  const auto options = std::make_shared<ScanOptions>();
  return {
      "scan",
      "Check that a folder to ship has no source, and a program for each stand-in",
      "Searches every file, inside executables and archives too, for the manifest's sources "
      "and headers or a part of them. It fails on source, on a stand-in for a file that the "
      "manifest lacks, and on a file that it cannot read.",
      {"clpack scan ship --manifest clpack.toml"},
      {{"FOLDER", "DIR", "What is about to ship", &options->folder, kRequired},
       {"--manifest", "FILE", "The manifest (clpack.toml), or each edition's", &options->manifests},
       {"--skip", "PATH", "Leave out this file or folder, named from FOLDER", &options->skipped}},
      [options] {
        FolderScan scan(*options);
        scan.visit(options->folder, options->folder, 0);
        scan.finish(options->folder);
      }};
}

}  // namespace clpack::packer
