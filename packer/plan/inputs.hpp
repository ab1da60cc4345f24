// The files that a pack is made from. Each is scanned once, and only its hash is kept: its text is
// read again for the jobs that need it.
#pragma once

#include "packer/manifest/manifest.hpp"
#include "packer/plan/include_scan.hpp"
#include "sdk/select/normal_text.hpp"

namespace clpack::packer {

struct ScannedFile {
  Path path;          // absolute, in a folder without links
  std::string stamp;  // its size and times, taken before it was read
  bool exists = false;
  bool is_text = true;
  uint64_t size = 0;
  Digest digest{};  // of SourceFile::text
  sdk::TextFile text;
  std::string line_layout;
  IncludeScan scan;
  bool uses_clock = false;  // it mentions __DATE__, __TIME__ or __TIMESTAMP__
  bool mentions_line = false;

  // Throws if it has been written, made or removed since it was scanned.
  void check_unchanged() const;
};

struct NamedFile {
  const ScannedFile* file;
  std::string name;  // as SourceFile::name
};

struct ProgramInputs {
  Path root;
  std::vector<NamedFile> files;
  std::vector<NamedFile> headers;
  std::vector<const ScannedFile*> absent;  // where a header would have been found
  std::vector<Path> include_folders;
  bool is_spirv = false;
  std::optional<LibrarySources> library;
  std::vector<ProgramInputs> objects;
  uint64_t size = 0;
  bool mentions_line = false;  // a file or a define has __LINE__

  // A hash of the files and folders above, for the build cache. Nothing if a payload depends on
  // more: a macro pastes a header's name together, or the source uses __DATE__ or __TIME__.
  std::optional<Digest> digest;

  Sources load() const;
  void check_unchanged() const;
};

// What the index says of a library.
schema::LibraryT describe_library(const ProgramInputs& inputs);

// It owns every ScannedFile that it returns or that a ProgramInputs points to.
class InputFiles {
 public:
  explicit InputFiles(Path root) : root_(std::move(root)) {}

  // `define_values` are searched for header names if a macro gives one.
  ProgramInputs program(const ProgramSettings& settings, const Strings& define_values);

  // A file that must exist. `place` is the manifest line that names it.
  const ScannedFile& required(const std::string& name, bool is_text, const std::string& place);

  std::vector<Path> all_read() const;

 private:
  friend class HeaderSearch;
  ProgramInputs one_text(const ProgramSettings& settings, const Strings& define_values);
  const ScannedFile& look_up(const Path& spelt, bool is_text);

  Path root_;
  std::map<std::pair<std::string, bool>, ScannedFile> files_;  // by real path and is_text
  std::map<std::string, Path> real_folders_;
};

}  // namespace clpack::packer
