// The device's memory. Its addresses mean nothing to the host, and every access is checked.
#pragma once

#include <map>
#include <mutex>
#include <tenon/sdk/artifact.hpp>
#include <vector>

namespace coprocessor {

namespace sdk = tenon::sdk;

class Memory {
 public:
  explicit Memory(std::uint64_t capacity) : free_(capacity) {}

  tenon_memory allocate(std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > free_) throw sdk::Error(TENON_OUT_OF_MEMORY, "only " + std::to_string(free_) + " bytes are free");
    blocks_.emplace(next_, bytes);
    free_ -= bytes;
    return std::exchange(next_, sdk::round_up(next_ + bytes + 1, 128));
  }

  void release(tenon_memory address) {
    const std::scoped_lock lock(mutex_);
    free_ += blocks_.extract(address).mapped().size();
  }

  std::uint64_t free_bytes() {
    const std::scoped_lock lock(mutex_);
    return free_;
  }

  std::byte* find(tenon_memory address, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto block = blocks_.lower_bound(address);
    if (block == blocks_.end() || address - block->first + bytes > block->second.size())
      throw sdk::Error(TENON_KERNEL_FAULT, "the device has no memory at " + std::to_string(address));
    return &block->second[address - block->first];
  }

 private:
  std::mutex mutex_;
  std::uint64_t free_;
  tenon_memory next_ = 128;
  std::map<tenon_memory, std::vector<std::byte>, std::greater<>> blocks_;
};

}  // namespace coprocessor
