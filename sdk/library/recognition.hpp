// Finds a pack's libraries in a text: their stand-ins, and their source where a text still has it.
#pragma once

#include "sdk/format/index.hpp"

namespace clpack::sdk::library {

std::vector<const schema::Program*> libraries_of(const Index& index);

// The stand-in of a library's source file.
std::string stand_in_of(const schema::Program& library);

// Sets the fields by which with_stand_ins finds this source.
void describe_source(std::string_view source, schema::LibraryT& library);

// The text with a stand-in in place of each library's source. Later lines keep their numbers.
std::string with_stand_ins(const Index& index, std::string_view text);

bool is_part_of_stand_in(std::string_view line);
bool is_only_stand_ins(const Index& index, std::string_view text);

struct StoodFor {
  const schema::Program* library = nullptr;  // null if the file is no part of one
  bool is_header = false;
};
StoodFor file_of_stand_in(const Index& index, std::string_view line);

}  // namespace clpack::sdk::library
