// Long enough that clang copies each from constant memory, one in words and one in bytes.
#define TEN(n) n, n + 3, n * 2, 7, n + 1, 0, 9, n, 4, n + 5
kernel void work(global float* data) {
  uint i = get_global_id(0);
  uint words[40] = {TEN(1), TEN(200), TEN(30000), TEN(44)};
  uchar bytes[31] = {TEN(2), TEN(50), TEN(90), 6};
  words[i % 7] += i;
  bytes[i % 5] ^= i;
  data[i] = words[i % 40] + bytes[i % 31];
}
