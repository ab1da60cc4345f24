#include "sdk/dropin/source_build.hpp"

#include "sdk/dropin/call_results.hpp"
#include "sdk/dropin/dispatch.hpp"

namespace clpack::sdk::drop_in {

std::vector<std::string_view> source_strings(cl_uint count, const char** strings,
                                             const size_t* lengths) {
  std::vector<std::string_view> views;
  for (cl_uint i = 0; strings != nullptr && i < count; ++i) {
    if (strings[i] == nullptr) return {};
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    const auto text = has_length ? std::string_view(strings[i], lengths[i]) : strings[i];
    views.push_back(text.substr(0, text.find_last_not_of('\0') + 1));  // a length may count the NUL
  }
  return views;
}

ProgramHandle create_from_source(cl_context context, const std::string& text) {
  const char* start = text.c_str();
  cl_int error = CL_SUCCESS;
  ProgramHandle program(next().clCreateProgramWithSource(context, 1, &start, nullptr, &error));
  check_call(error);
  return program;
}

std::vector<SourceUnit::Header> read_headers(cl_uint count, const cl_program* programs,
                                             const char** names) {
  require_call((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr),
               CL_INVALID_VALUE);
  std::vector<SourceUnit::Header> headers;
  for (cl_uint i = 0; i < count; ++i) {
    require_call(programs[i] != nullptr && names[i] != nullptr, CL_INVALID_VALUE);
    // A header may be one of the drop-in's programs.
    headers.push_back({names[i], query_text("clGetProgramInfo", hooked().clGetProgramInfo,
                                            programs[i], CL_PROGRAM_SOURCE)});
  }
  return headers;
}

cl_int compile_unit(cl_context context, cl_program program, DeviceList devices,
                    const SourceUnit& unit) {
  std::vector<ProgramHandle> owned;
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const auto& [name, text] : unit.headers) {
    headers.push_back(owned.emplace_back(create_from_source(context, text)).get());
    names.push_back(name.c_str());
  }
  return next().clCompileProgram(program, static_cast<cl_uint>(devices.size()), devices.data(),
                                 unit.options.c_str(), static_cast<cl_uint>(headers.size()),
                                 headers.empty() ? nullptr : headers.data(),
                                 names.empty() ? nullptr : names.data(), nullptr, nullptr);
}

std::vector<ProgramHandle> compile_units(cl_context context, DeviceList devices,
                                         std::span<const SourceUnit> units) {
  std::vector<ProgramHandle> objects;
  for (const SourceUnit& unit : units) {
    cl_program object = objects.emplace_back(create_from_source(context, unit.text)).get();
    require_call(compile_unit(context, object, devices, unit) == CL_SUCCESS,
                 CL_LINK_PROGRAM_FAILURE);
  }
  return objects;
}

}  // namespace clpack::sdk::drop_in
