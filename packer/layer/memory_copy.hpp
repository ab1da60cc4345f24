// Private copies of a launch's buffers and images, for the runs that are compared. The
// application's own memory is only ever read. All here throws drop_in::CallError, and has finished
// its work on the queue when it returns.
#pragma once

#include <map>

#include "packer/layer/layer.hpp"

namespace clpack::layer {

// Checks the result of an enqueuing call, and waits for the queue.
void finish(cl_command_queue queue, cl_int enqueued);
MemoryHandle new_buffer(cl_context context, size_t size);
sdk::Bytes read_buffer(cl_command_queue queue, cl_mem buffer, size_t offset, size_t count);
void set_memory_argument(cl_kernel kernel, cl_uint position, cl_mem object);

// One of the application's memory objects, as bytes. An image's rows follow each other.
struct Region {
  explicit Region(cl_mem memory);

  bool overlaps(const Region& other) const;
  // How much to read at `offset`: about a mebibyte, in whole elements or whole rows of one slice.
  size_t piece_size(size_t offset, size_t element_size) const;
  // Reads such a piece of the object, or of a copy of it.
  sdk::Bytes read(cl_command_queue queue, cl_mem from, size_t offset, size_t count) const;

  cl_mem object;
  cl_mem root;       // the buffer that it is a part of, or itself
  size_t start = 0;  // within the root
  size_t size = 0;
  std::optional<cl_channel_type> channel;  // only an image has this and the next two
  std::array<size_t, 3> pixels{};
  size_t row_size = 0;
};

// A copy of one image, or of buffers that overlap. The rest of their root is left out, so a launch
// on a small part of a pool costs little. A buffer's copy has a guard zone on each side, where a
// stray write does no harm and can be seen.
class MemoryCopy {
 public:
  MemoryCopy(cl_command_queue queue, std::vector<Region> regions);

  void fill_from_application();
  void fill_from(const MemoryCopy& other);

  // What to give the kernel in place of one of the regions.
  cl_mem argument_for(const Region& region) const;

  // The position in the root of the changed guard byte that is nearest to the regions. It is
  // negative before the root's start.
  std::optional<std::ptrdiff_t> stray_write() const;

 private:
  void make_image(cl_context context);
  void copy_image(cl_mem from);

  cl_command_queue queue_;
  std::vector<Region> regions_;
  size_t start_ = SIZE_MAX;  // these two are within the root
  size_t end_ = 0;
  MemoryHandle image_buffer_;
  MemoryHandle copy_;
  std::map<cl_mem, MemoryHandle> parts_;  // by the application's object
};

}  // namespace clpack::layer
