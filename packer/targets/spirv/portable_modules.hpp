#pragma once

#include <deque>

#include "packer/targets/spirv/device_classes.hpp"
#include "packer/targets/spirv/module.hpp"

namespace clpack::packer {

// What a class of devices gets.
struct Outcome {
  std::optional<SpirvModule> module;
  std::string why_not{};                // if it has none
  std::optional<CompileError> error{};  // if that is because the source does not compile
};

// The distinct outcomes of one job, each compiled once.
class PortableModules {
 public:
  PortableModules(const Compiler& compiler, const Job& job, uint32_t address_bits)
      : compiler_(compiler),
        job_(job),
        address_bits_(address_bits),
        preprocessor_(compiler.llvm(), job) {}

  // If the code for the device's driver or one of its extensions cannot be compiled here, the
  // device gets the code for devices without that, and a note says so. A fault that a source build
  // would have too gives an outcome without a module. Any other is thrown.
  size_t outcome_on(const PartlyKnownDevice& device);

  const Outcome& at(size_t outcome) const { return outcomes_.at(outcome); }
  Strings notes() const { return {notes_.begin(), notes_.end()}; }
  const NamesRead& names_read() const { return preprocessor_.read_so_far(); }

 private:
  size_t outcome_with_hidden(const Features& hidden, const PartlyKnownDevice& device);
  std::optional<size_t> plainer_outcome(const PartlyKnownDevice& device, const std::string& why);
  size_t compile(const Machine& machine, const Preprocessed& source);
  size_t compile_for(const PartlyKnownDevice& device, Machine machine, const Preprocessed& source);
  size_t position_of(Outcome outcome);

  const Compiler& compiler_;
  const Job& job_;
  uint32_t address_bits_;
  Preprocessor preprocessor_;
  std::deque<Outcome> outcomes_;
  std::set<std::string> notes_;

  // Both are keyed by all that decides a module.
  std::map<std::string, size_t> compiled_;
  std::map<std::string, CompileError> failed_;
};

// A machine with every feature that SPIR-V can express, and with the macros of `device`. `device`
// must outlive it.
Machine portable_machine(const PartlyKnownDevice& device, uint32_t address_bits,
                         std::string vendor_prefix = {});

}  // namespace clpack::packer
