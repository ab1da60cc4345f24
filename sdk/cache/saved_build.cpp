#include "sdk/cache/saved_build.hpp"

#include <algorithm>

#include "saved_build_generated.h"
#include "sdk/format/index.hpp"

namespace clpack::sdk {
namespace {

// The builder's buffers hold code.
class WipingBuilderMemory final : public flatbuffers::Allocator {
 public:
  uint8_t* allocate(size_t size) override { return new uint8_t[size]; }
  void deallocate(uint8_t* data, size_t size) override {
    wipe(data, size);
    delete[] data;
  }
};

bool stays_inside(const Path& path) {
  return !path.has_root_path() && std::ranges::count(path, Path("..")) == 0;
}

Secret copy_of(const flatbuffers::Vector<uint8_t>* bytes) {
  return Secret(ByteView(bytes->data(), bytes->size()));
}

}  // namespace

Secret write_saved_build(const SavedBuild& build) {
  WipingBuilderMemory memory;
  flatbuffers::FlatBufferBuilder builder(build.input.bytes.size() + 1024, &memory);
  const auto bytes = [&](ByteView some) { return builder.CreateVector(some.data(), some.size()); };
  std::vector<flatbuffers::Offset<stored::CodeFile>> files;
  files.reserve(build.files.size());
  for (const auto& [path, content] : build.files) {
    files.push_back(
        stored::CreateCodeFile(builder, builder.CreateString(to_utf8(path)), bytes(content)));
  }
  builder.Finish(stored::CreateBuild(
      builder, static_cast<uint8_t>(build.input.kind), bytes(build.input.bytes),
      builder.CreateString(build.driver_version), builder.CreateString(to_utf8(build.folder)),
      builder.CreateVector(files)));
  return Secret(ByteView(builder.GetBufferPointer(), builder.GetSize()));
}

std::optional<SavedBuild> read_saved_build(ByteView bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!stored::VerifyBuildBuffer(verifier)) return std::nullopt;
  const stored::Build& saved = *stored::GetBuild(bytes.data());
  SavedBuild build{{static_cast<InputKind>(saved.kind()), copy_of(saved.input()), {}},
                   saved.driver_version()->str(),
                   path_from_utf8(view(saved.folder()))};
  if (!is_built(build.input.kind) || !stays_inside(build.folder)) return std::nullopt;
  size_t total = 0;  // FlatBuffers lets many files share their bytes
  for (const stored::CodeFile* file : *saved.files()) {
    Path path = path_from_utf8(view(file->path()));
    total += file->content()->size() + file->path()->size();
    if (!stays_inside(path) || total > bytes.size()) return std::nullopt;
    build.files.emplace(std::move(path), copy_of(file->content()));
  }
  return build;
}

}  // namespace clpack::sdk
