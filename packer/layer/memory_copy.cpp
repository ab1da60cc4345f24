#include "packer/layer/memory_copy.hpp"

#include <algorithm>

namespace clpack::layer {
namespace {

constexpr size_t kPieceSize = 1 << 20;
constexpr size_t kGuardSize = 64 << 10;
constexpr uint8_t kGuardByte = 0xa5;
constexpr std::array<size_t, 3> kFirstPixel{};

struct Guard {
  sdk::Bytes bytes = sdk::Bytes(kGuardSize, kGuardByte);
};

template <class T>
T memory_value(cl_mem object, cl_mem_info name) {
  return info_value<T>(below.clGetMemObjectInfo, object, name);
}

size_t image_number(cl_mem image, cl_image_info name) {
  return info_value<size_t>(below.clGetImageInfo, image, name);
}

// As clEnqueueReadImage takes it: an array's length follows the image's own dimensions.
std::array<size_t, 3> pixel_counts(cl_mem image) {
  std::array<size_t, 3> counts{1, 1, 1};
  size_t used = 0;
  for (const cl_image_info name :
       {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE}) {
    const size_t count = image_number(image, name);
    if (count != 0 && used < counts.size()) counts[used++] = count;
  }
  return counts;
}

}  // namespace

sdk::Bytes read_buffer(cl_command_queue queue, cl_mem buffer, size_t offset, size_t count) {
  sdk::Bytes bytes(count);
  drop_in::check_call(below.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, count, bytes.data(),
                                                0, nullptr, nullptr));
  return bytes;
}

void finish(cl_command_queue queue, cl_int enqueued) {
  drop_in::check_call(enqueued);
  drop_in::check_call(below.clFinish(queue));
}

MemoryHandle new_buffer(cl_context context, size_t size) {
  cl_int error = CL_SUCCESS;
  MemoryHandle buffer(below.clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, &error));
  drop_in::check_call(error);
  return buffer;
}

void set_memory_argument(cl_kernel kernel, cl_uint position, cl_mem object) {
  drop_in::check_call(
      below.clSetKernelArg(kernel, position, sizeof(cl_mem), static_cast<void*>(&object)));
}

Region::Region(cl_mem memory) : object(memory), root(memory) {
  if (memory_value<cl_mem_object_type>(object, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER) {
    if (auto* parent = memory_value<cl_mem>(object, CL_MEM_ASSOCIATED_MEMOBJECT)) root = parent;
    start = memory_value<size_t>(object, CL_MEM_OFFSET);
    size = memory_value<size_t>(object, CL_MEM_SIZE);
    return;
  }
  channel = info_value<cl_image_format>(below.clGetImageInfo, object, CL_IMAGE_FORMAT)
                .image_channel_data_type;
  pixels = pixel_counts(object);
  row_size = pixels[0] * image_number(object, CL_IMAGE_ELEMENT_SIZE);
  size = row_size * pixels[1] * pixels[2];
}

bool Region::overlaps(const Region& other) const {
  return root == other.root && start < other.start + other.size && other.start < start + size;
}

size_t Region::piece_size(size_t offset, size_t element_size) const {
  const size_t unit = channel ? row_size : element_size;
  const size_t slice = channel ? row_size * pixels[1] : size;
  return std::min(std::max(unit, kPieceSize / unit * unit), slice - offset % slice);
}

sdk::Bytes Region::read(cl_command_queue queue, cl_mem from, size_t offset, size_t count) const {
  if (!channel && from != object) return read_buffer(queue, from, offset, count);
  // The host may have no access to the application's object.
  const MemoryHandle piece = new_buffer(memory_value<cl_context>(from, CL_MEM_CONTEXT), count);
  if (channel) {
    const size_t row = offset / row_size;
    const std::array<size_t, 3> first{0, row % pixels[1], row / pixels[1]};
    const std::array<size_t, 3> counts{pixels[0], count / row_size, 1};
    finish(queue, below.clEnqueueCopyImageToBuffer(queue, from, piece.get(), first.data(),
                                                   counts.data(), 0, 0, nullptr, nullptr));
  } else {
    finish(queue, below.clEnqueueCopyBuffer(queue, from, piece.get(), offset, 0, count, 0, nullptr,
                                            nullptr));
  }
  return read_buffer(queue, piece.get(), 0, count);
}

MemoryCopy::MemoryCopy(cl_command_queue queue, std::vector<Region> regions)
    : queue_(queue), regions_(std::move(regions)) {
  auto* const context = memory_value<cl_context>(regions_[0].object, CL_MEM_CONTEXT);
  if (regions_[0].channel) {
    make_image(context);
    return;
  }
  for (const Region& region : regions_) {
    start_ = std::min(start_, region.start);
    end_ = std::max(end_, region.start + region.size);
  }
  copy_ = new_buffer(context, end_ - start_ + 2 * kGuardSize);
  for (const size_t offset : {size_t{0}, kGuardSize + end_ - start_}) {
    drop_in::check_call(below.clEnqueueWriteBuffer(queue, copy_.get(), CL_TRUE, offset, kGuardSize,
                                                   lasting<Guard>().bytes.data(), 0, nullptr,
                                                   nullptr));
  }
  for (const Region& region : regions_) {
    const cl_buffer_region place{kGuardSize + region.start - start_, region.size};
    cl_int error = CL_SUCCESS;
    parts_[region.object].reset(
        below.clCreateSubBuffer(copy_.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &place, &error));
    drop_in::check_call(error);
  }
}

void MemoryCopy::make_image(cl_context context) {
  cl_mem image = regions_[0].object;
  cl_image_desc shape{};
  shape.image_type = memory_value<cl_mem_object_type>(image, CL_MEM_TYPE);
  shape.image_width = image_number(image, CL_IMAGE_WIDTH);
  shape.image_height = image_number(image, CL_IMAGE_HEIGHT);
  shape.image_depth = image_number(image, CL_IMAGE_DEPTH);
  shape.image_array_size = image_number(image, CL_IMAGE_ARRAY_SIZE);
  if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    image_buffer_ = new_buffer(context, regions_[0].size);
    shape.buffer = image_buffer_.get();
  }
  const auto format = info_value<cl_image_format>(below.clGetImageInfo, image, CL_IMAGE_FORMAT);
  const auto access = memory_value<cl_mem_flags>(image, CL_MEM_FLAGS) &
                      (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  cl_int error = CL_SUCCESS;
  copy_.reset(below.clCreateImage(context, access, &format, &shape, nullptr, &error));
  drop_in::check_call(error);
}

void MemoryCopy::copy_image(cl_mem from) {
  finish(queue_,
         below.clEnqueueCopyImage(queue_, from, copy_.get(), kFirstPixel.data(), kFirstPixel.data(),
                                  regions_[0].pixels.data(), 0, nullptr, nullptr));
}

void MemoryCopy::fill_from_application() {
  if (regions_[0].channel) return copy_image(regions_[0].object);
  for (const Region& region : regions_) {
    finish(queue_, below.clEnqueueCopyBuffer(queue_, region.object, copy_.get(), 0,
                                             kGuardSize + region.start - start_, region.size, 0,
                                             nullptr, nullptr));
  }
}

void MemoryCopy::fill_from(const MemoryCopy& other) {
  if (regions_[0].channel) return copy_image(other.copy_.get());
  finish(queue_, below.clEnqueueCopyBuffer(queue_, other.copy_.get(), copy_.get(), kGuardSize,
                                           kGuardSize, end_ - start_, 0, nullptr, nullptr));
}

cl_mem MemoryCopy::argument_for(const Region& region) const {
  return region.channel ? copy_.get() : parts_.at(region.object).get();
}

std::optional<std::ptrdiff_t> MemoryCopy::stray_write() const {
  if (regions_[0].channel) return std::nullopt;
  const auto is_changed = [](uint8_t byte) { return byte != kGuardByte; };
  const sdk::Bytes after = read_buffer(queue_, copy_.get(), kGuardSize + end_ - start_, kGuardSize);
  if (after != lasting<Guard>().bytes) {
    return static_cast<std::ptrdiff_t>(end_) +
           (std::ranges::find_if(after, is_changed) - after.begin());
  }
  const sdk::Bytes before = read_buffer(queue_, copy_.get(), 0, kGuardSize);
  if (before == lasting<Guard>().bytes) return std::nullopt;
  return static_cast<std::ptrdiff_t>(start_) - 1 -
         (std::find_if(before.rbegin(), before.rend(), is_changed) - before.rbegin());
}

}  // namespace clpack::layer
