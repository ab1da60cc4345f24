// The steps of a load, which load_on in loader.cpp calls in this order. Each takes values and
// returns one, and none leaves state for a later one.
#pragma once

#include <variant>

#include "sdk/cache/pocl_folder.hpp"
#include "sdk/drivers/program.hpp"
#include "sdk/load/pack.hpp"
#include "sdk/select/candidates.hpp"

namespace clpack::sdk {

struct LoadSettings {
  uint32_t origins = 0;  // clpack_origin bits; 0 allows all
  bool keep_build_log = false;
  bool fill_cache = false;      // waits for the driver's binary, and fails if it cannot be stored
  bool serves_kernels = false;  // lets load_kernel take kernels from the loaded programs

  bool allows(clpack_origin origin) const { return origins == 0 || (origins & origin) != 0; }
};

// Those of a load's devices that have the same identity, and so get the same code.
struct DeviceGroup {
  Device identity;
  std::vector<cl_device_id> ids;
  std::vector<size_t> positions;  // among all of the load's devices
};

// Asks for a build of one kernel, where that is cheaper than the whole program.
struct OneKernel {
  std::string_view name;
  size_t cost_so_far = 0;  // of the program's other kernels that were built alone
};

struct CallerRequest;

// One program that is wanted for one group of devices.
struct LoadTask {
  const Pack& pack;
  const Request& request;
  cl_context context;
  const DeviceGroup& devices;
  const LoadSettings& settings;
  std::optional<OneKernel> one_kernel{};
  const CallerRequest* caller = nullptr;  // for a text that calls libraries: see callers.hpp
};

// One way to get the program: an entry of the pack, or what the cache holds for that entry.
struct Attempt : Candidate {
  bool is_one_kernel = false;  // looks in the cache for a build of OneKernel alone
};

// Code on its way to the driver.
struct Code : SavedBuild {
  bool is_one_kernel = false;
  size_t cost = 0;  // of building that kernel alone, to add to OneKernel::cost_so_far
  std::shared_ptr<void> crash_guard{};  // held while a driver has a cached binary
};

struct Built {
  ProgramHandle program;
  Code code;
  std::shared_ptr<ProgramFolder> folder{};  // only on PoCL
  std::vector<std::string> notes{};         // for the report
};

template <class Value>
using OrRefusal = std::variant<Value, Refusal>;

// In order: the entries that do not fit, native ones, the cache, and portable ones. It reads
// nothing but the index.
std::vector<Attempt> candidates(const LoadTask& task);

// The options that go with the attempt's payload, and with any binary that is made from it.
std::string replay_of(const LoadTask& task, const Attempt& attempt);

struct Objection {
  std::string reason;
  bool is_disk_risk = false;
};

// Why the attempt must not be made: it does not fit, the application does not allow its origin, or
// the driver would write it to disk.
std::optional<Objection> objection_to(const LoadTask& task, const Attempt& attempt);

// What the driver would be given.
InputKind expected_input(const LoadTask& task, const Attempt& attempt);

// Decrypts the payload or the cache entry. A refusal says why the cache has none.
OrRefusal<Code> read(const LoadTask& task, const Attempt& attempt);

// Turns portable code into the driver's input: sets its constants, cuts it down to one kernel, and
// then applies the driver's workarounds or translates it. Other code passes unchanged.
OrRefusal<Code> prepare(const LoadTask& task, const Attempt& attempt, Code code);

// Gives the code to the driver, and checks that the program has its kernels.
OrRefusal<Built> build(const LoadTask& task, const Attempt& attempt, Code code);

// Stores the result of portable code in the cache, and gives the program that a later start would
// get from there. Unlike the first one, that has no text or SPIR-V to hand back.
Built keep(const LoadTask& task, const Attempt& attempt, Built built);

// Names the attempt's cache entry: a hash of all that the entry's code depends on.
Digest cache_binding(const LoadTask& task, const schema::Entry& entry, bool is_one_kernel);

}  // namespace clpack::sdk
