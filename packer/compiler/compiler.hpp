// From a job's OpenCL C to SPIR-V, or to bitcode for a GPU's back end.
#pragma once

#include "packer/compiler/preprocessor.hpp"

namespace clpack::packer {

// The source cannot be compiled. The message shows the file and line.
class CompileError : public Error {
 public:
  explicit CompileError(const std::string& message,
                        protocol::Fault kind = protocol::Fault::Unavailable)
      : Error(message), fault(kind) {}

  // False for a gap in this compiler, which is never a reason to leave a device out.
  bool fails_from_source_too() const { return fault != protocol::Fault::Unavailable; }

  // Whether the code may be meant for one vendor's compiler alone.
  bool may_be_vendor_specific() const {
    return fault == protocol::Fault::Unavailable || fault == protocol::Fault::Undeclared;
  }

  protocol::Fault fault;
};

// Code with no undefined value, and no name from the source but those of its kernels.
struct Module {
  Bytes bytes;
  schema::KernelSetT kernels;                        // with arguments only if the job asks
  std::vector<std::array<uint32_t, 3>> local_sizes;  // each reqd_work_group_size
  Strings flags{};                                   // as Preprocessed::flags
  Strings notes{};                                   // as Compiled::notes
  NamesRead read{};
};

// Any number of threads may use it at once.
class Compiler {
 public:
  explicit Compiler(Tools tools) : llvm_(std::move(tools)) {}

  const LlvmProcess& llvm() const { return llvm_; }

  // For a machine that is fully known. Bitcode is not optimized, but ready to be. Throws LeftOut if
  // the source has an #error for the machine, or uses a feature that the machine lacks.
  Module compile(const Job& job, const Machine& machine, protocol::Output output) const;

  // The second half of that, for a caller that runs the preprocessor itself.
  Module compile_preprocessed(const Job& job, const Machine& machine, const Preprocessed& source,
                              protocol::Output output) const;

 private:
  Module compile_with(Preprocessor& preprocessor, const Job& job, const Machine& machine,
                      protocol::Output output) const;
  Strings missing_features(const Job& job, const Machine& machine,
                           const Preprocessed& source) const;

  LlvmProcess llvm_;
};

// Throws what compiling would, if preprocessing has already shown it.
void check_preprocessed(const Job& job, const Preprocessed& source);

}  // namespace clpack::packer
