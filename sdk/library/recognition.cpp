#include "sdk/library/recognition.hpp"

#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"
#include "sdk/select/normal_text.hpp"

namespace clpack::sdk::library {
namespace {

uint32_t opening_hash(std::string_view line) {
  return from_little_endian<uint32_t>(sha256(bytes_of(without_indentation(line))));
}

bool is_source_of(const schema::Program& library, std::string_view text) {
  return fingerprint_of(text) == fingerprint_of(*library.texts()->Get(0));
}

// If `text` starts with the library's source, this removes that and gives how many lines it took.
std::optional<size_t> take_source(const schema::Program& library, std::string_view& text) {
  std::string_view rest = text;
  size_t height = 0;
  for (uint32_t left = library.library()->line_count(); left > 0 && !rest.empty(); ++height) {
    if (!without_indentation(take_line(rest)).empty()) --left;
  }
  if (!is_source_of(library, text.substr(0, text.size() - rest.size()))) return std::nullopt;
  text = rest;
  return height;
}

}  // namespace

std::vector<const schema::Program*> libraries_of(const Index& index) {
  std::vector<const schema::Program*> libraries;
  for (const schema::Program* program : index.programs()) {
    if (program->library() != nullptr) libraries.push_back(program);
  }
  return libraries;
}

std::string stand_in_of(const schema::Program& library) {
  return stand_in_for(fingerprint_of(*library.texts()->Get(0)));
}

void describe_source(std::string_view source, schema::LibraryT& library) {
  while (!source.empty()) {
    const std::string_view line = take_line(source);
    if (!without_indentation(line).empty() && library.line_count++ == 0)
      library.opening = opening_hash(line);
  }
}

std::string with_stand_ins(const Index& index, std::string_view text) {
  const std::vector<const schema::Program*> libraries = libraries_of(index);
  std::string result;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view rest = text;
    std::string replacement(take_line(rest));
    const uint32_t opening = opening_hash(replacement);
    for (const schema::Program* library : libraries) {
      if (library->library()->opening() != opening) continue;
      const std::optional<size_t> height = take_source(*library, text);
      if (!height) continue;
      number += *height - 1;
      replacement = concat(stand_in_of(*library), "#line ", number + 1);
      rest = text;
      break;
    }
    result += replacement + '\n';
    text = rest;
  }
  return result;
}

bool is_part_of_stand_in(std::string_view line) { return stand_in_on(line) || is_added_line(line); }

bool is_only_stand_ins(const Index& index, std::string_view text) {
  const std::string replaced = with_stand_ins(index, text);
  return std::ranges::all_of(split(replaced, "\n"), [](std::string_view line) {
    return without_indentation(line).empty() || line.starts_with("#line ") ||
           is_part_of_stand_in(line);
  });
}

StoodFor file_of_stand_in(const Index& index, std::string_view line) {
  for (const schema::Program* library : libraries_of(index)) {
    if (is_source_of(*library, without_indentation(line))) return {library};
    const std::string_view header = view(library->library()->header());
    if (!header.empty() && fingerprint_of(header) == fingerprint_of(without_indentation(line))) {
      return {library, true};
    }
  }
  return {};
}

}  // namespace clpack::sdk::library
