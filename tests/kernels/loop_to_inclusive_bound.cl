// One work-item of each group fills a part of the group's floats, and must leave the rest alone.
kernel void work(global float* x) {
  if (get_local_id(0) != 0) return;
  global float* row = x + get_global_id(0);
  int last = 9 + (int)row[63];
  for (int i = 0; i <= last; i++) row[i] = i;
}
