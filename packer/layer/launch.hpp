// One launch, run both from source and from the pack, on copies of its memory.
#pragma once

#include <functional>
#include <map>

#include "packer/layer/reference.hpp"

namespace clpack::layer {

// What clSetKernelArg was given.
struct ArgumentValue {
  size_t size = 0;
  std::optional<std::string> bytes;
};

struct Launch {
  cl_command_queue queue = nullptr;
  ReferenceBuild* source = nullptr;
  cl_kernel from_source = nullptr;
  cl_kernel packed = nullptr;
  std::map<cl_uint, ArgumentValue> arguments;
  std::function<cl_int(cl_kernel)> enqueue;  // with the application's sizes
  Tolerance tolerance;
  bool may_print = false;
};

struct Verdict {
  EventKind kind = EventKind::kSame;  // or kFault or kUncompared, with a reason
  std::string reason{};
};

Verdict compare_launch(const Launch& launch);

}  // namespace clpack::layer
