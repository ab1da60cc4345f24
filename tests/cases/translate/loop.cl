typedef union{__global void*p;ulong bits;}z0_p5;
typedef struct __attribute__((packed,aligned(4),may_alias)){uint m;}z0_c3_4;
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
(__global uint* v10){
goto start;
uint v13;
uint p13;
uint v14;
start:;
p13=0u;
L12:;
#pragma unroll
for(;;){
v13=p13;
if((v13<4u))goto L15;
goto L17;
L15:;
((__global z0_c3_4*)((v10+((int)v13))))->m=v13;
v14=v13+1u;
p13=v14;
C12:;}
L17:;
return ;
}
