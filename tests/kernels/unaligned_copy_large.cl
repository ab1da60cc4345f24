// wrong from source on clover: it copies unaligned bytes as words
typedef struct { uchar b[301]; } Big;
kernel void work(global float* x) {
  local Big tile[2];
  int k = get_local_id(0);
  if (k == 0) { for (int n = 0; n < 301; ++n) tile[1].b[n] = n * 7; }
  barrier(CLK_LOCAL_MEM_FENCE);
  Big own = tile[1];
  x[get_global_id(0)] = own.b[k * 4] + own.b[300];
}
