#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "index_generated.h"
#include "packer/model/error.hpp"
#include "sdk/select/options.hpp"

namespace clpack::packer {

struct SourceFile {
  Path path;         // absolute
  std::string name;  // relative to the manifest, with forward slashes
  std::string text;  // without a BOM and with LF line ends; a .spv file's bytes as they are
};

struct LibrarySources {
  std::vector<Path> public_files;  // the header, if there is one, and then all that it can include
  bool includes_header = true;     // if not, the header goes before the source
};

// One program's input, read once and shared by its jobs.
struct Sources {
  Path root;                        // the manifest's folder, absolute
  std::vector<SourceFile> files;    // joined in order; or one .spv file
  std::vector<SourceFile> headers;  // every file that they can include, under any defines
  std::vector<Path> include_folders;
  bool is_spirv = false;
  std::optional<LibrarySources> library{};
  std::vector<Sources> objects{};  // if it is linked from several, which share out `files`
};

// One variant of one program, for one target.
struct Job {
  std::string program;
  std::shared_ptr<const Sources> sources;
  sdk::Defines defines;                // fixed, the variant's and the target's; not the constants
  std::vector<std::string> flags;      // sorted; no -D, -I or -w
  std::vector<std::string> undefined;  // by -U: macros that the compiler must not predefine
  std::vector<std::string> object_options;  // for each of Sources::objects, those that it alone has

  // A constant's position is its specialization id. With `constant_bits` each is built in with that
  // value. Without, the payload must take any value at load time.
  std::vector<schema::ConstantT> constants;
  std::optional<std::vector<uint64_t>> constant_bits;

  // The extension and feature macros to define, where the manifest pins them.
  std::optional<std::vector<std::string>> extensions;
  std::vector<std::array<uint32_t, 3>> local_sizes;  // that the application launches with
  bool argument_info = false;
};

}  // namespace clpack::packer
