// options: -cl-std=CL2.0
kernel void work(read_write image2d_t both, write_only image3d_t volume, image1d_array_t rows,
                 image1d_buffer_t line, image2d_array_t layers, image2d_depth_t depth) {
  int2 at = 0;
  float4 sum = read_imagef(both, at) + read_imagef(rows, at) + read_imagef(line, 1) +
               read_imagef(layers, (int4)0) + read_imagef(depth, at) + get_image_array_size(layers);
  write_imagef(both, at, sum);
  write_imagef(volume, (int4)0, sum);
}
