typedef union{__global void*p;ulong bits;}z0_p5;
typedef struct __attribute__((packed,aligned(4),may_alias)){uint m;}z0_c4_4;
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
(__global uint* v7){
goto start;
uint v9;
uint v2;
start:;
v9=((__global z0_c4_4*)v7)->m;
v2=(uint)(((int)(v9*v9))+((int)v9));
((__global z0_c4_4*)v7)->m=((uint)(((int)v2)/((int)v9)));
return ;
}
