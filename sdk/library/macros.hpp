// The macros of one of a caller's objects, and the variant of a library that they choose.
#pragma once

#include <set>

#include "sdk/crypto/primitives.hpp"
#include "sdk/format/index.hpp"
#include "sdk/library/lines.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk::library {

class Macros {
 public:
  explicit Macros(const Options& options);

  struct Context {
    const Line* previous;  // the directive before the line
    bool is_conditional;
    bool is_in_public_header;
  };

  // Notes a #define or #undef. Conditions are not evaluated, so a macro has every value that any
  // line so far may give it.
  void read(const Line& line, const Context& context);

  // Notes a macro that only has to be undone after the object.
  void add_name(std::string_view name) { names_.emplace(name); }

  // The macro's text, if it has been given just one.
  std::optional<std::string> only_value(std::string_view name) const;

  // The options to load the library with. Throws CLPACK_ERROR_OPTIONS_MISMATCH if a macro that it
  // takes has several values. `checks` gets lines that fail if such a #define was not reached.
  std::string options_for(const schema::Program& library, std::string& checks) const;

  // The object's text goes between these, which set its -D and -U options and undo all its macros.
  std::string lines_before() const;
  std::string lines_after() const;

  // Equal for two objects that have had the same options and #define lines.
  std::string history() const { return to_hex(history_.finish()); }

 private:
  const Options& options_;
  std::map<std::string, std::set<std::string>, std::less<>> values_;  // each as a -D option
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> surely_defined_;
  std::set<std::string, std::less<>> set_by_caller_;  // and not just by a library's header
  FieldHash history_;
};

}  // namespace clpack::sdk::library
