// The sources and headers in a recording's folder. Each text is stored once, and no file is
// replaced.
#pragma once

#include "packer/manifest/manifest.hpp"
#include "sdk/dropin/source_build.hpp"
#include "sdk/select/normal_text.hpp"

namespace clpack::packer {

using RecordedHeaders = std::vector<sdk::drop_in::SourceUnit::Header>;

// Names are relative to the folder.
class RecordedFiles {
 public:
  explicit RecordedFiles(Path folder) : folder_(std::move(folder)) {}

  // Of a stored file, or one that is still to be written.
  std::optional<std::string> text_of(const Path& name) const;

  // Notes a source that the folder already has, so that add_source does not store it again.
  sdk::TextFile keep_source(const std::string& name);

  // Gives the name that the text is stored under.
  std::string add_source(const Path& wanted_name, const std::string& text);

  // Gives an include folder where each of the headers is stored under its own name.
  std::string add_headers(const RecordedHeaders& headers);

  // Stores the headers that a program of the manifest lacks. Stops at one that the program has with
  // another text, or that fits in none of its folders, and gives that header's name.
  std::optional<std::string> extend_headers(const ProgramSettings& program,
                                            const RecordedHeaders& headers);

  void write() const;

 private:
  bool can_hold(const Path& name, const std::string& text) const;
  void add(const Path& name, const std::string& text);

  Path folder_;
  std::map<std::string, std::string> sources_;  // names, by fingerprint and layout
  std::map<Path, std::string> unwritten_;
  Strings include_folders_;
};

// `stem`, or else the first of "STEM-2", "STEM-3", ... that is free.
template <class IsFree>
std::string first_free_name(const std::string& stem, IsFree is_free) {
  std::string name = stem;
  for (size_t number = 2; !is_free(name); ++number) name = fmt::format("{}-{}", stem, number);
  return name;
}

}  // namespace clpack::packer
