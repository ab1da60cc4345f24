#include "packer/layer/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "packer/layer/memory_copy.hpp"
#include "packer/layer/system.hpp"

namespace clpack::layer {
namespace {

// A kernel that races, or reads memory that it never wrote, gives different results even from
// source. So many more runs tell that from a fault in the pack.
constexpr int kRerunsFromSource = 3;

struct MemoryArgument {
  cl_uint position;
  Region region;
  std::string name;  // "argument 1 (out)"
  size_t group = 0;  // arguments that overlap are in one group, and share a copy
};

struct Memory {
  std::vector<MemoryArgument> arguments;
  std::vector<std::vector<Region>> groups;
};

void group_overlapping_arguments(Memory& memory) {
  std::vector<MemoryArgument*> by_start;
  by_start.reserve(memory.arguments.size());
  for (MemoryArgument& argument : memory.arguments) by_start.push_back(&argument);
  std::ranges::sort(by_start, {}, [](const MemoryArgument* one) { return one->region.start; });
  for (MemoryArgument* argument : by_start) {
    const auto overlaps = [&](const Region& other) { return other.overlaps(argument->region); };
    const auto group = std::ranges::find_if(
        memory.groups, [&](const auto& regions) { return std::ranges::any_of(regions, overlaps); });
    argument->group = static_cast<size_t>(group - memory.groups.begin());
    if (group == memory.groups.end()) memory.groups.emplace_back();
    memory.groups[argument->group].push_back(argument->region);
  }
}

// Throws Verdict for memory that cannot be copied.
Memory memory_of(const Launch& launch) {
  Memory memory;
  for (const auto& [position, value] : launch.arguments) {
    if (!value.bytes || value.size != sizeof(cl_mem)) continue;
    const auto space = info_value<cl_kernel_arg_address_qualifier>(
        below.clGetKernelArgInfo, launch.from_source, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT) continue;
    cl_mem object = nullptr;
    std::memcpy(static_cast<void*>(&object), value.bytes->data(), value.size);
    if (object == nullptr) continue;
    std::string name = fmt::format(
        "argument {} ({})", position,
        info_text(below.clGetKernelArgInfo, launch.from_source, position, CL_KERNEL_ARG_NAME));
    const auto type = info_value<cl_mem_object_type>(below.clGetMemObjectInfo, object, CL_MEM_TYPE);
    if (type == CL_MEM_OBJECT_PIPE) throw Verdict{EventKind::kUncompared, name + " is a pipe"};
    cl_uint levels = 0;
    if (type != CL_MEM_OBJECT_BUFFER) {
      below.clGetImageInfo(object, CL_IMAGE_NUM_MIP_LEVELS, sizeof levels, &levels, nullptr);
    }
    if (levels > 1) throw Verdict{EventKind::kUncompared, name + " has mipmaps"};
    memory.arguments.push_back({position, Region(object), std::move(name)});
  }
  group_overlapping_arguments(memory);
  return memory;
}

ElementType element_type(const Launch& launch, const MemoryArgument& argument) {
  if (argument.region.channel) return image_element_type(*argument.region.channel);
  return launch.source->element_type(
      launch.queue, info_text(below.clGetKernelArgInfo, launch.from_source, argument.position,
                              CL_KERNEL_ARG_TYPE_NAME));
}

// Work-items print in any order.
Fields sorted_lines(std::string_view text) {
  Fields lines;
  while (!text.empty()) lines.emplace_back(sdk::take_line(text));
  std::ranges::sort(lines);
  return lines;
}

// A kernel's own copies of the launch's memory, and what it printed.
class Run {
 public:
  Run(const Launch& launch, const Memory& memory) : launch_(launch), memory_(memory) {
    for (const auto& regions : memory.groups) copies_.emplace_back(launch.queue, regions);
  }

  void fill_from_application() {
    for (MemoryCopy& copy : copies_) copy.fill_from_application();
  }

  void fill_from(const Run& other) {
    for (size_t i = 0; i < copies_.size(); ++i) copies_[i].fill_from(other.copies_[i]);
  }

  void start(cl_kernel kernel) {
    for (const auto& [position, value] : launch_.arguments) {
      drop_in::check_call(below.clSetKernelArg(kernel, position, value.size,
                                               value.bytes ? value.bytes->data() : nullptr));
    }
    for (const MemoryArgument& one : memory_.arguments) {
      set_memory_argument(kernel, one.position, copy_of(one));
    }
    const auto run = [&] { finish(launch_.queue, launch_.enqueue(kernel)); };
    if (!launch_.may_print) return run();
    const std::optional<std::string> output = standard_output_of(run);
    if (!output) throw Verdict{EventKind::kUncompared, "what it prints cannot be read here"};
    printed_ = sorted_lines(*output);
  }

  sdk::Bytes read(const MemoryArgument& argument, size_t offset, size_t count) const {
    return argument.region.read(launch_.queue, copy_of(argument), offset, count);
  }

  const Fields& printed() const { return printed_; }

  // Describes a write outside the arguments, by the argument that is nearest to it.
  std::optional<std::string> stray_write() const {
    std::optional<std::pair<size_t, std::string>> nearest;
    for (const MemoryArgument& one : memory_.arguments) {
      const std::optional<std::ptrdiff_t> place = copies_[one.group].stray_write();
      if (!place) continue;
      const std::ptrdiff_t from_start = *place - static_cast<std::ptrdiff_t>(one.region.start);
      const auto offset = static_cast<size_t>(std::abs(from_start));
      const size_t distance = from_start < 0 ? offset : offset - one.region.size;
      if (nearest && nearest->first <= distance) continue;
      const size_t step = element_type(launch_, one).step();
      nearest = {distance, from_start < 0
                               ? fmt::format("before the start of {}, at element -{}", one.name,
                                             (offset + step - 1) / step)
                               : fmt::format("past the end of {}, at element {} of {}", one.name,
                                             offset / step, one.region.size / step)};
    }
    return nearest ? std::optional(nearest->second) : std::nullopt;
  }

 private:
  cl_mem copy_of(const MemoryArgument& argument) const {
    return copies_[argument.group].argument_for(argument.region);
  }

  const Launch& launch_;
  const Memory& memory_;
  std::vector<MemoryCopy> copies_;
  Fields printed_;
};

// It reads a piece at a time, so the host holds little of a large buffer.
std::optional<std::string> difference_in(const Launch& launch, const MemoryArgument& argument,
                                         const Run& expected, const Run& found) {
  const Region& region = argument.region;
  std::optional<ElementType> type;  // finding it out can take a build, so it waits for a difference
  for (size_t offset = 0; offset < region.size;) {
    const size_t count = region.piece_size(offset, type ? type->size : 1);
    const sdk::Bytes one = expected.read(argument, offset, count);
    const sdk::Bytes other = found.read(argument, offset, count);
    if (one != other && !type) {
      type = element_type(launch, argument);
      offset -= offset % type->size;
      continue;
    }
    if (one != other) {
      const sdk::Bytes before = region.read(launch.queue, region.object, offset, count);
      if (const auto difference = first_difference(*type, before, one, other, launch.tolerance)) {
        return fmt::format("{}, {}: {} from source, {} from the pack", argument.name,
                           type->place_of(offset + difference->offset), difference->expected,
                           difference->found);
      }
    }
    offset += count;
  }
  return std::nullopt;
}

std::optional<std::string> difference_in_output(const Run& expected, const Run& found) {
  if (expected.printed() == found.printed()) return std::nullopt;
  const auto first_own_line = [](const Fields& own, const Fields& others) {
    Fields lines;
    std::ranges::set_difference(own, others, std::back_inserter(lines));
    return lines.empty() ? "nothing" : '"' + lines[0] + '"';
  };
  return fmt::format("it prints {} from source, and {} from the pack",
                     first_own_line(expected.printed(), found.printed()),
                     first_own_line(found.printed(), expected.printed()));
}

Verdict compare_runs(const Launch& launch) {
  const Memory memory = memory_of(launch);
  Run expected(launch, memory);
  Run found(launch, memory);
  // The application's memory is read once, since its other threads may be changing parts of it.
  expected.fill_from_application();
  found.fill_from(expected);
  expected.start(launch.from_source);
  try {
    found.start(launch.packed);
  } catch (const drop_in::CallError& error) {
    return {EventKind::kFault, fmt::format("it runs from source, and gives {} from the pack",
                                           sdk::opencl_error_name(error.code))};
  }

  const auto in_source = expected.stray_write();
  if (const auto in_pack = found.stray_write(); in_pack || in_source) {
    return {EventKind::kFault,
            fmt::format("{} {}",
                        !in_source ? "the packed kernel writes"
                        : in_pack  ? "both the packed kernel and the source's write"
                                   : "the source's kernel writes",
                        in_pack ? *in_pack : *in_source)};
  }
  const auto judge = [&](const std::string& part, auto find_difference) -> std::optional<Verdict> {
    const std::optional<std::string> difference = find_difference();
    if (!difference) return std::nullopt;
    for (int i = 0; i < kRerunsFromSource; ++i) {
      found.fill_from_application();
      found.start(launch.from_source);
      if (find_difference()) {
        return Verdict{EventKind::kUncompared, "two runs from source differ in " + part};
      }
    }
    return Verdict{EventKind::kFault, *difference};
  };
  for (const MemoryArgument& one : memory.arguments) {
    const auto find_difference = [&] { return difference_in(launch, one, expected, found); };
    if (const auto verdict = judge(one.name, find_difference)) return *verdict;
  }
  return judge("what it prints", [&] { return difference_in_output(expected, found); })
      .value_or(Verdict());
}

}  // namespace

Verdict compare_launch(const Launch& launch) {
  try {
    return compare_runs(launch);
  } catch (const Verdict& verdict) {
    return verdict;
  } catch (const drop_in::CallError& error) {
    return {EventKind::kUncompared,
            "the run from source gave " + sdk::opencl_error_name(error.code)};
  }
}

}  // namespace clpack::layer
