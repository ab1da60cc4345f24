// Drivers keep a kernel's name with its code. CANARY is one name in the pack and another from source,
// so a file that has the first shows that a driver has kept packed code. SALT changes no result. It
// makes each run's code new, or a driver that has kept it before would write nothing.
kernel void CANARY(global float* x) {
  const size_t i = get_global_id(0);
  x[i] = x[i] == SALT ? 0.0f : 2.0f * x[i] + 1.0f;
}
