%struct._s0 = type { float }

@__clpack_v1 = internal addrspace(2) constant %struct._s0 { float 2.000000e+00 }

define internal float @__clpack_f0() {
  %1 = load float, ptr addrspace(2) @__clpack_v1, align 4
  ret float %1
}

define spir_kernel void @work(ptr addrspace(1) %0) !kernel_arg_addr_space !0 {
  %2 = call float @__clpack_f0()
  store float %2, ptr addrspace(1) %0, align 4
  ret void
}

!0 = !{i32 1}
