// A copy between ordinary and pinned memory by several threads, since one alone is far slower than the bus.
#pragma once

#include <cstddef>

namespace tenon::cuda {

/// The caller copies too, and the others sleep between calls. With `past_caches`, nothing reads `to` from a cache soon.
void parallel_copy(void* to, const void* from, std::size_t bytes, bool past_caches) noexcept;

}  // namespace tenon::cuda
