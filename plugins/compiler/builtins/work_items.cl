// Ids, sizes, barriers and fences.

#define BY_AXIS(name, primitive, outside) \
  BUILTIN size_t name(uint axis) {        \
    return axis == 0 ? primitive(0) : axis == 1 ? primitive(1) : axis == 2 ? primitive(2) : outside; \
  }

BY_AXIS(get_global_id, __tenon_global_id, 0)
BY_AXIS(get_global_size, __tenon_global_size, 1)
BY_AXIS(get_global_offset, __tenon_global_offset, 0)
BY_AXIS(get_local_id, __tenon_local_id, 0)
BY_AXIS(get_local_size, __tenon_local_size, 1)
BY_AXIS(get_group_id, __tenon_group_id, 0)

BUILTIN size_t get_num_groups(uint axis) { return get_global_size(axis) / get_local_size(axis); }
BUILTIN uint get_work_dim(void) { return __tenon_dimensions(0); }

BUILTIN void barrier(cl_mem_fence_flags flags) { __tenon_barrier(); }

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  const bool is_global = (flags & CLK_GLOBAL_MEM_FENCE) != 0;
  if (__tenon_is_ptx()) {
    is_global ? __nvvm_membar_gl() : __nvvm_membar_cta();
  } else {
    is_global ? __atomic_thread_fence(__ATOMIC_SEQ_CST) : __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
