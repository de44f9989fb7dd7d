#include "context.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "engine.hpp"
#include "queue.hpp"

namespace tenon::cpu {
namespace {

constexpr std::uint64_t huge_page = 2U << 20;
constexpr std::uint64_t stagger = 4096 + 1280;

/// Not from malloc, whose heap would keep the advice and be split into ever more mappings by it.
void* map_huge_pages(std::uint64_t bytes) {
  const std::uint64_t wanted = sdk::round_up(bytes, getpagesize());
  void* mapped = mmap(nullptr, wanted + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::uint64_t lead = sdk::round_up(sdk::to_native(mapped), huge_page) - sdk::to_native(mapped);
  char* const start = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + wanted, huge_page - lead);
  madvise(start, wanted, MADV_HUGEPAGE);
  return start;
}

}  // namespace

tenon_memory Context::allocate(std::uint64_t bytes, std::uint32_t /*access*/) {
  // Large buffers start at different places in their first page, or equal indices would compete for one set of the
  // cache.
  const bool is_large = bytes >= huge_page;
  const std::uint64_t skipped = is_large ? large_buffers_++ % 16 * stagger : 0;
  void* memory = nullptr;
  if (bytes < INT64_MAX) {
    memory = is_large ? map_huge_pages(bytes + skipped)
                      : std::aligned_alloc(TENON_LOCAL_ALIGNMENT, sdk::round_up(bytes, TENON_LOCAL_ALIGNMENT));
  }
  if (memory == nullptr)
    throw sdk::Error(TENON_OUT_OF_MEMORY, "cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  return sdk::to_native(memory) + skipped;
}

void Context::free(tenon_memory memory, std::uint64_t bytes) noexcept {
  if (bytes < huge_page) return std::free(sdk::from_native<void*>(memory));
  const std::uint64_t skipped = memory % huge_page;
  munmap(sdk::from_native<void*>(memory - skipped), bytes + skipped);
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
