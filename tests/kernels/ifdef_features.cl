// options: -cl-std=CL3.0
kernel void work(global float* data) {
  int i = get_global_id(0);
#if defined(cl_amd_media_ops)
  data[i] = amd_bfe((uint)i, 1U, 3U);
#elif defined(__opencl_c_pipes) && __IMAGE_SUPPORT__
  data[i] += 100;
#elif __OPENCL_VERSION__ >= CL_VERSION_2_0
  data[i] += 200;
#endif
}
