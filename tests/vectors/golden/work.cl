float shape(float value) {
  for (int step = 0; step < STEPS; ++step) value = value * 2.0f + 1.0f;
  return value > 100.0f ? value - 100.0f : value;
}

kernel void work(global float* data) {
  const size_t i = get_global_id(0);
  data[i] = shape(data[i]) * GAIN + OFFSET;
}
