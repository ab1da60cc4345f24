// Which of a load's defines can matter to a program. docs/format.md has the rules.
#pragma once

#include "sdk/format/index.hpp"
#include "sdk/select/options.hpp"

namespace clpack::sdk {

// How much of a define the code depends on, from the least to the most.
enum class DefineUse : uint8_t {
  kNone,
  kFolder,  // that it is defined: its value is only the folder of a header
  kPath,    // the file name at the end of its value: the rest is only that header's folder
  kValue,
};

// Starts the name of a define that the drop-in adds to say which linked objects had the define
// whose name follows.
constexpr std::string_view kReachPrefix = "CLPACK_REACH_OF_";

// What the index holds in place of a name.
uint32_t name_hash(ByteView recipe, std::string_view name);

// Whether a driver's own headers may read the name, so that a define of it matters to any source.
bool is_compilers_name(std::string_view name);

// A define's value, without quotes or angle brackets, as a header's folder and its file name.
std::pair<std::string_view, std::string_view> split_header_path(std::string_view value);

// Answers for one program, and remembers the names that it has looked up.
class DefineUses {
 public:
  explicit DefineUses(const schema::Program& program) : program_(program) {}

  // `name` is a key of NamedOptions. For a flag, the answer is kValue.
  DefineUse of(const std::string& name);

  // The options without what cannot matter. Two sets give the same code if these are equal.
  NamedOptions essential(NamedOptions options);

 private:
  DefineUse look_up(std::string_view name) const;

  const schema::Program& program_;
  // GCC exports a container of a bare enum from a static library, whatever the visibility is.
  struct Known {
    DefineUse use;
  };
  std::map<std::string, Known> known_;
};

}  // namespace clpack::sdk
