// options: -cl-std=CL2.0
void launch_increment(global float* data) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4),
                 ^{ data[get_global_id(0)] += 1; });
}
kernel void work(global float* data) { launch_increment(data); }
