// How a process that cannot write to the shared folder, as after dropping root or on a full disk,
// still makes the command fail. It sends a datagram to an abstract socket, which has no
// permissions.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "sdk/crypto/primitives.hpp"
#include "sdk/platform/posix/descriptor.hpp"

namespace clpack::layer {

class LossAlarm {
 public:
  explicit LossAlarm(const sdk::Path& folder) {
    const std::string name = "clpack-" + sdk::to_hex(sdk::sha256(sdk::bytes_of(folder.native())));
    address_.sun_family = AF_UNIX;
    name.copy(address_.sun_path + 1, name.size());
    socket_.reset(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  }

  // The command's end.
  bool listen() { return ::bind(socket_.get(), address(), sizeof address_) == 0; }
  bool was_raised() const { return ::recv(socket_.get(), nullptr, 0, MSG_PEEK) >= 0; }

  // The layer's end.
  void raise() const { ::sendto(socket_.get(), "!", 1, 0, address(), sizeof address_); }

 private:
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&address_); }

  sockaddr_un address_{};
  sdk::Descriptor socket_;
};

}  // namespace clpack::layer
