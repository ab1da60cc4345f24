// The text as it grows, and what a compiler must offer for it.
#pragma once

#include <set>
#include <unordered_set>

#include "sdk/translate/module_index.hpp"
#include "sdk/translate/text.hpp"

namespace clpack::sdk::translate {

class Output {
 public:
  Output(const ModuleIndex& module, ByteView bytes);

  // A name at file scope, which no kernel has.
  template <class... Parts>
  std::string name(const Parts&... parts) const {
    return concat(prefix_, parts...);
  }

  // True once for each name: the caller then declares it.
  bool is_new(const std::string& name) { return declared_.insert(name).second; }

  // Types, variables and small helper functions. They come before all functions of the module.
  template <class... Parts>
  void declare(const Parts&... parts) {
    const size_t before = declarations_.size();
    write(declarations_, parts...);
    charge(declarations_.size() - before);
  }

  // The caller has already charged for `body`.
  void add_function(const Text& head, const Text& body);

  void need_opencl_c_2() { language_ = 200; }
  void need_extension(std::string_view literal) { extensions_.insert(literal); }

  // Counts bytes written, or steps taken. A few instructions can stand for a vast text, so this
  // throws past a limit that is linear in the module's size.
  void charge(size_t amount);

  Translation finish() const;

 private:
  bool is_library_;
  std::string prefix_;
  size_t budget_;
  int language_ = 120;
  std::set<std::string_view> extensions_;
  std::unordered_set<std::string> declared_;
  Text declarations_;
  Text functions_;
};

}  // namespace clpack::sdk::translate
