#include "sdk/dropin/library_calls.hpp"

#include "sdk/library/recognition.hpp"
#include "sdk/load/loader.hpp"

namespace clpack::sdk::drop_in {
namespace {

struct PackCaller {
  const Pack* pack;
  library::Caller caller;
};

std::optional<PackCaller> find_caller(std::span<const SourceUnit> units) {
  std::vector<library::CallerObject> objects;
  for (const SourceUnit& unit : units) {
    library::CallerObject& object =
        objects.emplace_back(library::CallerObject{unit.text, unit.options});
    for (const auto& [name, text] : unit.headers) object.headers.emplace(name, text);
  }
  std::optional<PackCaller> found;
  for (const Pack* pack : packs_with_libraries()) {
    library::Caller caller = library::read_caller(pack->index(), objects);
    if (caller.libraries.empty()) continue;
    if (!found || found->caller.has_other_stand_in) found = {pack, std::move(caller)};
  }
  return found;
}

}  // namespace

bool may_call_library(std::string_view text) {
  const bool may_include = contains(text, "include");
  if (may_include) retry_closed_packs();  // A library's key or license may have arrived.
  return std::ranges::any_of(packs_with_libraries(), [&](const Pack* pack) {
    return may_include || has_stand_in(library::with_stand_ins(pack->index(), text));
  });
}

bool calls_library(std::span<const SourceUnit> units) { return find_caller(units).has_value(); }

std::optional<PackedBuild> load_library_caller(std::span<const SourceUnit> units,
                                               cl_context context, DeviceList devices) {
  std::optional<PackCaller> found = find_caller(units);
  if (!found) return std::nullopt;
  const library::Caller::Library& first = found->caller.libraries.front();
  auto report = std::make_shared<Report>(found->pack->reader().shared_index(),
                                         view(first.program->name()), first.options);
  try {
    const Loader loader(*found->pack, context, devices, {});
    return PackedBuild{loader.load_caller(std::move(found->caller), *report), report};
  } catch (const Failure& failure) {
    if (failure.status() != CLPACK_ERROR_BUILD) throw;
    fail(CLPACK_ERROR_BUILD, "the text does not compile:\n", report->build_log());
  }
}

}  // namespace clpack::sdk::drop_in
