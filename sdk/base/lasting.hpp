#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace clpack::sdk {

// The process's one State. It is never destroyed, because a host's static destructors may still
// call OpenCL or the SDK. Its room is static, so that releasing a program need not allocate.
template <class State>
State& lasting() {
  alignas(State) static std::array<std::byte, sizeof(State)> room;
  static auto* const state = new (room.data()) State;
  return *state;
}

}  // namespace clpack::sdk
