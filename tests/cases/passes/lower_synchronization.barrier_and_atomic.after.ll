declare void @_Z7barrierj(i32)

define i32 @count(ptr addrspace(1) %counter, i32 %flags) {
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  call void @_Z21__spirv_MemoryBarrierii(i32 1, i32 784)
  %1 = call i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %counter, i32 1, i32 0, i32 1)
  call void @_Z21__spirv_MemoryBarrierii(i32 1, i32 784)
  ret i32 %1
}

declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

declare void @_Z21__spirv_MemoryBarrierii(i32, i32)

declare i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
