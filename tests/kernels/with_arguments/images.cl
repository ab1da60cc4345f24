constant sampler_t kSmooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
float4 fetch(read_only image2d_t image, sampler_t how, float2 at) { return read_imagef(image, how, at); }
kernel void work(read_only image2d_t colours, read_only image2d_t counts, read_only image3d_t volume,
                 sampler_t given, write_only image2d_t out, write_only image2d_t out_counts) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 unit = convert_float2(at) / convert_float2(get_image_dim(colours));
  float4 sum = fetch(colours, kSmooth, unit * 1.7f) + fetch(colours, given, convert_float2(at) - 2) +
               read_imagef(colours, nearest, at + 3) + read_imagef(colours, at) +
               read_imagef(volume, nearest, (int4)(at, 1, 0));
  sum.w += get_image_width(out) + get_image_depth(volume) +
           (get_image_channel_order(colours) == CLK_RGBA) +
           2 * (get_image_channel_data_type(counts) == CLK_UNSIGNED_INT32);
  write_imagef(out, at, sum);
  write_imageui(out_counts, at, read_imageui(counts, nearest, at) + 0x80000000U);
}
