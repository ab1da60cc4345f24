#include "packer/build/program_builder.hpp"

#include "packer/build/ignored_defines.hpp"
#include "packer/compiler/compiler.hpp"
#include "packer/model/flags.hpp"
#include "packer/plan/description.hpp"
#include "packer/support/messages.hpp"
#include "packer/support/process.hpp"
#include "packer/targets/kinds.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"
#include "sdk/crypto/primitives.hpp"

namespace clpack::packer {
namespace {

bool is_audited(const Task& task) { return !task.target->allow_names && !task.is_reference; }

[[noreturn]] void fail_audit(const Task& task, Strings leaks) {
  constexpr size_t kShown = 12;
  if (const size_t count = leaks.size(); count > kShown) {
    leaks.resize(kShown);
    leaks.push_back(fmt::format("and {} more", count - kShown));
  }
  fail(
      "the audit failed, since the payload gives away:\n  {}\nIf it cannot be cleaned and you "
      "accept that, set allow_names = true under [target.\"{}\"]",
      sdk::join(leaks, "\n  "), task.target->name);
}

// One try at a job. It has no payload if all of the target's devices are left out.
struct Attempt {
  Compiled compiled;
  std::optional<CompileError> error{};
};

Attempt try_job(const Toolchain& toolchain, const Job& job) {
  try {
    return {toolchain.compile(job)};
  } catch (const LeftOut& reason) {
    return {{{}, {sdk::concat("it is left out: ", reason.what())}}};
  } catch (const CompileError& error) {
    return {{{}, {}, {}, {sdk::concat("the source does not compile:\n", error.what())}}, error};
  }
}

// Without -cl-std, PoCL and NVIDIA compile a source as OpenCL C 3.0, and other drivers accept much
// of 3.0 too. So a source that has errors as 1.2 is tried again as 3.0.
Compiled compile_in_a_language_that_fits(const Toolchain& toolchain, Job& job) {
  Attempt first = try_job(toolchain, job);
  if (!first.compiled.errors.empty() && !has_language_flag(job.flags)) {
    job.flags.push_back(language_flag(300));
    Compiled newer;
    try {
      newer = try_job(toolchain, job).compiled;
    } catch (const Error&) {
      if (first.error) throw;
    }
    if (!newer.payloads.empty() &&
        (first.error || newer.errors.size() < first.compiled.errors.size())) {
      newer.notes.push_back(fmt::format("it is compiled as OpenCL C 3.0, since it is not 1.2 ({})",
                                        first_error_line(first.compiled.errors[0])));
      return newer;
    }
    job.flags.pop_back();
  }
  if (first.error && !first.error->fails_from_source_too()) throw CompileError(*first.error);
  return std::move(first.compiled);
}

}  // namespace

std::optional<Digest> ProgramBuilder::cache_key(const Task& task) const {
  static const std::string packer = file_stamp(own_executable());
  // Importing is quick, and its tools have no fingerprint.
  if (!program_.inputs.digest || task.binary != nullptr) return std::nullopt;
  sdk::FieldHash hash("clpack task");
  hash.add(packer).add(*program_.inputs.digest).add(job_digest(program_.job(task)));
  hash.add(sdk::join(program_.settings->ignored, " "));
  hash.add(task.target->name).add(is_audited(task) ? "audited" : "");
  const PlannedToolchain& compiler = *task.compiler;
  return hash.add(compiler.toolchain->description()).add(compiler.fingerprint).finish();
}

TaskResult ProgramBuilder::make(const Task& task) {
  Job job = program_.job(task);
  job.sources = sources();
  Compiled compiled;
  if (task.binary != nullptr) {
    compiled.payloads.push_back(
        import_binary(Target(task.target->name), task.binary_file->path, job, tools_));
  } else {
    compiled = compile_in_a_language_that_fits(*task.compiler->toolchain, job);
    if (!compiled.payloads.empty()) prove_ignorable(program_.settings->ignored, job, tools_);
  }

  TaskResult made{
      {}, std::move(compiled.notes), std::move(compiled.read), std::move(compiled.errors)};
  for (Payload& payload : compiled.payloads) {
    check_payload(task, job, payload);
    const Digest digest = sdk::sha256(payload.bytes);
    made.payloads.push_back({std::move(payload), digest});
  }
  // Compilers read the headers themselves, so they may have seen other text than was hashed.
  program_.inputs.check_unchanged();
  if (task.binary != nullptr) task.binary_file->check_unchanged();
  return made;
}

void ProgramBuilder::check_payload(const Task& task, const Job& job, const Payload& payload) {
  if (payload.bytes.size() > sdk::limits::kPayloadSize) {
    fail("the payload is past the limit of {} bytes", sdk::limits::kPayloadSize);
  }
  if (job.sources->library && payload.target.untranslatable) {
    fail("a library reaches its callers as OpenCL C, which cannot say all that this one does");
  }
  if (!job.sources->library && payload.kernels.kernels.empty()) {
    fail(
        "it has no kernel. A file of helpers belongs in an #include, or in the 'source' list of "
        "the programs that use it, or under [libraries] if generated code calls it");
  }
  if (!is_audited(task)) return;
  const Toolchain* maker = task.binary == nullptr ? task.compiler->toolchain.get() : nullptr;
  Strings leaks = auditor(*job.sources)->leaks(job, payload, maker);
  if (!leaks.empty()) fail_audit(task, std::move(leaks));
}

std::shared_ptr<const Sources> ProgramBuilder::sources() {
  const std::lock_guard lock(mutex_);
  if (!sources_) sources_ = std::make_shared<const Sources>(program_.inputs.load());
  return sources_;
}

std::shared_ptr<const Audit> ProgramBuilder::auditor(const Sources& sources) {
  const std::lock_guard lock(mutex_);
  if (!audit_) audit_ = std::make_shared<const Audit>(sources);
  return audit_;
}

void ProgramBuilder::release() {
  const std::lock_guard lock(mutex_);
  audit_.reset();
  sources_.reset();
}

}  // namespace clpack::packer
