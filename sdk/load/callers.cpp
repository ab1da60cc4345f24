#include "sdk/load/callers.hpp"

#include "sdk/library/whole_text.hpp"
#include "sdk/select/specialize.hpp"

namespace clpack::sdk {
namespace {

const schema::Entry& entry_for(const LoadTask& task, const Request& library) {
  const Index& index = task.pack.index();
  for (const Candidate& one : rank_candidates(index, library, task.devices.identity)) {
    if (one.origin == CLPACK_ORIGIN_TRANSLATED && !one.mismatch) return *one.entry;
  }
  fail(CLPACK_ERROR_NO_CANDIDATE, explain_no_candidate(index, library, task.devices.identity));
}

// A library's other flags only allow the driver more, so they must not reach its caller.
void add_needed_flags(std::vector<std::string>& flags, std::string_view library_options) {
  for (const std::string_view flag : split(library_options, " ")) {
    if (flag == "-cl-fp32-correctly-rounded-divide-sqrt") flags.emplace_back(flag);
    if (library::is_newer_language(flag) &&
        std::ranges::none_of(flags, library::is_newer_language)) {
      std::erase(flags, kDefaultLanguage);
      flags.emplace_back(flag);
    }
  }
}

}  // namespace

CallerRequest::CallerRequest(const Index& index, library::Caller read) : caller(std::move(read)) {
  for (const auto& [program, options] : caller.libraries) {
    libraries.push_back(resolve_request(index, view(program->name()), options));
  }
}

DriverInput caller_input(const LoadTask& task, const Attempt& attempt, ByteView first) {
  // Clover has only OpenCL C 1.1, which lacks `static`. Its compiler also crashes the host on many
  // ordinary helper functions, from source too.
  if (task.devices.identity.platform == "Clover") {
    fail(CLPACK_ERROR_NO_CANDIDATE, "Mesa's Clover cannot build a library; use rusticl");
  }
  const Index& index = task.pack.index();
  std::vector<std::string> flags = task.caller->caller.flags;
  std::vector<library::LibraryCode> libraries;
  for (const Request& request : task.caller->libraries) {
    const schema::Entry& entry = libraries.empty() ? *attempt.entry : entry_for(task, request);
    Secret module =
        libraries.empty() ? Secret(first) : task.pack.reader().read_payload(entry.blob());
    specialize(module, schema::Form::Spirv, entry, request);
    std::vector<std::string_view> needs;
    for (const auto* need : items(index.target(entry).needs())) needs.push_back(view(need));
    DriverInput own =
        text_input(module, view(index.settings(entry).replay()), needs, task.devices.identity);
    add_needed_flags(flags, own.options);
    libraries.push_back({std::move(own.bytes), view(index.kernels(entry).declarations())});
  }
  return {InputKind::kText, library::whole_text(task.caller->caller, libraries, flags),
          join(flags, " ")};
}

void bind_caller(const LoadTask& task, FieldHash& hash) {
  const Index& index = task.pack.index();
  hash.add(task.caller->caller.text).add(join(task.caller->caller.flags, " "));
  for (const Request& request : task.caller->libraries) {
    const schema::Entry& entry = entry_for(task, request);
    hash.add(index.payload_digest(entry.blob())).add(view(index.settings(entry).replay()));
    hash.add(view(index.kernels(entry).declarations()));
    for (const uint64_t bits : request.constants) hash.add(bits);
  }
  // The caller can test for the device's extensions.
  hash.add(join(task.devices.identity.features, " "));
}

}  // namespace clpack::sdk
