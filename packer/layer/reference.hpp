// A packed program's counterpart, built from the application's own text to compare it with.
#pragma once

#include <map>
#include <set>

#include "packer/layer/layer.hpp"
#include "packer/layer/values.hpp"

namespace clpack::layer {

class ReferenceBuild {
 public:
  ReferenceBuild(cl_context context, cl_device_id device, std::vector<drop_in::SourceUnit> units);

  // Null if the text does not build. Its arguments' names and types can be asked for.
  KernelHandle kernel(const std::string& name) const;

  // Of a buffer argument. `type_name` is as the driver spells it, and may be a typedef or a struct.
  const ElementType& element_type(cl_command_queue queue, const std::string& type_name);

  // Whether an identifier that starts with `start` is in the text, its headers or its options.
  bool mentions(std::string_view start) const;

 private:
  sdk::ProgramHandle build(std::vector<drop_in::SourceUnit> units) const;
  ElementType probe_type(cl_command_queue queue, std::string_view name) const;
  ElementType run_probe(cl_command_queue queue, cl_program program) const;

  cl_context context_;
  cl_device_id device_;
  std::vector<drop_in::SourceUnit> units_;
  sdk::ProgramHandle program_;
  std::set<std::string, std::less<>> identifiers_;
  std::map<std::string, ElementType> types_;
};

}  // namespace clpack::layer
