#pragma once

#define TONE_COUNT 4

typedef struct {
  float gain;
  char bias;
  int3 steps;
} Tone;

struct Pair {
  short first, second;
};

struct Level;  // opaque

typedef union {
  float real;
  uchar bytes[4];
} Bits;

typedef enum { kDark = -1, kLight = 2 } Shade;

extern constant float kWeights[TONE_COUNT];
extern constant Tone kTones[2];

float weigh(int position);

static inline float first_weight(void) { return weigh(0); }
