#pragma once

#include "packer/toolchains/toolchain.hpp"

namespace clpack::packer {

// Searches payloads for the identifiers, comments and paths of one program's source.
class Audit {
 public:
  explicit Audit(const Sources& sources);
  ~Audit();

  // What the payload gives away, each as words for an error: "the name 'lerp3' (in LLVM bitcode)".
  // Any number of threads may call it at once.
  std::vector<std::string> leaks(const Job& job, const Payload& payload) const;

 private:
  struct Vocabulary;
  std::unique_ptr<const Vocabulary> vocabulary_;
};

}  // namespace clpack::packer
