#include "context.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "engine.hpp"
#include "queue.hpp"

namespace tenon::cpu {
namespace {

constexpr std::uint64_t huge_page = 2U << 20;
constexpr std::uint64_t stagger = 4096 + 1280;

}  // namespace

tenon_memory Context::allocate(std::uint64_t bytes, std::uint32_t /*access*/) {
  const bool is_large = bytes >= huge_page;
  void* memory = nullptr;
  // Large buffers start at different places in their first page, or equal indices would compete for one set of the
  // cache.
  const std::uint64_t skipped = is_large ? large_buffers_++ % 16 * stagger : 0;
  if (bytes + skipped < bytes ||
      posix_memalign(&memory, is_large ? huge_page : TENON_LOCAL_ALIGNMENT, bytes + skipped) != 0) {
    throw sdk::Error(TENON_OUT_OF_MEMORY, "cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  }
  if (is_large) madvise(memory, bytes + skipped, MADV_HUGEPAGE);
  return sdk::to_native(memory) + skipped;
}

void Context::free(tenon_memory memory, std::uint64_t bytes) noexcept {
  std::free(sdk::from_native<void*>(bytes >= huge_page ? memory & ~(huge_page - 1) : memory));
}

std::unique_ptr<sdk::Queue> Context::create_queue(std::uint32_t flags) {
  return std::make_unique<Queue>(device_.scheduler, flags);
}

std::unique_ptr<sdk::Program> Context::build(const sdk::Source& source, tenon_stop stop) {
  return std::make_unique<Program>(device_, source, stop);
}

sdk::Pinned Context::allocate_pinned(std::uint64_t bytes) {
  const tenon_memory memory = allocate(bytes, TENON_ACCESS_READ | TENON_ACCESS_WRITE);
  return {sdk::from_native<void*>(memory), memory};
}

std::unique_ptr<sdk::Queue> Context::import_queue(tenon_native /*native*/, std::uint32_t /*flags*/) {
  throw sdk::Error(TENON_UNSUPPORTED, "the cpu backend has no native queues; it imports host pointers only");
}

std::unique_ptr<sdk::Fence> Context::import_fence(tenon_native /*native*/) {
  throw sdk::Error(TENON_UNSUPPORTED, "the cpu backend has no native events; it imports host pointers only");
}

}  // namespace tenon::cpu
