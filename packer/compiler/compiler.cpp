#include "packer/compiler/compiler.hpp"

#include <algorithm>

#include "packer/compiler/features.hpp"
#include "packer/support/messages.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

Module module_of(protocol::AnswerT answer, const Job& job, const Preprocessed& source) {
  Module module{std::move(answer.output), {}, {}, source.flags};
  module.kernels.reads_line = source.reads_line;
  module.kernels.order_of_mention = answer.order_of_mention;
  module.kernels.declarations = std::move(answer.declarations);
  answer.constant_uses.resize(job.constants.size());
  for (const protocol::ConstantUse& use : answer.constant_uses) {
    module.kernels.constant_uses.emplace_back(use.refused_types(), use.least_precedence());
  }
  std::ranges::sort(answer.kernels, {}, [](const auto& kernel) { return kernel->name; });
  for (const auto& kernel : answer.kernels) {
    auto& listed = *module.kernels.kernels.emplace_back(std::make_unique<schema::KernelT>());
    listed.name = kernel->name;
    if (const auto& size = kernel->local_size; size.size() == 3) {
      module.local_sizes.push_back({size[0], size[1], size[2]});
    }
    listed.attributes = kernel->attributes;
    for (const auto& argument : kernel->arguments) {
      listed.qualifiers.emplace_back(argument->address, argument->access, argument->type_qualifier);
      if (!job.argument_info) continue;
      auto& copy = *listed.arguments.emplace_back(std::make_unique<schema::ArgumentT>());
      copy.name = argument->name;
      copy.type = argument->type;
    }
  }
  return module;
}

protocol::AnswerT answer_for(const LlvmProcess& llvm, protocol::RequestT request,
                             protocol::Output output) {
  request.output = output;
  return llvm.ask(std::move(request));
}

// Constants are to blame if the source compiles with plain numbers in their place. It may then
// still fail, on a name that ## has made of such a number, so a ## that now works counts too.
bool blames_constants(const protocol::AnswerT& failed, const protocol::AnswerT& with_literals) {
  using enum protocol::Fault;
  return with_literals.fault == None ||
         (failed.fault == BadPaste && with_literals.fault != BadPaste);
}

// The machine must outlive the result.
Machine without_own_macros(const Machine& machine) {
  Machine plain = machine;
  plain.own_macros = nullptr;
  plain.has_feature = [&machine](const std::string& feature) {
    return is_portable_feature(feature) && machine.has(feature);
  };
  return plain;
}

}  // namespace

Module Compiler::compile(const Job& job, const Machine& machine, protocol::Output output) const {
  Preprocessor preprocessor(llvm_, job);
  Module module = compile_with(preprocessor, job, machine, output);
  module.read = preprocessor.read_so_far();
  return module;
}

Module Compiler::compile_with(Preprocessor& preprocessor, const Job& job, const Machine& machine,
                              protocol::Output output) const {
  const Preprocessed source = preprocessor.run(machine);
  try {
    check_preprocessed(job, source);
    return compile_preprocessed(job, machine, source, output);
  } catch (const CompileError& error) {
    const std::string line = first_error_line(error.what());
    if (error.fault == protocol::Fault::ErrorDirective) throw LeftOut(line);
    if (error.fault == protocol::Fault::NoImages)
      throw LeftOut("the device lacks __opencl_c_images");
    if (const Strings missing = missing_features(job, machine, source); !missing.empty()) {
      throw LeftOut(fmt::format("the device lacks {} ({})", sdk::join(missing, " and "), line));
    }
    if (!error.may_be_vendor_specific()) throw;

    const Preprocessed plain = preprocessor.run(without_own_macros(machine));
    if (plain.fault != protocol::Fault::None || !plain.unknowable.empty() ||
        plain.text == source.text)
      throw;
    try {
      Module module = compile_preprocessed(job, machine, plain, output);
      module.notes = {fmt::format(
          "it gets the code for devices without its driver's own macros and extensions ({})",
          line)};
      return module;
    } catch (const CompileError&) {
      throw error;
    }
  }
}

Module Compiler::compile_preprocessed(const Job& job, const Machine& machine,
                                      const Preprocessed& source, protocol::Output output) const {
  const auto ask_with = [&](const std::string& constants) {
    return answer_for(llvm_, make_request(job, machine, source.flags, source.prologue, constants),
                      output);
  };
  protocol::AnswerT answer = ask_with(constants_text(job, machine.open_constant));
  if (answer.fault == protocol::Fault::None) return module_of(std::move(answer), job, source);
  if (!job.constants.empty() && blames_constants(answer, ask_with(literal_constants_text(job)))) {
    fail_misused_constant(job, shortened(answer.message));
  }
  throw CompileError(shortened(answer.message), answer.fault);
}

// The features that the machine would need to compile the text. None if no features would do.
Strings Compiler::missing_features(const Job& job, const Machine& machine,
                                   const Preprocessed& source) const {
  Machine richer = machine;
  const auto compiles = [&] {
    const std::string constants = constants_text(job, machine.open_constant);
    return answer_for(llvm_, make_request(job, richer, source.flags, source.prologue, constants),
                      protocol::Output::Bitcode)
               .fault == protocol::Fault::None;
  };
  // A fault that only the back end finds is no feature's.
  if (source.fault != protocol::Fault::None || compiles()) return {};
  richer.features.insert(portable_features().begin(), portable_features().end());
  if (!compiles()) return {};
  Strings missing;
  for (const std::string& feature : portable_features()) {
    if (machine.features.contains(feature)) continue;
    richer.features.erase(feature);
    if (compiles()) continue;
    richer.features.insert(feature);
    missing.push_back(feature);
  }
  return missing;
}

void check_preprocessed(const Job& job, const Preprocessed& source) {
  if (!source.unknowable.empty()) {
    fail(
        "the code depends on {0}, which differs between the machines that this target serves. "
        "Settle it in the manifest, as in implied = \"-U{1}\" or implied = \"-D{1}=1\"",
        sdk::join(source.unknowable, ", "), source.unknowable.front());
  }
  if (source.fault == protocol::Fault::ErrorDirective) {
    throw CompileError(shortened(source.message), source.fault);
  }
  if (!job.constants.empty()) refuse_quoted_constants(job, source.text);
}

}  // namespace clpack::packer
