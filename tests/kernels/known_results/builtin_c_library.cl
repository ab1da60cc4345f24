kernel void work(global float* x) {
  int i = get_global_id(0), quotient;
  float v = x[i], whole, sine, cosine;
  float part = __builtin_modff(v, &whole);
  __builtin_sincosf(v, &sine, &cosine);
  float rest = __builtin_remquof(i, 64.5f, &quotient);
  x[i] = __builtin_cbrtf(v) + __builtin_hypotf(v, 2) + __builtin_log1pf(v) + __builtin_asinhf(v) +
         __builtin_scalbnf(v, 3) + __builtin_ilogbf(i + 1) + (long)__builtin_llrintf(i + 0.25f) +
         part + 3 * whole + sine + 2 * cosine + rest + quotient;
}
