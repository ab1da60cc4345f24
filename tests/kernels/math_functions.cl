kernel void work(global float* data) {
  int i = get_global_id(0), e, q;
  float x = data[i] + 0.25f, whole, c;
  float4 v = (float4)(x, x / 2, x / 3, 0.5f), parts;
  float r[] = {
      sin(x), tanpi(x / 8), acosh(x + 1), atan2(x, 2.f), cbrt(x), erfc(x), exp10(x), expm1(x),
      fdim(x, 1.f), fmod(x, 0.7f), hypot(x, 3.f), ldexp(x, 3), ldexp(v, 2).y, lgamma(x), log1p(x),
      logb(x), ilogb(x), mad(x, 2.f, 1.f), fma(x, x, x), maxmag(x, -1.5f), nextafter(x, 9.f),
      pown(x, 3), powr(x, 1.5f), rootn(x, 3), remainder(x, 0.3f), rint(x * 7), round(x * 7),
      rsqrt(x), tgamma(x), trunc(x * 7), copysign(x, -1.f), fmax(v, 0.4f).z, fmin(v, 0.4f).y,
      clamp(v, 0.2f, 0.6f).y, mix(v, v.wzyx, 0.3f).x, step(0.5f, v).y, smoothstep(0.f, 2.f, v).x,
      degrees(x), sign(x - 1), distance(v, v.yxwz), cross(v, v.yzxw).y, normalize(v.xy).x,
      fract(x, &whole), modf(v, &parts).x, frexp(x, &e), remquo(x, 0.2f, &q), sincos(x, &c),
      isnan(nan(1U)), M_PI_F * x, -x / 3};
  data[i] = r[i % (sizeof r / sizeof *r)] + whole + parts.x + e + (q & 7) + c;
}
