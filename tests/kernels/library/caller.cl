// It follows tones.cl, and gives each work-item 16 results.
kernel void work(global float* data, global float* out) {
  local float tile[64];
  local int counter;
  const int item = get_global_id(0);
  const float x = data[item];
  if (get_local_id(0) == 0) counter = 0;
  out += 16 * item;

  out[0] = group_sum(tile, item);
  count(&counter);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[1] = counter;
  out[2] = curve(x) + weigh(item) + first_weight();
  out[3] = narrow(-item % 100, 20, -item, 3, item & 1);
  out[4] = wide(-7L * item, 5UL << 40, item);
  const int3 three = vectors((int3)(-item, 3, 8), (char4)(-1, 2, -3, 4), (ulong2)(1, 2), (float8)(x));
  out[5] = three.x + 10 * three.y + 100 * three.z + shade(item & 1 ? kDark : kLight);

  const Tone tone = kTones[item & 1];
  const Tone bright = brighten(tone, (struct Pair){-2, item});
  out[6] = bright.gain + tone.gain + bright.steps.y + tone.steps.y + bright.bias;
  out[7] = flip((Bits){x}).real;

  float own[2] = {x, 0.0f};
  int nine = 0;
  out[8] = gather(data + item, kWeights + item % TONE_COUNT, tile + get_local_id(0), own, &nine);
  out[9] = own[1] + nine + *neighbour(data, item) + *table_end();
  float matrix[2][2] = {{x, 2.0f}, {3.0f, 4.0f}};
  float* row = 0;
  out[10] = trace(matrix, &row);
  out[11] = *row + twice(x) + twice((int2)(-item, 1)).x;
  out[12] = 0.5f;
  deepen((global struct Level*)(out + 12), &tone);
}
