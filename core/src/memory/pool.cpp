#include "memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <tenon/sdk/artifact.hpp>

#include "base/errors.hpp"

namespace tenon::detail {

Pool::Pool(const DeviceState& device, std::shared_ptr<tenon_context> context, std::uint64_t limit)
    : table_(device.tables.context),
      context_(std::move(context)),
      limit_(limit),
      largest_block_(device.info.max_allocation_bytes == 0 ? limit
                                                           : std::min(limit, device.info.max_allocation_bytes)) {}

Pool::Kind Pool::kind_for(std::uint64_t bytes, Access access) const {
  // Eight classes for each power of two waste at most an eighth.
  const std::uint64_t rounded = sdk::round_up(bytes, std::max<std::uint64_t>(std::bit_floor(bytes) / 8, 256));
  return {rounded <= largest_block_ ? rounded : bytes, access};
}

std::optional<tenon_memory> Pool::reuse(Kind kind) {
  const std::scoped_lock lock(mutex_);
  const auto found = free_.find(kind);
  if (found == free_.end() || found->second.empty()) return std::nullopt;
  const tenon_memory memory = found->second.back();
  found->second.pop_back();
  usage_.pooled_bytes -= kind.bytes;
  usage_.used_bytes += kind.bytes;
  return memory;
}

tenon_memory Pool::allocate(Kind kind) {
  tenon_memory memory = 0;
  check(table_.memory_allocate(context_.get(), kind.bytes, static_cast<std::uint32_t>(kind.access), &memory));
  const std::scoped_lock lock(mutex_);
  usage_.used_bytes += kind.bytes;
  return memory;
}

void Pool::give_back(Kind kind, tenon_memory memory) {
  std::unique_lock lock(mutex_);
  usage_.used_bytes -= kind.bytes;
  if (kind.bytes > largest_block_) {
    lock.unlock();
    table_.memory_free(context_.get(), memory, kind.bytes);
    return;
  }
  shrink_to(limit_ - kind.bytes);
  free_[kind].push_back(memory);
  usage_.pooled_bytes += kind.bytes;
}

void Pool::shrink_to(std::uint64_t bytes) {
  while (usage_.pooled_bytes > bytes) {
    auto& [kind, blocks] = *free_.rbegin();
    if (blocks.empty()) {
      free_.erase(std::prev(free_.end()));
    } else {
      table_.memory_free(context_.get(), blocks.back(), kind.bytes);
      blocks.pop_back();
      usage_.pooled_bytes -= kind.bytes;
    }
  }
}

void Pool::trim() {
  const std::scoped_lock lock(mutex_);
  shrink_to(0);
}

MemoryUsage Pool::usage() const {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

}  // namespace tenon::detail
