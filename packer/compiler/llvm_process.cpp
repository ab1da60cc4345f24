#include "packer/compiler/llvm_process.hpp"

#include <mutex>

#include "packer/support/cleanup.hpp"
#include "packer/support/messages.hpp"
#include "packer/support/process.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

// Beside clpack in the build tree, and under libexec once installed.
ToolName llvm_tool_name() {
  const Path folder = own_executable().parent_path();
  return {"llvm",
          {folder / "clpack-llvm", folder / CLPACK_LIBEXEC_FROM_BIN / "clpack-llvm"},
          "clpack-llvm, which is built and installed with clpack"};
}

std::string first_line_of(const Path& program, const std::string& option) {
  const std::string output = run_checked({.arguments = {program, option}});
  return output.substr(0, output.find('\n'));
}

// clang is linked into clpack-llvm, and reads OpenCL C's headers from here.
Path clang_resources(const std::optional<Path>& named_clang) {
  if (!named_clang) {
    const Path in_archive = own_executable().parent_path() / CLPACK_LIBEXEC_FROM_BIN / "clang";
    for (const Path& folder : {in_archive, Path(CLPACK_CLANG_RESOURCES)}) {
      if (std::filesystem::exists(folder / "include/opencl-c.h")) return folder;
    }
    fail(
        "clang's headers are not in {0}: install Debian's clang-{1}, or name a clang {1} with "
        "CLPACK_CLANG or with 'clang' in the manifest's [tools]",
        CLPACK_CLANG_RESOURCES, CLPACK_LLVM_VERSION);
  }
  const std::string version = first_line_of(*named_clang, "-dumpversion");
  if (!version.starts_with(sdk::concat(CLPACK_LLVM_VERSION, '.'))) {
    fail("{} is version {}, and clpack needs clang {}: name that one, or remove the setting",
         named_clang->native(), version, CLPACK_LLVM_VERSION);
  }
  return first_line_of(*named_clang, "-print-resource-dir");
}

// Starting clpack-llvm takes longer than compiling a small kernel, so its processes are kept.
class ServerPool {
 public:
  ServerPool() { scratch_root(); }  // which must outlast the servers

  std::unique_ptr<Server> take(const Path& program) {
    {
      const std::lock_guard lock(mutex_);
      if (auto idle = idle_.extract(program)) return std::move(idle.mapped());
    }
    return std::make_unique<Server>(
        Command{.arguments = {program}, .environment = {{"CPATH", ""}, {"C_INCLUDE_PATH", ""}}});
  }

  void give_back(const Path& program, std::unique_ptr<Server> server) {
    constexpr size_t kMostRequests = 500;  // LLVM does not free all that it allocates
    const std::lock_guard lock(mutex_);
    if (server->request_count() < kMostRequests) idle_.emplace(program, std::move(server));
  }

  Path resources(const std::optional<Path>& named_clang) {
    const std::lock_guard lock(mutex_);
    Path& folder = resources_[named_clang];
    if (folder.empty()) folder = clang_resources(named_clang);
    return folder;
  }

 private:
  std::mutex mutex_;
  std::multimap<Path, std::unique_ptr<Server>> idle_;
  std::map<std::optional<Path>, Path> resources_;
};

}  // namespace

bool LlvmProcess::is_installed() const { return tools_.find(llvm_tool_name()).has_value(); }

std::string LlvmProcess::fingerprint() const {
  std::string stamps = file_stamp(CLPACK_LLVM_LIBRARY) + file_stamp(CLPACK_CLANG_LIBRARY);
  for (const ToolName& tool : {llvm_tool_name(), ToolName{"clang", {}, ""}}) {
    if (const auto path = tools_.find(tool)) stamps += file_stamp(*path);
  }
  return stamps;
}

std::string LlvmProcess::made_by() { return sdk::concat("LLVM ", CLPACK_LLVM_VERSION); }

protocol::AnswerT LlvmProcess::ask(protocol::RequestT request) const {
  static ServerPool pool;
  const Path program = tools_.require(llvm_tool_name());
  request.arguments.push_back("-resource-dir=" +
                              pool.resources(tools_.find({"clang", {}, ""})).native());
  for (const auto& object : request.objects) object->arguments.push_back(request.arguments.back());
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(protocol::Request::Pack(builder, &request));

  std::unique_ptr<Server> server = pool.take(program);
  const Finished finished = server->ask({builder.GetBufferPointer(), builder.GetSize()});
  if (finished.failure) {
    fail("the compiler (clpack-llvm) {}\n{}", *finished.failure, shortened(finished.errors));
  }
  constexpr size_t kLargeSource = size_t{4} << 20;  // after which a server keeps much memory
  if (request.source.size() < kLargeSource) pool.give_back(program, std::move(server));
  const ByteView bytes = sdk::bytes_of(finished.output);
  if (!flatbuffers::Verifier(bytes.data(), bytes.size()).VerifyBuffer<protocol::Answer>(nullptr)) {
    fail("{} is not the clpack-llvm of this version of clpack", program.native());
  }
  protocol::AnswerT answer;
  flatbuffers::GetRoot<protocol::Answer>(bytes.data())->UnPackTo(&answer);
  return answer;
}

}  // namespace clpack::packer
