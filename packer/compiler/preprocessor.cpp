#include "packer/compiler/preprocessor.hpp"

#include <algorithm>
#include <utility>

#include "packer/compiler/driver_macros.hpp"
#include "packer/compiler/features.hpp"
#include "packer/model/flags.hpp"
#include "packer/model/objects.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/select/normal_text.hpp"
#include "sdk/spirv/library_names.hpp"

namespace clpack::packer {
namespace {

// Runs of the preprocessor that may go to learning whether unknowable macros matter.
constexpr size_t kMostTrials = 4096;

// Without blank lines and extension pragmas, which change no code.
std::string essential_text(std::string_view preprocessed) {
  std::string text;
  for (const std::string_view line : sdk::split(preprocessed, "\n")) {
    const size_t start = line.find_first_not_of(' ');
    if (start == std::string_view::npos) continue;
    if (line.substr(start).starts_with("#pragma OPENCL EXTENSION")) continue;
    text.append(line).push_back('\n');
  }
  return text;
}

// Whether the macro depends on -cl-std, on a driver whose default language is not 1.2.
bool tells_language(std::string_view macro, const Machine& machine) {
  return macro.starts_with("__opencl_c_") ||
         sdk::is_one_of(macro, {kLanguageMacro, "__NV_CL_C_VERSION", "cl_khr_depth_images",
                                "cl_khr_mipmap_image"}) ||
         (macro == "__OPENCL_VERSION__" && machine.own_macros);
}

protocol::RequestT request_for_one_source(const Job& job, const Machine& machine,
                                          const Strings& flags, std::string_view prologue,
                                          std::string_view constants) {
  const Flags sorted = route_flags(flags, machine.vendor_prefix);
  protocol::RequestT request;
  // Paths are relative to the manifest, so that neither messages nor __FILE__ show where it is.
  request.folder = job.sources->root;
  request.source = joined_source(job, prologue, constants);
  request.libraries = machine.libraries;
  request.kept_symbols = machine.kept_symbols;
  request.arguments = {"--target=" + machine.triple};
  for (const Strings& more : {sorted.front_end, machine.arguments,
                              feature_arguments(machine.features, sorted.language)}) {
    request.arguments.insert(request.arguments.end(), more.begin(), more.end());
  }
  const auto is_fatal = [](const std::string& flag) { return flag.starts_with("-Werror"); };
  if (std::ranges::none_of(sorted.front_end, is_fatal)) request.arguments.emplace_back("-w");
  for (const std::string& folder : include_path(*job.sources)) {
    request.arguments.push_back("-I" + folder);
  }
  if (const auto& library = job.sources->library) {
    request.library = std::make_unique<protocol::LibraryT>();
    request.library->prefix =
        sdk::concat(sdk::spirv::kEntryPointStart,
                    sdk::to_hex(sdk::sha256(sdk::bytes_of(job.program))).substr(0, 8), '_');
    request.library->public_files.assign(library->public_files.begin(),
                                         library->public_files.end());
  }
  return request;
}

}  // namespace

// One text, with a definition chosen for each of the driver's macros that it reads.
struct Preprocessor::Pass {
  Choices choices;
  std::string prologue;
  const protocol::AnswerT* answer = nullptr;
  std::vector<MacroTable::value_type> guessed;  // the macros for which this pass had to choose
};

Preprocessed Preprocessor::run(const Machine& machine) {
  bool reads_language = false;
  Preprocessed result = run_in_language(job_, machine, reads_language);
  if (!reads_language || has_language_flag(job_.flags)) return result;

  const auto usual = driver_macros({kLanguageMacro}, job_, machine)[kLanguageMacro];
  const int language = usual.empty() ? 0 : std::atoi(usual[0].value_or("").c_str());
  if (language < 100 || language == language_of(job_.flags)) return result;
  Job as_driver = job_;
  as_driver.flags.push_back(language_flag(language));
  Preprocessed other = run_in_language(as_driver, machine, reads_language);
  return other.text != result.text ? other : result;
}

Preprocessed Preprocessor::run_in_language(const Job& job, const Machine& machine,
                                           bool& reads_language) {
  const Pass pass = run_until_stable(job, machine, {});
  reads_language = std::ranges::any_of(pass.answer->macros, [&](const std::string& macro) {
    return tells_language(macro, machine);
  });
  Preprocessed result{job.flags,
                      pass.prologue,
                      std::string(sdk::text_of(pass.answer->output)),
                      pass.answer->fault,
                      pass.answer->message,
                      {},
                      {}};
  result.reads_line = std::ranges::any_of(pass.answer->macros, sdk::mentions_line_number);
  trials_ = 0;
  try_other_definitions(job, machine, pass, result);
  return result;
}

// Defining one macro can open a branch that tests more.
Preprocessor::Pass Preprocessor::run_until_stable(const Job& job, const Machine& machine,
                                                  Choices choices) {
  const std::string constants = constants_text(job, machine.open_constant);
  Pass pass{std::move(choices), {}, nullptr, {}};
  for (size_t count = SIZE_MAX; count != pass.choices.size();) {
    count = pass.choices.size();
    pass.prologue.clear();
    for (const auto& [name, definition] : pass.choices) {
      pass.prologue += fmt::format("#undef {}\n", name);
      if (definition) pass.prologue += fmt::format("#define {} {}\n", name, *definition);
    }
    const std::string key = sdk::concat(sdk::join(job.flags, " "), '\n', pass.prologue);
    if (!answers_.contains(key)) {
      protocol::AnswerT answer =
          llvm_.ask(make_request(job, machine, job.flags, pass.prologue, constants));
      const std::string text = essential_text(sdk::text_of(answer.output));
      answer.output.assign(text.begin(), text.end());
      for (std::string& name : std::exchange(answer.names, {})) read_.names.insert(std::move(name));
      for (const auto& one : answer.locators) read_.locators.emplace(one->macro, one->header);
      answers_[key] = std::move(answer);
    }
    pass.answer = &answers_[key];

    Strings names = pass.answer->macros;
    std::erase_if(names, [&](const std::string& name) {
      return pass.choices.contains(name) || name == kLanguageMacro;
    });
    for (const auto& macro : driver_macros(names, job, machine)) {
      if (!macro.second.empty()) pass.choices[macro.first] = macro.second.front();
      if (macro.second.size() > 1) pass.guessed.push_back(macro);
    }
  }
  return pass;
}

// A definition under which the source does not preprocess is ignored: no such device could build
// it.
void Preprocessor::try_other_definitions(const Job& job, const Machine& machine, const Pass& pass,
                                         Preprocessed& result) {
  Choices choices = pass.choices;
  for (const auto& [name, definitions] : pass.guessed) choices.erase(name);
  for (const auto& [name, definitions] : pass.guessed) {
    for (size_t i = 1; i < definitions.size(); ++i) {
      choices[name] = definitions[i];
      const Pass other = run_until_stable(job, machine, choices);
      const std::string_view text = sdk::text_of(other.answer->output);
      const bool differs = other.answer->fault == protocol::Fault::None && text != result.text;
      if (differs || ++trials_ > kMostTrials) {
        result.other_texts += text;
        if (std::ranges::count(result.unknowable, name) == 0) result.unknowable.push_back(name);
      } else {
        try_other_definitions(job, machine, other, result);
      }
    }
    choices[name] = definitions.front();
  }
}

protocol::RequestT make_request(const Job& job, const Machine& machine, const Strings& flags,
                                std::string_view prologue, std::string_view constants) {
  const size_t count = job.sources->objects.size();
  if (count == 0) return request_for_one_source(job, machine, flags, prologue, constants);
  const auto object_request = [&](size_t position) {
    const Job object = object_job(job, flags, position);
    return request_for_one_source(object, machine, object.flags, prologue, constants);
  };
  protocol::RequestT request = object_request(0);
  for (size_t i = 1; i < count; ++i) {
    request.objects.push_back(std::make_unique<protocol::RequestT>(object_request(i)));
  }
  return request;
}

}  // namespace clpack::packer
