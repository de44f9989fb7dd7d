#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "device.hpp"

namespace tenon::cuda {

/// All contexts of a device live in its primary context. Their streams never wait for each other.
class Context final : public sdk::Context {
 public:
  explicit Context(Device& its_device) : device(its_device), primary(its_device.primary()) {}
  ~Context() override { primary.release_unused(); }

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t /*access*/) override { return primary.allocate(bytes); }
  void free(tenon_memory memory, std::uint64_t /*bytes*/) noexcept override { primary.free(memory); }
  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t flags) override;
  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop stop) override;

  [[nodiscard]] sdk::Pinned allocate_pinned(std::uint64_t bytes);
  void free_pinned(void* host, std::uint64_t bytes) noexcept;
  void trim_pinned() noexcept { primary.release_unused(); }

  std::unique_ptr<sdk::Queue> import_queue(tenon_native native, std::uint32_t flags);
  [[nodiscard]] std::unique_ptr<sdk::Fence> import_fence(tenon_native native) const;
  [[nodiscard]] tenon_memory import_memory(tenon_native native, std::uint64_t bytes) const;
  void forget_memory(tenon_memory /*memory*/) const noexcept {}
  void make_current() const { cu().set_current(get()); }
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(get()); }

  [[nodiscard]] CUcontext get() const noexcept { return primary.context; }

  Device& device;
  Primary& primary;

 private:
  std::mutex pinned_mutex_;
  std::map<void*, std::shared_ptr<void>> pinned_;
};

}  // namespace tenon::cuda
