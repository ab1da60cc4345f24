// options: -cl-std=CL2.0
int space_of(float* p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL); }
kernel void work(global float* data) {
  int i = get_global_id(0);
  local float shared;
  data[i] += (space_of(&data[i]) & 1) + (space_of(&shared) & 2);
}
