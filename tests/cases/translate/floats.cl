typedef union{__global void*p;ulong bits;}z0_p5;
typedef struct __attribute__((packed,aligned(4),may_alias)){float m;}z0_c4_4;
static inline float z0_muladd_float(float a,float b,float c){return a*b+c;}
#ifndef __FAST_RELAXED_MATH__
#pragma OPENCL FP_CONTRACT OFF
#endif
__kernel void 
#ifdef work
#pragma push_macro("work")
#undef work
work
#pragma pop_macro("work")
#else
work
#endif
(__global float* v8){
goto start;
float v10;
start:;
v10=((__global z0_c4_4*)v8)->m;
((__global z0_c4_4*)v8)->m=(((z0_muladd_float(v10,v10,as_float(1036831949u)))*v10)+v10);
return ;
}
