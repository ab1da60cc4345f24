; Only the kernel keeps its name, and what it does not use goes.
%struct.Recipe = type { float }
@secret_table = addrspace(2) constant %struct.Recipe { float 2.0 }

define float @secret_helper() {
  %secret_value = load float, ptr addrspace(2) @secret_table
  ret float %secret_value
}

define void @unused_helper() {
  ret void
}

define spir_kernel void @work(ptr addrspace(1) %secret_argument) !kernel_arg_addr_space !{i32 1} {
  %result = call float @secret_helper()
  store float %result, ptr addrspace(1) %secret_argument
  ret void
}
