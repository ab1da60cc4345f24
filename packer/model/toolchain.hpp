#pragma once

#include "packer/model/job.hpp"
#include "packer/model/names_read.hpp"
#include "packer/model/payload.hpp"

namespace clpack::packer {

struct Compiled {
  // Usually one. A portable target gives one for each set of devices that the source tells apart.
  std::vector<Payload> payloads;

  // For the summary: which of the target's devices are left out or get other code, and why.
  Strings notes{};

  NamesRead read{};

  // For which of the target's devices the source does not compile, each with the compiler's errors.
  Strings errors{};
};

// Makes the payloads of one target. Any number of threads may call it at once.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  // For messages: "spirv", "local (Intel(R) OpenCL: Xeon)".
  virtual std::string description() const = 0;

  // Everything outside the job that can change a payload: tools, libraries, the driver.
  virtual std::string fingerprint() const = 0;

  // Whether it takes a job that has constants and no constant_bits.
  virtual bool leaves_constants_open() const { return false; }

  // Throws Error with the compiler's message, to which the caller adds the program and variant.
  // Throws LeftOut if none of the target's devices can run the job.
  virtual Compiled compile(const Job& job) const = 0;
};

using Toolchains = std::vector<std::unique_ptr<Toolchain>>;

}  // namespace clpack::packer
