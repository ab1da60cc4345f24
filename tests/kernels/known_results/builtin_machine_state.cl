kernel void work(global float* x) {
  ulong start = __builtin_readcyclecounter(), end = __builtin_readcyclecounter();
  x[get_global_id(0)] += __builtin_flt_rounds() + (end < start);
}
