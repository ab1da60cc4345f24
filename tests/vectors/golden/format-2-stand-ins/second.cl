#include "offset.h"

kernel void work(global float* x) {
  x[get_global_id(0)] = twice(x[get_global_id(0)]) * FACTOR + OFFSET;
}
