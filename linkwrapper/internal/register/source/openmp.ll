; Hands the device images to the OpenMP runtime before main, and takes them back at exit.

declare void @__tgt_register_lib(ptr)
declare void @__tgt_unregister_lib(ptr)
declare i32 @atexit(ptr)

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
    [{ i32, ptr, ptr } { i32 101, ptr @.omp_offloading.descriptor_reg, ptr null }]

define internal void @.omp_offloading.descriptor_reg() uwtable section ".text.startup" {
  call void @__tgt_register_lib(ptr @.omp_offloading.descriptor)
  ; Not a destructor: this must run before the runtime's plugins shut down.
  call i32 @atexit(ptr @.omp_offloading.descriptor_unreg)
  ret void
}

define internal void @.omp_offloading.descriptor_unreg() uwtable section ".text.startup" {
  call void @__tgt_unregister_lib(ptr @.omp_offloading.descriptor)
  ret void
}
