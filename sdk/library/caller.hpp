// A text that calls libraries, made ready for a driver. Nothing here needs a driver or a payload.
//
// A driver builds the libraries' translations and the caller as one text. The translations come
// first, so no macro or name of the caller's can reach them. The -D options would, so they become
// #define lines. Included files are put in place, which finds the stand-ins among them, and makes
// the text all that a cached build depends on.
#pragma once

#include <span>

#include "sdk/format/index.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk::library {

// One text, with what clBuildProgram or clCompileProgram was given for it.
struct CallerObject {
  std::string_view text;
  std::string_view options;
  std::map<std::string, std::string_view, std::less<>> headers{};  // by name
};

struct Caller {
  struct Library {
    const schema::Program* program;
    std::string options;  // those of the caller's that the library has variants or constants for
  };
  struct Use {
    size_t offset;   // in `text`, where the library's declarations belong
    size_t library;  // a position in `libraries`
  };

  std::string text;
  std::vector<std::string> flags;
  std::vector<Library> libraries;
  std::vector<Use> uses;
  bool has_other_stand_in = false;  // for a file that is no library of this pack
};

// Several objects are what clLinkProgram was given. It reads the files that they include. Throws a
// Failure if the options are wrong, or the text is past the limit.
Caller read_caller(const Index& index, std::span<const CallerObject> objects);

// The same for one text, which gets all of the libraries if it names none. Throws
// CLPACK_ERROR_NO_SUCH_PROGRAM if the index has none.
Caller read_text(const Index& index, std::string_view text, std::string_view options);

}  // namespace clpack::sdk::library
