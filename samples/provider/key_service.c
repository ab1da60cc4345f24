/* Holds the product key, and unwraps pack keys for a socket on its standard input. It stands for a
 * license server or a dongle, which would also check who is asking. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fractal.h"
#include "protocol.h"

int main(int argc, char** argv) {
  char* end = NULL;
  const uint64_t last_release = argc == 3 ? strtoull(argv[2], &end, 10) : 0;
  if (argc != 3 || end == argv[2] || *end != '\0') {
    fputs("usage: sample_key_service NAME.product.pem LAST_LICENSED_RELEASE\n", stderr);
    return 2;
  }

  clpack_keys* keys = NULL;
  clpack_status status = clpack_keys_create(&keys);
  if (status == CLPACK_OK) status = clpack_keys_add_product_key_file(keys, argv[1]);

  clpack_wrapped_key request;
  while (status == CLPACK_OK &&
         recv(STDIN_FILENO, &request, sizeof request, MSG_WAITALL) == (ssize_t)sizeof request) {
    struct answer answer = {CLPACK_ERROR_KEY_PROVIDER, {0}};
    /* The release is bound to the wrapped key, so a product cannot lie about it. */
    if (request.release <= last_release) {
      answer.status = (int32_t)clpack_keys_unwrap(keys, &request, answer.pack_key);
    } else {
      fputs("key service: the license does not cover this release\n", stderr);
    }
    send(STDIN_FILENO, &answer, sizeof answer, MSG_NOSIGNAL);
    wipe_answer(&answer);
  }
  clpack_keys_destroy(keys);
  return report_failure(status);
}
