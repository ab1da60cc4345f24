typedef union{__global void*p;ulong bits;}z0_p5;
typedef struct __attribute__((packed,aligned(4),may_alias)){uint m;}z0_c3_4;
#ifndef __FAST_RELAXED_MATH__
#pragma OPENCL FP_CONTRACT OFF
#endif
__kernel __attribute__((reqd_work_group_size(64,1,1))) void z0_kpopcount(__global uint* v6)__asm__("popcount");
__kernel __attribute__((reqd_work_group_size(64,1,1))) void z0_kpopcount(__global uint* v6){
goto start;
uint v8;
uint v9;
start:;
v8=((__global z0_c3_4*)v6)->m;
v9=convert_uint(popcount(v8));
((__global z0_c3_4*)v6)->m=v9;
return ;
}
