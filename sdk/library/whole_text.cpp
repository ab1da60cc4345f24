#include "sdk/library/whole_text.hpp"

#include "sdk/base/text.hpp"
#include "sdk/library/build_log.hpp"
#include "sdk/spirv/library_names.hpp"

namespace clpack::sdk::library {

Secret whole_text(const Caller& caller, std::span<const LibraryCode> libraries,
                  std::span<const std::string> flags) {
  // A warning about our lines would fail a build that has -Werror.
  constexpr std::string_view kNoWarnings =
      "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n";
  constexpr std::string_view kWarnings = "#pragma clang diagnostic pop\n";

  // A caller with generic pointers must not pass just any of them where the library takes a private
  // one. PoCL has them by default, but there all address spaces are the same memory.
  const bool asks_for_generic = std::ranges::any_of(flags, is_newer_language);
  const std::string start = concat("#line 1 \"", kTranslationFile, "\"\n", kNoWarnings, "#define ",
                                   spirv::kPlainPointer, asks_for_generic ? " __private\n" : "\n");

  std::vector<std::string_view> parts = {start};
  for (const LibraryCode& library : libraries) parts.push_back(text_of(library.translation));
  parts.push_back(kWarnings);
  const std::string_view text = caller.text;
  size_t done = 0;
  for (const Caller::Use& use : caller.uses) {
    parts.insert(parts.end(), {text.substr(done, use.offset - done), kNoWarnings,
                               libraries[use.library].declarations, kWarnings});
    done = use.offset;
  }
  parts.push_back(text.substr(done));

  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  Secret whole(size);
  uint8_t* end = whole.data();
  for (const std::string_view part : parts) end = std::ranges::copy(bytes_of(part), end).out;
  return whole;
}

}  // namespace clpack::sdk::library
