#include "sdk/library/caller.hpp"

#include <charconv>

#include "sdk/base/failure.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/library/build_log.hpp"
#include "sdk/library/includes.hpp"
#include "sdk/library/macros.hpp"
#include "sdk/library/recognition.hpp"
#include "sdk/select/fingerprint.hpp"

namespace clpack::sdk::library {
namespace {

constexpr size_t kDeepestInclude = 200;  // as in clang

std::string string_literal_of(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') literal += '\\';
    literal += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return literal + '"';
}

// A text's code, without what can differ between a file and a pasted copy of it.
std::string bare_code(const std::vector<Line>& lines) {
  std::string code;
  for (const Line& line : lines) code += concat(line.directive, line.words);
  return code;
}

struct TextSize {
  size_t bytes = 0;
  size_t lines = 0;
};

TextSize size_of(std::string_view text) {
  TextSize size{text.size()};
  for (; !text.empty(); ++size.lines) take_line(text);
  return size;
}

void require_within_limit(TextSize size) {
  if (size.bytes <= limits::kCallerSize && size.lines <= limits::kCallerLines) return;
  fail(CLPACK_ERROR_LIMIT, "with its includes, the text has over 64 MiB or 2,000,000 lines");
}

// Where the lines that are being read came from.
struct Place {
  void follow_line_directive(std::string_view words) {
    std::from_chars(words.data(), words.data() + words.size(), next_line);
    if (contains(words, "\"")) file = words.substr(words.find('"'));
  }
  std::string directive() const { return concat("#line ", next_line, ' ', file, '\n'); }

  std::string file;  // as a string literal
  size_t next_line = 1;
};

// Writes one object at the end of a caller's text.
class ObjectReader {
 public:
  // `declared` has the files whose code the earlier objects hold.
  ObjectReader(const Index& index, const CallerObject& object, Caller& caller,
               std::set<std::string>& declared)
      : index_(index),
        object_(object),
        options_(parse_options(object.options)),
        search_(index, object, options_),
        macros_(options_),
        caller_(caller),
        declared_(declared) {}

  void read() {
    const size_t start = caller_.text.size();
    const size_t first_use = caller_.uses.size();
    count_as_read(size_of(object_.text));
    const IncludedFile file{"<source>", with_stand_ins(index_, object_.text)};
    const std::vector<Line> lines = read_lines(file.text);
    pasted_ = bare_code(lines);
    for (const schema::Program* program : libraries_of(index_)) {
      if (program->library()->header() == nullptr) continue;
      const std::string code = bare_code(read_lines(view(program->library()->header())));
      public_headers_.insert(code);
      if (contains(pasted_, code)) own_declared_.insert(identity_of(code));
    }
    copy_lines(file, lines, true);

    const std::string before = macros_.lines_before();
    caller_.text.insert(start, before);
    for (Caller::Use& use : std::span(caller_.uses).subspan(first_use)) use.offset += before.size();
    write(macros_.lines_after());
    declared_.merge(own_declared_);
  }

 private:
  static std::string identity_of(std::string_view code) {
    return to_hex(sha256(bytes_of(code))).substr(0, 32);
  }

  void write(std::string_view text) {
    caller_.text += text;
    require_within_limit({caller_.text.size(), 0});
  }

  // Each file's lines stay in memory while its includes are read, so the limit is checked first.
  void count_as_read(TextSize size) {
    read_ = {read_.bytes + size.bytes, read_.lines + size.lines};
    require_within_limit(read_);
  }

  // Without `with_code`, only the directives are copied.
  void copy_lines(const IncludedFile& file, const std::vector<Line>& lines, bool with_code) {
    Place place{string_literal_of(to_utf8(file.name))};
    write(place.directive());
    const Line* previous = nullptr;
    for (const Line& line : lines) {
      place.next_line += line.height;
      if (line.directive == "line") place.follow_line_directive(line.words);
      if (line.directive == "include") {
        include(line, file, place);
      } else if (is_one_of(line.directive, {"include_next", "import"})) {
        write_error(place,
                    concat('#', line.directive, " cannot be in a text that calls a library"));
      } else if (is_part_of_stand_in(line.text)) {
        replace_stand_in(line);
      } else if (line.directive != "pragma" || line.words != "once") {
        if (line.directive.empty()) {
          if (with_code) write(concat(line.text, '\n'));
          open_braces_ = std::max<std::ptrdiff_t>(0, open_braces_ + line.braces);
          continue;
        }
        write(with_includes_answered(line, file) + '\n');
        follow_directive(line, std::exchange(previous, &line));
      }
      // A #line in a branch that is not taken has no effect, so each directive is followed by one.
      write(place.directive());
    }
    write("\n");
  }

  void follow_directive(const Line& line, const Line* previous) {
    if (line.directive == "define" || line.directive == "undef") {
      return macros_.read(line, {previous, included_.size() > 1, in_public_header_ > 0});
    }
    if (line.directive.starts_with("if")) included_.emplace_back();
    if (included_.size() == 1) return;
    if (line.directive.starts_with("el")) included_.back().clear();
    if (line.directive != "endif") return;
    last_closed_ = std::move(included_.back());
    included_.pop_back();
  }

  // `spelling` is "name", <name> or a macro for one of those. Nothing if it is anything else.
  std::optional<std::string> file_name_in(std::string_view spelling) const {
    const std::string name = macros_.only_value(spelling).value_or(std::string(spelling));
    if (name.size() <= 2 || (name[0] != '"' && name[0] != '<')) return std::nullopt;
    return name.substr(1, name.find_first_of("\">", 1) - 1);
  }

  // The driver gets no -I option, so it cannot answer __has_include. One that cannot be answered
  // here either gets a name that fails the build.
  std::string with_includes_answered(const Line& line, const IncludedFile& from) const {
    constexpr std::string_view kQuestion = "__has_include";
    if (!contains(line.words, kQuestion)) return std::string(line.text);
    std::string answered = concat('#', line.directive, ' ');
    std::string_view rest = line.words;
    for (size_t start = 0; (start = rest.find(kQuestion)) != std::string_view::npos;) {
      answered += rest.substr(0, start);
      rest = trim(rest.substr(start + kQuestion.size()), " \t");
      const size_t end = rest.starts_with('(') ? rest.find(')') : std::string_view::npos;
      if (end == std::string_view::npos) {
        answered += concat(kQuestion, ' ');  // as in defined(__has_include)
        continue;
      }
      const auto name = file_name_in(trim(rest.substr(1, end - 1), " \t"));
      answered += !name                       ? "has_include_needs_a_plain_name()"
                  : search_.find(*name, from) ? "(1)"
                                              : "(0)";
      rest.remove_prefix(end + 1);
    }
    return concat(answered, rest);
  }

  // The line may be in a branch that is not taken, so the driver decides whether it is an error.
  void write_error(Place place, std::string_view message) {
    --place.next_line;
    write(concat(place.directive(), "#error ", message, '\n'));
  }

  void include(const Line& line, const IncludedFile& from, const Place& place) {
    const std::optional<std::string> name = file_name_in(line.words);
    const auto file = name ? search_.find(*name, from) : std::nullopt;
    if (file && depth_ < kDeepestInclude) return include_file(*file);
    write_error(
        place,
        concat(name ? string_literal_of(*name) : line.words,
               !name  ? " must be a macro with one plain value, in a text that calls a library"
               : file ? " is included too deeply"
                      : " file not found"));
  }

  void include_file(IncludedFile file) {
    const TextSize size = size_of(file.text);
    require_within_limit(size);
    file.text = with_stand_ins(index_, file.text);
    const std::vector<Line> lines = read_lines(file.text);
    const std::string code = bare_code(lines);
    const std::string identity = identity_of(code);
    const bool is_public = public_headers_.contains(code);
    const bool is_guarded = has_include_guard(lines);
    const bool is_once = is_public || std::ranges::any_of(lines, [](const Line& line) {
                           return line.directive == "pragma" && line.words == "once";
                         });
    if (is_public && contains(pasted_, code)) return;
    if (is_guarded || is_once) {
      // Copying such a file at each #include could take time that is exponential in their number.
      const auto has_it = [&](const auto& files) { return files.contains(identity); };
      if (std::ranges::any_of(included_, has_it)) return;
      included_.back().insert(identity);
    }
    count_as_read(size);
    const std::string guard = "__clpack_once_" + identity;
    if (is_once) {
      macros_.add_name(guard);
      write(concat("#ifndef ", guard, "\n#define ", guard, '\n'));
    }
    // Linked objects share one text, which can declare a header's types only once. A file that is
    // included inside braces is a part of that function or table, and so is always copied.
    const std::string declared = is_public ? identity : identity + macros_.history();
    const bool is_at_file_scope = open_braces_ == 0;
    if (is_at_file_scope) own_declared_.insert(declared);
    ++depth_;
    in_public_header_ += is_public ? 1 : 0;
    copy_lines(file, lines, !is_at_file_scope || !declared_.contains(declared));
    in_public_header_ -= is_public ? 1 : 0;
    --depth_;
    if (is_guarded) included_.back().merge(last_closed_);
    if (is_once) write("#endif\n");
  }

  void replace_stand_in(const Line& line) {
    if (!stand_in_on(line.text)) return;
    const StoodFor file = file_of_stand_in(index_, line.text);
    if (file.library == nullptr) {
      caller_.has_other_stand_in = true;
      return write(concat("#line 1 ", string_literal_of("a stand-in"),
                          "\n#error The pack has no library with this text.\n"));
    }
    const schema::Library& library = *file.library->library();
    if (library.header() != nullptr) {
      include_file({path_from_utf8(view(library.header_file())), library.header()->str()});
    }
    if (!file.is_header) use_library(*file.library);
  }

  void use_library(const schema::Program& program) {
    std::string checks;
    const std::string options = macros_.options_for(program, checks);
    std::vector<Caller::Library>& libraries = caller_.libraries;
    const auto position = static_cast<size_t>(
        std::ranges::find(libraries, &program, &Caller::Library::program) - libraries.begin());
    if (position == libraries.size()) libraries.push_back({&program, options});
    if (libraries[position].options != options) {
      fail(CLPACK_ERROR_OPTIONS_MISMATCH, "the text uses two variants of library '",
           view(program.name()), "'");
    }
    write(concat("#line 1 ", string_literal_of(kDeclarationsFile), "\n#ifndef __clpack_library_",
                 position, "\n#define __clpack_library_", position, '\n', checks));
    caller_.uses.push_back({caller_.text.size(), position});
    write("#endif\n");
  }

  const Index& index_;
  const CallerObject& object_;
  Options options_;
  IncludeSearch search_;
  Macros macros_;
  Caller& caller_;
  std::set<std::string>& declared_;
  std::set<std::string> own_declared_;

  std::string pasted_;                    // the bare code of the object's own text
  std::set<std::string> public_headers_;  // the bare code of each
  size_t depth_ = 0;
  size_t in_public_header_ = 0;
  std::ptrdiff_t open_braces_ = 0;
  TextSize read_;

  // The guarded files that were included in each #if that is open, and in the last one to close.
  std::vector<std::set<std::string>> included_{1};
  std::set<std::string> last_closed_;
};

// Other flags can make a driver write the text to a file, or pass it to a program.
std::vector<std::string> safe_flags(std::string_view options) {
  std::vector<std::string> flags = parse_options(options).flags;
  if (std::ranges::count(split_words(options), "-w") != 0) flags.emplace_back("-w");
  // A translation needs OpenCL C 1.2, which takes the older versions' code.
  std::erase_if(flags, [](const std::string& flag) {
    return is_one_of(flag, {"-g", "-cl-std=CL1.0", "-cl-std=CL1.1"});
  });
  for (const std::string& flag : flags) {
    const bool is_plain = std::ranges::all_of(flag, [](char letter) {
      return is_identifier_letter(letter) || contains("-=.", {&letter, 1});
    });
    if (is_plain && (flag.starts_with("-cl-") || flag.starts_with("-W") || flag == "-w")) continue;
    fail(CLPACK_ERROR_OPTIONS_MISMATCH, "a text that calls a library cannot be built with ", flag,
         ": it takes -D, -U, -I, -w, -W... and -cl-...");
  }
  std::ranges::sort(flags);
  return flags;
}

}  // namespace

Caller read_caller(const Index& index, std::span<const CallerObject> objects) {
  // An object that is only a library goes last, after any copy of its header that another one has.
  std::vector<CallerObject> ordered(objects.begin(), objects.end());
  const auto libraries = std::ranges::stable_partition(
      ordered, [&](const CallerObject& object) { return !is_only_stand_ins(index, object.text); });
  Caller caller;
  std::set<std::string> declared;
  for (const CallerObject& object : ordered) ObjectReader(index, object, caller, declared).read();
  if (caller.libraries.empty()) return caller;

  caller.flags = safe_flags(ordered[0].options);
  for (auto object = ordered.begin(); object != libraries.begin(); ++object) {
    if (safe_flags(object->options) == caller.flags) continue;
    fail(CLPACK_ERROR_OPTIONS_MISMATCH,
         "objects that are linked with a library must be compiled with the same flags");
  }
  return caller;
}

Caller read_text(const Index& index, std::string_view text, std::string_view options) {
  CallerObject object{text, options};
  Caller caller = read_caller(index, {&object, 1});
  if (!caller.libraries.empty()) return caller;
  std::string with_all;
  for (const schema::Program* library : libraries_of(index)) with_all += stand_in_of(*library);
  if (with_all.empty()) fail(CLPACK_ERROR_NO_SUCH_PROGRAM, "the pack has no library");
  object.text = with_all += concat("#line 1\n", text);
  return read_caller(index, {&object, 1});
}

}  // namespace clpack::sdk::library
