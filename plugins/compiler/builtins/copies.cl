// Asynchronous copies, which the group shares out and makes at once, and prefetches.

static size_t place_in_group(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
static size_t group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

#define COPY(T, to_space, from_space, to_stride, from_stride)                                                     \
  BUILTIN event_t async_work_group_strided_copy(to_space T* to, const from_space T* from, size_t count,           \
                                                size_t stride, event_t event) {                                   \
    for (size_t i = place_in_group(); i < count; i += group_size()) to[i * to_stride] = from[i * from_stride];    \
    return event;                                                                                                 \
  }                                                                                                               \
  BUILTIN event_t async_work_group_copy(to_space T* to, const from_space T* from, size_t count, event_t event) {  \
    return async_work_group_strided_copy(to, from, count, 1, event);                                              \
  }

#define COPIES_OF_SIZE(n, T)               \
  COPY(T##n, __local, __global, 1, stride) \
  COPY(T##n, __global, __local, stride, 1) \
  BUILTIN void prefetch(const __global T##n* p, size_t count) {}
#define COPIES(T) EACH_SIZE(COPIES_OF_SIZE, T)

EACH_INTEGER(COPIES)
COPIES(half)
COPIES(float)
COPIES(double)

// Clang's two ways of declaring the built-ins disagree on this pointer's address space.
void wait_for_private_events(int count, event_t* events) __asm("_Z17wait_group_eventsiP9ocl_event");
void wait_for_private_events(int count, event_t* events) { __tenon_barrier(); }
void wait_for_generic_events(int count, event_t* events) __asm("_Z17wait_group_eventsiPU9CLgeneric9ocl_event");
void wait_for_generic_events(int count, event_t* events) { __tenon_barrier(); }
