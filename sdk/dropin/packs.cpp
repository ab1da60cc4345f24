#include "sdk/dropin/packs.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "sdk/base/failure.hpp"
#include "sdk/base/lasting.hpp"
#include "sdk/dropin/library_calls.hpp"
#include "sdk/dropin/source_changes.hpp"
#include "sdk/library/recognition.hpp"
#include "sdk/load/loader.hpp"
#include "sdk/select/request.hpp"

namespace clpack::sdk::drop_in {
namespace {

struct PackedProgram {
  const Pack* pack;
  const schema::Program* program;
  std::string_view name;
  ProgramTexts texts;
};

// The programs of the packs that were open at one time.
struct OpenPacks {
  std::vector<const PackedProgram*> programs;
  KnownTexts texts;
  std::vector<const Pack*> with_libraries;
};

class PackList {
 public:
  void add(std::function<const Pack*()> open, std::string name) {
    const std::lock_guard lock(mutex_);
    closed_.push_back({std::move(open), std::move(name)});
  }

  std::shared_ptr<const OpenPacks> open(bool retry) {
    const std::lock_guard lock(mutex_);
    for (auto closed = closed_.begin(); closed != closed_.end();) {
      const bool is_due = retry || !closed->failure;
      closed = is_due && try_to_open(*closed) ? closed_.erase(closed) : closed + 1;
    }
    return open_;
  }

  std::string failures() {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> sentences;
    for (const ClosedPack& closed : closed_) {
      if (!closed.failure) continue;
      sentences.push_back(concat("the pack ", closed.name, closed.name.empty() ? "" : " ",
                                 "does not open: ", *closed.failure));
    }
    return join(sentences, "; ");
  }

 private:
  struct ClosedPack {
    std::function<const Pack*()> open;
    std::string name;
    std::optional<std::string> failure{};
  };

  bool try_to_open(ClosedPack& closed) {
    const Pack* pack = nullptr;
    try {
      pack = closed.open();
    } catch (const Failure& failure) {
      closed.failure = failure.what();
      return false;
    }
    auto more = std::make_shared<OpenPacks>(*open_);
    for (const schema::Program* program : pack->index().programs()) {
      programs_.push_back({pack, program, view(program->name()), ProgramTexts(*program)});
      more->programs.push_back(&programs_.back());
      more->texts.push_back(&programs_.back().texts);
    }
    if (!library::libraries_of(pack->index()).empty()) more->with_libraries.push_back(pack);
    open_ = std::move(more);
    return true;
  }

  std::mutex mutex_;
  std::vector<ClosedPack> closed_;
  std::deque<PackedProgram> programs_;  // none is ever moved or removed
  std::shared_ptr<const OpenPacks> open_ = std::make_shared<OpenPacks>();
};

template <class Condition>
std::vector<const PackedProgram*> programs_where(Condition condition) {
  const auto packs = lasting<PackList>().open(false);
  std::vector<const PackedProgram*> found;
  for (const PackedProgram* program : packs->programs) {
    if (condition(*program)) found.push_back(program);
  }
  return found;
}

// Several programs may have one text, and differ in their options.
std::vector<const PackedProgram*> programs_with(const Fingerprint& text) {
  return programs_where([&](const PackedProgram& program) {
    return text.size != 0 && program.texts.whole() == text;
  });
}

std::vector<const PackedProgram*> programs_holding(const Fingerprint& text) {
  return programs_where([&](const PackedProgram& program) { return program.texts.holds(text); });
}

// Nothing unless the program takes the options.
std::optional<Request> resolved(const PackedProgram& program, std::string_view options) {
  try {
    return resolve_request(program.pack->index(), program.name, options);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

// The number of its variant's options, if the load spells each of them as packed. Otherwise -1.
std::ptrdiff_t options_given_as_packed(const PackedProgram& program, std::string_view options) {
  const std::optional<Request> request = resolved(program, options);
  if (!request) return -1;
  const NamedOptions packed = name_options(parse_options(view(request->variant->options())));
  return std::ranges::includes(name_options(parse_options(options)), packed) ? std::ssize(packed)
                                                                             : -1;
}

bool reads_line(const PackedProgram& program, std::string_view options) {
  if (items(program.program->line_layouts()).size() == 0) return false;
  const std::optional<Request> request = resolved(program, options);
  return request &&
         std::ranges::any_of(matching_entries(*request), [&](const schema::Entry* entry) {
           return program.pack->index().kernels(*entry).reads_line();
         });
}

[[noreturn]] void fail_unknown_text(std::span<const SourceUnit> units) {
  const std::string closed = closed_packs_text();
  if (!closed.empty()) {
    fail(CLPACK_ERROR_NO_SUCH_PROGRAM, "no open pack has a program with this text, and ", closed);
  }
  const auto has_one = [](const SourceUnit& unit) { return has_stand_in(unit.text); };
  fail(CLPACK_ERROR_NO_SUCH_PROGRAM, "the pack has no program with this text",
       std::ranges::any_of(units, has_one)
           ? ". Each stand-in must be of one of the manifest's source files, as it was packed, and "
             "be made by the clpack that made the pack"
           : "");
}

std::optional<std::string> header_difference(const PackedProgram& program, const SourceUnit& unit,
                                             std::string_view options) {
  const auto header = changed_header(*program.program, unit, options);
  return header ? std::optional("the program was packed with another " + *header) : std::nullopt;
}

// Why the units are other code than the program, although they have its text.
std::optional<std::string> difference(const PackedProgram& program,
                                      std::span<const SourceUnit> units, std::string_view options) {
  for (const SourceUnit& unit : units) {
    if (auto why = header_difference(program, unit, options)) return why;
  }
  if (!units.empty() && reads_line(program, options) &&
      !has_packed_lines(*program.program, units)) {
    return "the code reads __LINE__, and the text has other lines before it than when it was "
           "packed. List those in `source` too, as `clpack record` does";
  }
  return std::nullopt;
}

const PackedProgram& program_for(const BuildRequest& request, std::span<const SourceUnit> units) {
  std::vector<const PackedProgram*> programs = programs_with(request.text);
  if (programs.empty()) fail_unknown_text(units);
  // A define that no code reads may still tell two programs apart, which have other headers.
  if (programs.size() > 1) {
    std::ranges::stable_sort(programs, std::greater(), [&](const PackedProgram* program) {
      return options_given_as_packed(*program, request.options);
    });
  }
  std::optional<std::string> why;
  for (const PackedProgram* program : programs) {
    if (programs.size() > 1 && !resolved(*program, request.options)) continue;
    why = difference(*program, units, request.options);
    if (!why) return *program;
  }
  if (why) fail(CLPACK_ERROR_NO_SUCH_PROGRAM, *why);
  return *programs.back();  // its load will say why it does not take the options
}

PackedBuild load_program(const BuildRequest& request, std::span<const SourceUnit> units,
                         cl_context context, DeviceList devices) {
  const PackedProgram& chosen = program_for(request, units);
  auto report =
      std::make_shared<Report>(chosen.pack->reader().shared_index(), chosen.name, request.options);
  const Loader loader(*chosen.pack, context, devices, {});
  ProgramHandle program = loader.load(chosen.name, request.options, *report);
  return {std::move(program), std::move(report)};
}

}  // namespace

void add_pack(std::function<const Pack*()> open, std::string name) {
  lasting<PackList>().add(std::move(open), std::move(name));
}

void retry_closed_packs() { lasting<PackList>().open(true); }

std::string closed_packs_text() { return lasting<PackList>().failures(); }

std::vector<const Pack*> packs_with_libraries() {
  return lasting<PackList>().open(false)->with_libraries;
}

LeadingDefines recognise(std::string_view text) {
  return LeadingDefines(text, lasting<PackList>().open(false)->texts);
}

bool is_packed_text(const Fingerprint& text) { return !programs_holding(text).empty(); }

bool is_packed_request(const BuildRequest& request) {
  return std::ranges::any_of(programs_with(request.text), [&](const PackedProgram* program) {
    return resolved(*program, request.options).has_value();
  });
}

bool is_request_of_format_2(const BuildRequest& request) {
  return std::ranges::any_of(programs_with(request.text), [&](const PackedProgram* program) {
    return program->texts.has_checksums() && resolved(*program, request.options);
  });
}

bool is_packed_header(std::string_view text) {
  HeaderText header(text);
  return !programs_where([&](const PackedProgram& one) {
            return header.is_included_by(*one.program);
          }).empty();
}

void require_packed_unit(const BuildRequest& request, const SourceUnit& unit) {
  if (calls_library({&unit, 1})) return;  // It is compiled when it is linked.
  std::optional<std::string> why;
  for (const PackedProgram* program : programs_holding(request.text)) {
    why = header_difference(*program, unit, request.options);
    if (!why) return;
  }
  if (why) fail(CLPACK_ERROR_NO_SUCH_PROGRAM, *why);
  fail_unknown_text({&unit, 1});
}

PackedBuild load_request(const BuildRequest& request, std::span<const SourceUnit> units,
                         cl_context context, DeviceList devices) {
  try {
    return load_program(request, units, context, devices);
  } catch (const Failure& failure) {
    const bool is_unknown = failure.status() == CLPACK_ERROR_NO_SUCH_PROGRAM ||
                            failure.status() == CLPACK_ERROR_OPTIONS_MISMATCH;
    auto caller = is_unknown ? load_library_caller(units, context, devices) : std::nullopt;
    if (!caller) throw;
    return std::move(*caller);
  }
}

BuildRequest best_request(const LeadingDefines& defines, std::string_view options) {
  if (defines.count() == 0) return defines.request(0, options);
  std::optional<BuildRequest> nearest;
  for (size_t taken = 0; taken <= defines.count(); ++taken) {
    if (!defines.is_known(taken)) continue;
    BuildRequest request = defines.request(taken, options);
    if (is_packed_request(request)) return request;
    if (!nearest) nearest = std::move(request);
  }
  return nearest ? *nearest : defines.request(defines.count(), options);
}

}  // namespace clpack::sdk::drop_in
