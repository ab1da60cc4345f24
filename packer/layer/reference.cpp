#include "packer/layer/reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "packer/layer/headers.hpp"
#include "packer/layer/memory_copy.hpp"
#include "packer/support/tokens.hpp"

namespace clpack::layer {
namespace {

constexpr const char* kArgumentInfo = "-cl-kernel-arg-info";

// Only the compiler knows what a typedef or a struct holds, so this kernel gives the bytes of a
// value of the type. With no inner braces, each initializer goes to the next scalar or vector,
// however deep that is, and C ignores those that are left over. The end shows that they sufficed.
constexpr std::string_view kProbe = R"(

constant struct {{ {0} clpack_value; char clpack_end; }} clpack_marked = {{ {1} }};
kernel void clpack_probe(global uchar* clpack_bytes, global uint* clpack_facts) {{
  clpack_facts[0] = clpack_marked.clpack_end != 0 && sizeof({0}) <= {2} ? sizeof({0}) : 0;
  clpack_facts[1] = __builtin_classify_type(clpack_marked.clpack_value);
  for (uint clpack_i = 0; clpack_i < clpack_facts[0]; ++clpack_i)
    clpack_bytes[clpack_i] = ((constant uchar*)&clpack_marked)[clpack_i];
}}
)";
constexpr size_t kLargestProbedType = 16 << 10;

struct ProbeFacts {
  cl_uint size;
  cl_uint type_class;

  bool is_struct_or_union() const { return type_class >= 12 && type_class <= 14; }  // or an array
};

}  // namespace

ReferenceBuild::ReferenceBuild(cl_context context, cl_device_id device,
                               std::vector<drop_in::SourceUnit> units)
    : context_(context), device_(device), units_(std::move(units)), program_(build(units_)) {
  const auto note_identifiers = [&](std::string_view text) {
    for (const packer::Token& token : packer::tokenize(text)) {
      if (token.is_identifier) identifiers_.emplace(token.text);
    }
  };
  for (const drop_in::SourceUnit& unit : units_) {
    note_identifiers(unit.text);
    note_identifiers(unit.options);
    for (const Header& header : collect_headers(unit)) note_identifiers(header.text);
  }
}

bool ReferenceBuild::mentions(std::string_view start) const {
  const auto next = identifiers_.lower_bound(start);
  return next != identifiers_.end() && next->starts_with(start);
}

sdk::ProgramHandle ReferenceBuild::build(std::vector<drop_in::SourceUnit> units) const {
  for (drop_in::SourceUnit& unit : units) unit.options += sdk::concat(" -w ", kArgumentInfo);
  sdk::ProgramHandle program;
  const cl_int result = drop_in::guarded_call([&] {
    if (units.empty()) return CL_INVALID_PROGRAM;
    if (units.size() == 1 && units[0].headers.empty()) {
      program = drop_in::create_from_source(context_, units[0].text);
      return below.clBuildProgram(program.get(), 1, &device_, units[0].options.c_str(), nullptr,
                                  nullptr);
    }
    const auto objects = drop_in::compile_units(context_, {&device_, 1}, units);
    std::vector<cl_program> inputs(objects.size());
    std::ranges::transform(objects, inputs.begin(), [](const auto& one) { return one.get(); });
    cl_int error = CL_INVALID_LINKER_OPTIONS;
    // PoCL needs the option again here, although it is not one of a link's.
    for (const char* options : {kArgumentInfo, ""}) {
      if (error == CL_SUCCESS) break;
      program.reset(below.clLinkProgram(context_, 1, &device_, options,
                                        static_cast<cl_uint>(inputs.size()), inputs.data(), nullptr,
                                        nullptr, &error));
    }
    return error;
  });
  return result == CL_SUCCESS ? std::move(program) : nullptr;
}

KernelHandle ReferenceBuild::kernel(const std::string& name) const {
  return KernelHandle(program_ ? below.clCreateKernel(program_.get(), name.c_str(), nullptr)
                               : nullptr);
}

ElementType ReferenceBuild::run_probe(cl_command_queue queue, cl_program program) const {
  const KernelHandle probe(below.clCreateKernel(program, "clpack_probe", nullptr));
  const MemoryHandle bytes_buffer = new_buffer(context_, kLargestProbedType);
  const MemoryHandle facts_buffer = new_buffer(context_, sizeof(ProbeFacts));
  set_memory_argument(probe.get(), 0, bytes_buffer.get());
  set_memory_argument(probe.get(), 1, facts_buffer.get());
  const size_t one = 1;
  finish(queue, below.clEnqueueNDRangeKernel(queue, probe.get(), 1, nullptr, &one, nullptr, 0,
                                             nullptr, nullptr));
  ProbeFacts facts{};
  std::memcpy(&facts, read_buffer(queue, facts_buffer.get(), 0, sizeof facts).data(), sizeof facts);
  // An initializer shows only a union's first member, and the kernel may have used another.
  if (facts.size == 0 || (facts.is_struct_or_union() && identifiers_.contains("union"))) return {};
  return marked_element_type(read_buffer(queue, bytes_buffer.get(), 0, facts.size),
                             facts.is_struct_or_union());
}

// A type that cannot be probed is compared as bytes.
ElementType ReferenceBuild::probe_type(cl_command_queue queue, std::string_view name) const {
  // C++ for OpenCL refuses initializers that are left over. Two suffice for a scalar or a vector.
  for (const size_t count : {kLargestProbedType + 1, size_t{2}}) {
    const std::string markers = sdk::join(std::vector(count, kMarker), ",\n");
    for (size_t i = 0; i < units_.size(); ++i) {
      std::vector<drop_in::SourceUnit> units = units_;
      units[i].text += fmt::format(kProbe, name, markers, kLargestProbedType);
      if (const auto program = build(std::move(units))) return run_probe(queue, program.get());
    }
  }
  return {};
}

const ElementType& ReferenceBuild::element_type(cl_command_queue queue,
                                                const std::string& type_name) {
  if (const auto known = types_.find(type_name); known != types_.end()) return known->second;
  const auto built_in = built_in_element_type(type_name);
  const std::string name = type_name.substr(0, type_name.find('*'));
  return types_[type_name] = built_in ? *built_in : probe_type(queue, name);
}

}  // namespace clpack::layer
