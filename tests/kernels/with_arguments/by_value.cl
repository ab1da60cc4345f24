typedef struct { char tag; float weights[3]; long count; } Settings;
typedef enum { kOff, kOn } Switch;
kernel void work(global float* data, Settings settings, constant Settings* table, local float* tile,
                 Switch mode, char small, ulong wide, float4 colour, uchar2 pair) {
  int i = get_global_id(0), l = get_local_id(0);
  settings.weights[0] += table->weights[2];
  tile[l] = settings.weights[i % 3];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] += tile[63 - l] + settings.tag + settings.count + mode + small + (wide >> 40) + colour.z + pair.y;
}
