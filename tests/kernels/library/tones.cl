// canary comment: a library with arguments and results of every kind.
#include "tones.h"

#define CANARY_MACRO 0.375f

typedef struct {
  float canary_field[3];
} CanaryType;

constant float kWeights[TONE_COUNT] = {0.1f, -2.5f, CANARY_MACRO};
constant Tone kTones[2] = {{1.5f, -3, (int3)(1, -2, 3)}, {0.25f, 7, (int3)(4)}};
constant uint canary_table[4] = {0x5ec2e7a1, 11, 13, 17};

__attribute__((noinline)) static float canary_helper(float canary_argument) {
  CanaryType canary_local = {{canary_argument, 2.0f, CANARY_MACRO}};
  return canary_local.canary_field[(int)canary_argument & 1] + sqrt(fabs(canary_argument));
}

float weigh(int position) { return kWeights[position % TONE_COUNT] + canary_table[position & 3] % 97; }
float curve(float canary_input) { return canary_helper(canary_input) * 3.0f; }

char narrow(char a, uchar b, short c, ushort d, bool e) { return e ? a / 2 + b : c % 7 - d; }
long wide(long a, ulong b, size_t c) { return a / 3 + (long)(b >> 33) - (long)c; }
int3 vectors(int3 a, char4 b, ulong2 c, float8 d) {
  return a / 2 + convert_int3(b.xyz) + (int)c.y + convert_int3(d.s705);
}
int shade(Shade level) { return level * 5; }

// It changes its own copy.
Tone brighten(Tone tone, struct Pair pair) {
  tone.gain *= pair.first;
  tone.steps += pair.second + tone.bias;
  return tone;
}
Bits flip(Bits bits) {
  bits.bytes[3] ^= 0x80;
  return bits;
}

float gather(global const float* a, constant float* b, local float* c, float* d, private int* e) {
  *e = 9;
  d[1] = *a;
  return *a + *b + *c + d[0];
}
global float* neighbour(global float* all, size_t item) { return all + (item ^ 1); }
constant uint* table_end(void) { return canary_table + 3; }
float trace(float (*matrix)[2], float** row) {
  *row = matrix[1];
  return matrix[0][0] + matrix[1][1];
}
struct Level {
  float canary_member;
};
void deepen(global struct Level* level, const Tone* by) { level->canary_member += by->gain; }

__attribute__((overloadable)) float twice(float x) { return 2.0f * x; }
__attribute__((overloadable)) int2 twice(int2 x) { return x + x + 1; }

float group_sum(local float* tile, float own) {
  const size_t item = get_local_id(0);
  tile[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (size_t i = 0; i < get_local_size(0); ++i) sum += tile[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}
void count(volatile local int* counter) { atomic_inc(counter); }
