/* The product sends a clpack_wrapped_key as it is, and the key service answers with this. */
#ifndef SAMPLE_PROTOCOL_H
#define SAMPLE_PROTOCOL_H

#include <clpack/clpack.h>

struct answer {
  int32_t status; /* a clpack_status */
  uint8_t pack_key[CLPACK_PACK_KEY_SIZE];
};

static inline void wipe_answer(struct answer* answer) {
  volatile uint8_t* bytes = answer->pack_key;
  for (size_t i = 0; i < sizeof answer->pack_key; ++i) bytes[i] = 0;
}

#endif
