// To LLVM such a struct is an ordinary one, though it lies at any address.
// wrong from source on clover rusticl: unaligned words of local memory are misplaced
typedef struct __attribute__((packed)) { uint weight; uchar4 colour; } Record;
kernel void work(global float* data) {
  uint i = get_global_id(0), l = get_local_id(0);
  local uchar stream[1 + 64 * sizeof(Record)] __attribute__((aligned(16)));
  local Record* records = (local Record*)(stream + 1);
  records[l].weight = i * 77;
  records[l].colour = (uchar4)(1, 2, 3, i);
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar4 colour = records[63 - l].colour;
  data[i] = records[l ^ 1].weight + colour.y + colour.w + stream[l + 1];
}
