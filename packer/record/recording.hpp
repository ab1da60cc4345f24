// The manifest that `clpack record` keeps. It only ever adds, so the user's edits stay.
#pragma once

#include <deque>

#include "packer/layer/events.hpp"
#include "packer/record/kernel_files.hpp"
#include "packer/record/recorded_files.hpp"
#include "packer/record/support_log.hpp"

namespace clpack::packer {

class Recording {
 public:
  // Reads the folder's manifest, or starts one for `product`.
  Recording(const Path& folder, const std::string& product);

  // Throws Error if the program cannot be added, and the recording can still be used.
  void add(const layer::RecordedProgram& built, const KernelFiles& files);
  void add(const sdk::drop_in::BuildRequest& request);
  void add(const LoggedLoad& load);  // It lacked a variant, a target or its program.

  void write_sources() const { files_.write(); }
  std::string manifest_text() const;

  size_t program_count() const { return programs_.size(); }
  size_t new_programs() const;
  size_t new_variants() const { return new_variants_; }
  const Strings& new_targets() const { return new_targets_; }
  Strings advice() const;

 private:
  struct Program {
    ProgramSettings settings;
    sdk::ProgramTexts texts{};
    std::vector<sdk::NamedOptions> variants{};  // the options that tell each from the others
    bool is_new = false;
    Strings added{};  // the options of the variants to write
    bool lacks_argument_info = false;
  };

  sdk::drop_in::BuildRequest split_unit(const layer::RecordedProgram::Unit& unit,
                                        const KernelFiles& files,
                                        std::vector<TextPart>& parts) const;
  std::vector<TextPart> known_parts(const sdk::Fingerprint& text) const;
  std::vector<Program*> programs_with(const sdk::Fingerprint& text);
  Program& add_program(const layer::RecordedProgram& built, const std::vector<TextPart>& parts,
                       const RecordedHeaders& headers, const KernelFiles& files);
  void add_variant(const std::vector<Program*>& programs, const std::string& options);
  std::string text_of(const Program& program) const;
  Strings constants_for(const Program& program) const;

  Path path_;
  std::string text_;  // the manifest so far
  RecordedFiles files_;
  std::deque<Program> programs_;
  size_t new_variants_ = 0;
  Strings new_targets_;
};

}  // namespace clpack::packer
