// The names on which a library's payload, its declarations and the SDK agree. They are part of the
// pack's format.
#pragma once

#include <string_view>

namespace clpack::sdk::spirv {

// The name of each entry point starts so. A module that exports one is a library.
constexpr std::string_view kEntryPointStart = "__clpack_entry_";

// A macro that stands in the declarations where a library without generic pointers named no address
// space. The SDK defines it as `__private`, or as nothing.
constexpr std::string_view kPlainPointer = "__clpack_plain";

// Every other name at file scope in a library's translation starts so.
constexpr std::string_view kPrivateNameStart = "__cp_";

}  // namespace clpack::sdk::spirv
