// A thread's asynchronous copies to shared memory. They are done at once.
#pragma once

__TENON_INLINE void __pipeline_memcpy_async(void* __to, const void* __from, size_t __bytes, size_t __zeros = 0) {
  memcpy(__to, __from, __bytes - __zeros);
  memset((char*)__to + __bytes - __zeros, 0, __zeros);
}
__TENON_INLINE void __pipeline_commit() {}
__TENON_INLINE void __pipeline_wait_prior(size_t) {}
