; What sets CUDA apart from HIP.

declare void @__cudaRegisterFatBinaryEnd(ptr)

define internal i1 @.cuda.is_ours(i16 %kind) uwtable section ".text.startup" {
  %ours = icmp eq i16 %kind, 2
  ret i1 %ours
}

; CUDA 12 has no surface or texture references.
define internal void @.cuda.reference_reg(ptr, i32, ptr, ptr, i32, i32, i32) uwtable section ".text.startup" {
  ret void
}

define internal void @.cuda.finish(ptr %handle) uwtable section ".text.startup" {
  call void @__cudaRegisterFatBinaryEnd(ptr %handle)
  ret void
}
