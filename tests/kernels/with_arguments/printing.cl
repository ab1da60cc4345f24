kernel void work(global float* data) {
  if (get_global_id(0) != 7) return;
  printf("plain\n");
  printf("%d %5.2f %s %c %#x %lu\n", -3, data[7], "text", 'k', 255U, 1UL << 40);
  printf("%v4hld %.1v2hlf\n", (int4)(1, 2, 3, 4), (float2)(0.5f, 1.5f));
}
