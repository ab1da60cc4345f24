// The first of two files.
float twice(float x) {
  return 2 * x;
}