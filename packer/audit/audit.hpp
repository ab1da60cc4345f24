#pragma once

#include "packer/model/toolchain.hpp"

namespace clpack::packer {

namespace audit {
class Vocabulary;
}

// Searches payloads for the identifiers, comments and paths of one program's source.
class Audit {
 public:
  explicit Audit(const Sources& sources);
  ~Audit();

  // Each piece of the source that is in the payload, as in "the name 'lerp3' (in an ELF file)".
  // Any number of threads may call it at once.
  //
  // `maker` is the toolchain that compiled it, if any. When only names are suspected, it compiles
  // the job once more with those renamed, and a name that it emits regardless is no leak.
  std::vector<std::string> leaks(const Job& job, const Payload& payload,
                                 const Toolchain* maker = nullptr) const;

 private:
  std::unique_ptr<const audit::Vocabulary> vocabulary_;
};

}  // namespace clpack::packer
