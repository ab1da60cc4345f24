; Flags that are known only at run time fence both kinds of memory (784 is 0x310).
; An atomic's order becomes a fence on each side.
declare void @_Z7barrierj(i32)

define i32 @count(ptr addrspace(1) %counter, i32 %flags) {
  call void @_Z7barrierj(i32 %flags)
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 seq_cst
  ret i32 %old
}
