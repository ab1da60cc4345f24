// A product on clpack, with its default settings unless the mode says otherwise.
#include <clpack/clpack.hpp>

#include "tests/benchmark/contestants/session.hpp"

namespace bench {
namespace {

constexpr int kRunsOfEachKernel = 99;

clpack::Pack open_pack(const Plan& plan, bool cache = true) {
  clpack::OpenOptions options;
  options.cache = cache;
  auto pack = clpack::Pack::open(plan.pack, clpack::Keys::from_files(plan.signer, plan.product_key),
                                 options);
  stamp("open");
  return pack;
}

void start_product(const std::string& mode, const Plan& plan) {
  const clpack::Pack pack = open_pack(plan, mode != "no-cache");
  const Session session;
  std::vector<clpack::Program> loaded;
  if (mode == "prepare") pack.prepare(session.context, {session.device});
  if (mode == "batch") {
    std::vector<clpack::Request> requests;
    requests.reserve(plan.programs.size());
    for (const ProgramPlan& program : plan.programs) requests.push_back({program.name, ""});
    clpack::LoadOptions how;
    how.threads = CLPACK_ALL_CORES;
    loaded = pack.load_batch(session.context, {session.device}, requests, how);
  } else {
    for (const ProgramPlan& program : plan.programs) {
      loaded.push_back(pack.load(session.context, session.device, program.name));
    }
  }
  std::vector<cl_program> programs;
  programs.reserve(loaded.size());
  for (clpack::Program& program : loaded) programs.push_back(program.release());
  session.finish(plan, programs);
  for (const auto& program : loaded) report("origin", clpack::to_string(program.origin()));
}

// The launch's kernel, and then with `all` every other one of its program.
void load_kernels(const Plan& plan, bool all) {
  const clpack::Pack pack = open_pack(plan);
  const Session session;
  const Launch& launch = plan.launches.at(0);
  const std::string& name = plan.programs.at(launch.program).name;
  const auto first = pack.load_kernel(session.context, session.device, name, launch.kernel);
  for (const clpack::Kernel& kernel : first.report().kernels()) {
    if (all) pack.load_kernel(session.context, session.device, name, kernel.name);
  }
  cl_program program = nullptr;
  check(clGetKernelInfo(first.get(), CL_KERNEL_PROGRAM, sizeof(cl_program),
                        static_cast<void*>(&program), nullptr),
        "clGetKernelInfo");
  session.finish(plan, std::vector(plan.programs.size(), program));
  report("origin", clpack::to_string(first.origin()));
}

// One process runs each kernel from source and from each origin in turn, so that all meet the
// same machine. Each stamp is named for the run that it ends.
void run_kernels(const Plan& plan) {
  const clpack::Pack pack = open_pack(plan, false);
  const Session session;
  for (const Launch& launch : plan.launches) {
    const ProgramPlan& program = plan.programs.at(launch.program);
    const auto load = [&](std::vector<clpack::Origin> origins) {
      clpack::LoadOptions how;
      how.origins = std::move(origins);
      return pack.load(session.context, session.device, program.name, "", how).release();
    };
    const std::array<std::string, 3> names{launch.kernel + "/source", launch.kernel + "/native",
                                           launch.kernel + "/portable"};
    const std::array<BoundKernel, 3> kernels{{
        {session, session.build_source(program), launch},
        {session, load({clpack::Origin::native}), launch},
        {session, load({clpack::Origin::spirv, clpack::Origin::ptx, clpack::Origin::translated}),
         launch},
    }};
    for (size_t i = 0; i < kernels.size(); ++i) {
      kernels.at(i).run();
      report(names.at(i), std::to_string(kernels.at(i).sum_of_result()));
      kernels.at(i).use_memory_of(kernels.front());
    }
    stamp("ready");
    for (size_t run = 0; run < kRunsOfEachKernel * kernels.size(); ++run) {
      const size_t i = (run + run / kernels.size()) % kernels.size();
      kernels.at(i).run();
      stamp(names.at(i));
    }
  }
}

void call_cpp_api(const Plan& plan) {
  const auto keys = clpack::Keys::from_files(plan.signer, plan.product_key);
  stamp("keys");
  {
    const auto pack = clpack::Pack::open(plan.pack, keys);
    stamp("open");
    report("variants", std::to_string(pack.variants().size()));
    stamp("list");
    const Session session;
    pack.query(session.device, plan.programs.at(0).name);
    stamp("query");
    const auto program = pack.load(session.context, session.device, plan.programs[0].name);
    stamp("load");
  }
  stamp("close");
}

void call_c_api(const Plan& plan) {
  const auto succeed = [](clpack_status status) {
    if (status != CLPACK_OK) throw std::runtime_error(clpack_error_message());
  };
  clpack_keys* keys = nullptr;
  succeed(clpack_keys_create(&keys));
  succeed(clpack_keys_add_signer_file(keys, plan.signer.c_str()));
  succeed(clpack_keys_add_product_key_file(keys, plan.product_key.c_str()));
  stamp("keys");
  clpack_pack* pack = nullptr;
  succeed(clpack_open_file(plan.pack.c_str(), keys, nullptr, &pack));
  stamp("open");
  size_t variants = 0;
  for (size_t p = 0; p < clpack_program_count(pack); ++p) {
    for (size_t v = 0; clpack_variant_options(pack, p, v) != nullptr; ++v) ++variants;
  }
  report("variants", std::to_string(variants));
  stamp("list");
  const Session session;
  const char* name = plan.programs.at(0).name.c_str();
  succeed(clpack_query(pack, session.device, name, nullptr, nullptr, nullptr));
  stamp("query");
  cl_program program = nullptr;
  succeed(clpack_load(pack, session.context, session.device, name, nullptr, &program, nullptr));
  stamp("load");
  clpack_release_program(program);
  clpack_close(pack);
  stamp("close");
  clpack_keys_destroy(keys);
}

}  // namespace

void contest(const std::string& mode, const Plan& plan) {
  if (mode == "protect") {
    clpack::protect_driver_caches();
  } else if (mode == "run-kernels") {
    run_kernels(plan);
  } else if (mode == "one-kernel" || mode == "each-kernel") {
    load_kernels(plan, mode == "each-kernel");
  } else if (mode == "c++") {
    call_cpp_api(plan);
  } else if (mode == "c") {
    call_c_api(plan);
  } else if (mode != "idle") {
    start_product(mode, plan);  // "single", "batch", "no-cache" or "prepare"
  }
}

}  // namespace bench
