#include "packer/cli/output.hpp"

#include <algorithm>

#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

bool looks_like_key(const Path& path) {
  std::array<uint8_t, 64> start{};
  sdk::InputFile(path).read_at(0, start);
  const std::string_view text = sdk::text_of(start);
  return sdk::contains(text, "-----BEGIN ") && !sdk::contains(text, "CLPACK LICENSE");
}

}  // namespace

void check_output(const Path& output, const std::vector<Path>& inputs) {
  std::error_code error;
  if (std::filesystem::exists(output, error)) {
    const auto is_output = [&](const Path& input) { return equivalent(input, output, error); };
    if (!std::filesystem::is_regular_file(output, error)) {
      fail("cannot write {}: it is not a regular file", output.native());
    }
    if (looks_like_key(output)) fail("{} is a key, and is never overwritten", output.native());
    if (std::ranges::any_of(inputs, is_output)) {
      fail("{} is one of the inputs, and is not overwritten", output.native());
    }
  }
  // It is not committed, so this only shows that the folder can be written to.
  const sdk::OutputFile trial(output, sdk::OutputFile::Access::kOwner);
}

void write_output(const Path& path, std::string_view text, sdk::OutputFile::Existing existing) {
  sdk::OutputFile file(path, sdk::OutputFile::Access::kEveryone);
  file.write_at(0, sdk::bytes_of(text));
  file.commit(existing, sdk::OutputFile::Flush::kNo);
}

void copy_output(const Path& from, const Path& to) {
  std::error_code is_new;
  if (equivalent(from, to, is_new)) return;
  const sdk::InputFile input(from);
  sdk::OutputFile output(to, sdk::OutputFile::Access::kEveryone);
  Bytes block(size_t{1} << 20);
  uint64_t done = 0;
  while (true) {
    const size_t size = input.read_at(done, block);
    if (size == 0) break;
    output.write_at(done, {block.data(), size});
    done += size;
  }
  output.commit(sdk::OutputFile::Existing::kReplace, sdk::OutputFile::Flush::kNo);
}

}  // namespace clpack::packer
