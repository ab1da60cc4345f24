#include "packer/audit/source_words.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "packer/audit/strings.hpp"
#include "packer/audit/words.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer::audit {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view trimmed_of(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Enough of C's grammar to tell where a name is declared. A wrong guess costs little: a rare name
// is searched for whatever its roles, and a suspect is checked by compiling again.
class SourceLexer {
 public:
  SourceLexer(std::string_view text, SourceWords& words) : text_(text), words_(words) {}

  void run() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with("//")) {
        comment("\n", 0);
      } else if (rest.starts_with("/*")) {
        comment("*/", 2);
      } else if (rest[0] == '"' || rest[0] == '\'') {
        literal(rest[0]);
      } else if (is_name_character(rest[0])) {
        const auto length = std::ranges::find_if_not(rest, is_name_character) - rest.begin();
        name(take(static_cast<size_t>(length)));
      } else if (rest.starts_with("\\\n") || rest.starts_with("##")) {
        take(2);
      } else {
        punctuation(take(1));
      }
    }
  }

 private:
  struct Scope {
    int braces = 0;
    int parentheses = 0;
    bool has_storage = false;  // this statement declares a variable that is not private
    bool initializing = false;
    std::string_view previous;
  };

  std::string_view take(size_t size) {
    const std::string_view taken = text_.substr(at_, size);
    at_ += taken.size();
    return taken;
  }

  Scope& scope() { return in_directive_ ? directive_scope_ : scope_; }

  void comment(std::string_view end, size_t end_size) {
    const size_t stop = std::min(text_.find(end, at_ + 2), text_.size());
    for (const auto line : sdk::split(take(stop + end_size - at_), "\n")) {
      words_.comments.push_back(trimmed_of(line, " \t/*!<=-#\\"));
    }
  }

  void literal(char quote) {
    size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != quote && text_[end] != '\n') {
      end += text_[end] == '\\' ? 2 : 1;
    }
    const bool closed = end < text_.size() && text_[end] == quote;
    const std::string_view text = take(closed ? end + 1 - at_ : 1);
    if (closed && directive_ != "include") words_.literals.insert(text);
  }

  void name(std::string_view word) {
    if (in_directive_ && directive_.empty()) {
      directive(word);
      return;
    }
    Scope& here = scope();
    const std::string_view previous = std::exchange(here.previous, word);
    if (is_digit(word[0]) || is_one_of(directive_, {"include", "pragma", "error", "warning"}))
      return;
    if (is_one_of(word, {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FILE__"})) {
      words_.quotes_itself = true;
    } else if (is_one_of(word, {"local", "__local", "constant", "__constant", "static", "struct",
                                "union", "typedef"})) {
      here.has_storage = here.has_storage || here.parentheses == 0;
    }
    Roles& roles = words_.names[word];
    if (here.initializing || !follows_type(previous)) return;
    if (here.parentheses == 0) {
      roles.symbol = roles.symbol || here.braces == 0 || here.has_storage;
    } else if (here.braces == 0) {
      roles.argument = true;
    }
  }

  static bool follows_type(std::string_view previous) {
    if (previous.empty() || is_one_of(previous, {"return", "else"})) return false;
    return is_name_character(previous[0]) || is_one_of(previous, {"*", "}", ",", ")"});
  }

  // The branches of a conditional may each open the same brace, so each starts from the same depth.
  void directive(std::string_view word) {
    directive_ = word;
    if (word.starts_with("if")) {
      before_conditionals_.push_back(scope_);
    } else if (!before_conditionals_.empty() && word.starts_with("el")) {
      scope_ = before_conditionals_.back();
    } else if (!before_conditionals_.empty() && word == "endif") {
      before_conditionals_.pop_back();
    }
  }

  void punctuation(std::string_view mark) {
    Scope& here = scope();
    switch (mark[0]) {
      case ' ':
      case '\t':
        return;
      case '\n':
        in_directive_ = false;
        directive_ = {};
        return;
      case '#':
        words_.quotes_itself = words_.quotes_itself || directive_ == "define";
        if (!in_directive_) directive_scope_ = {};
        in_directive_ = true;
        return;
      case '(':
      case '[':
        ++here.parentheses;
        break;
      case ')':
      case ']':
        here.parentheses = std::max(here.parentheses - 1, 0);
        break;
      case '{':
        ++here.braces;
        here.has_storage = false;
        break;
      case '}':
        here.braces = std::max(here.braces - 1, 0);
        break;
      case '=':
        here.initializing = true;
        break;
      case ',':
        if (here.parentheses == 0) here.initializing = false;
        break;
      case ';':
        here.has_storage = here.initializing = false;
        break;
      default:
        break;
    }
    here.previous = mark;
  }

  std::string_view text_;
  SourceWords& words_;
  size_t at_ = 0;
  Scope scope_;
  std::vector<Scope> before_conditionals_;
  bool in_directive_ = false;
  std::string_view directive_;
  Scope directive_scope_;
};

}  // namespace

void SourceWords::add_source(std::string_view text) {
  SourceLexer(text, *this).run();
  for (const auto whole_line : sdk::split(text, "\n")) {
    const std::string_view line = trimmed_of(whole_line, " \t");
    if (line.ends_with(';') || line.ends_with('{') || line.ends_with('}')) lines.push_back(line);
  }
}

void SourceWords::add_spirv(std::string_view module) {
  if (!starts_with_spirv(sdk::bytes_of(module))) return;
  find_spirv_strings(sdk::bytes_of(module), [&](const Found& found) {
    // Only these places tell the author's names from the SPIR-V generator's words.
    if (found.place != Place::symbol && found.place != Place::argument) return;
    if (sdk::contains(found.text, "spirv") || found.text.starts_with("llvm")) return;
    const auto add = [&](std::string_view name) {
      (found.place == Place::symbol ? names[name].symbol : names[name].argument) = true;
    };
    if (const auto inner = mangled_names(found.text); !inner.empty()) {
      add(inner.front());
    } else {
      for_each_name(found.text, add);
    }
  });
}

}  // namespace clpack::packer::audit
