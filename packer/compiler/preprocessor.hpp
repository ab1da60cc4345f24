// Gives a source the macros that the machine's own driver would have given it.
#pragma once

#include "packer/compiler/llvm_process.hpp"
#include "packer/compiler/machine.hpp"
#include "packer/model/names_read.hpp"

namespace clpack::packer {

struct Preprocessed {
  Strings flags;         // the job's, and -cl-std if the driver's own default changes the code
  std::string prologue;  // sets the driver's macros

  // The code, without what cannot change its meaning. Empty after a fault.
  std::string text;
  protocol::Fault fault = protocol::Fault::None;
  std::string message;

  // Macros that cannot be known and that change the code, and the code that they give.
  Strings unknowable;
  std::string other_texts;

  bool reads_line = false;  // the code expands __LINE__
};

// For one job, and machines that differ only in their features. It remembers its runs.
class Preprocessor {
 public:
  Preprocessor(const LlvmProcess& llvm, const Job& job) : llvm_(llvm), job_(job) {}

  Preprocessed run(const Machine& machine);

  const NamesRead& read_so_far() const { return read_; }

 private:
  using Choices = std::map<std::string, Definition>;
  struct Pass;

  Preprocessed run_in_language(const Job& job, const Machine& machine, bool& reads_language);
  Pass run_until_stable(const Job& job, const Machine& machine, Choices choices);
  void try_other_definitions(const Job& job, const Machine& machine, const Pass& pass,
                             Preprocessed& result);

  const LlvmProcess& llvm_;
  const Job& job_;
  std::map<std::string, protocol::AnswerT> answers_;
  NamesRead read_;
  size_t trials_ = 0;
};

// What clpack-llvm needs to compile the job. `constants` is from source_text.hpp.
protocol::RequestT make_request(const Job& job, const Machine& machine, const Strings& flags,
                                std::string_view prologue, std::string_view constants);

}  // namespace clpack::packer
