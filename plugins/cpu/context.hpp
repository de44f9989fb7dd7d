#pragma once

#include <tenon/sdk/extensions.hpp>

#include "device.hpp"

namespace tenon::cpu {

/// Device memory is host memory, so a tenon_memory is a pointer.
class Context final : public sdk::Context {
 public:
  explicit Context(Device& device) : device_(device) {}

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t access) override;
  void free(tenon_memory memory, std::uint64_t bytes) noexcept override;
  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t flags) override;
  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop stop) override;

  sdk::Pinned allocate_pinned(std::uint64_t bytes);
  void free_pinned(void* host, std::uint64_t bytes) noexcept { free(sdk::to_native(host), bytes); }

  static tenon_native native() noexcept { return 0; }
  [[noreturn]] static std::unique_ptr<sdk::Queue> import_queue(tenon_native native, std::uint32_t flags);
  [[noreturn]] static std::unique_ptr<sdk::Fence> import_fence(tenon_native native);
  static tenon_memory import_memory(tenon_native pointer, std::uint64_t /*bytes*/) { return pointer; }
  static void forget_memory(tenon_memory /*memory*/) noexcept {}
  static void make_current() {}

 private:
  Device& device_;
  std::atomic<std::uint64_t> large_buffers_ = 0;
};

}  // namespace tenon::cpu
