// What the manifest says of one program, with [defaults] applied.
#pragma once

#include <algorithm>

#include "packer/manifest/option_sets.hpp"
#include "packer/model/job.hpp"

namespace clpack::packer {

// What both a program and a [target."..."] table can set.
struct CompileSettings {
  sdk::NamedOptions passed;   // `options` and `defines`: a load must pass these
  sdk::NamedOptions implied;  // always applied, unless a passed option has the same name
  std::optional<Strings> extensions;

  // `later` wins, by each option's name.
  void override_with(const CompileSettings& later);
};

struct VariantSettings {
  sdk::NamedOptions options;
  std::optional<Strings> targets;
  Strings include_folders;  // of its -I options
};

struct ConstantSettings {
  schema::ConstantT constant;      // `mandatory` if the manifest gives no default
  std::vector<uint64_t> prebuilt;  // the manifest's `prebuild`; the plan puts the default first
};

// One of `binaries`: a file that was compiled elsewhere.
struct BinarySettings {
  std::string place;  // "clpack.toml:12"
  std::string target;
  std::string file;
  sdk::NamedOptions options;  // its variant, and the constants' built-in values
};

// One of a program's [[object]] tables.
struct ObjectSettings {
  Strings sources;
  Strings include_folders;  // searched before the program's
};

// Of a program or a library. Paths are as the manifest spells them.
struct ProgramSettings {
  std::string name;
  std::string place;
  Strings sources;  // with `objects`, all of theirs in a row
  std::vector<ObjectSettings> objects;
  bool is_library = false;
  std::string header;  // a library's public one
  Strings include_folders;
  CompileSettings compile;
  std::map<std::string, Strings> axes;  // `variants`: each define and its values, all combined
  std::vector<VariantSettings> listed_variants;  // [[variant]]
  std::optional<std::string> variants_of;        // whose variants are then among the listed ones
  std::vector<ConstantSettings> constants;
  Strings ignored;  // sorted
  std::vector<BinarySettings> binaries;
  std::vector<std::array<uint32_t, 3>> local_sizes;
  bool argument_info = false;
  std::optional<Strings> targets;

  bool is_spirv() const { return sources.front().ends_with(".spv"); }

  // The settings of one of `objects`, as if it were a whole program.
  ProgramSettings object(size_t position) const;

  // The names of the options that `axes` and `listed_variants` set, sorted.
  Strings varying() const;

  // How many variants `axes` gives: none if there are only listed ones.
  uint64_t combination_count() const;

  // The options of one of those, by its number.
  sdk::NamedOptions combination(uint64_t number) const;
};

// Counts that are checked against a limit stop growing far above it, rather than wrap.
inline uint64_t capped_product(uint64_t left, uint64_t right) {
  constexpr uint64_t kCap = uint64_t{1} << 31;
  return std::min(std::min(left, kCap) * std::min(right, kCap), kCap);
}

}  // namespace clpack::packer
