#pragma once

#include <cstdint>
#include <memory>
#include <tenon/sdk/recycling.hpp>

#include "context.hpp"

namespace tenon::opencl {

class Fence final : public sdk::Fence, public sdk::Recycled<Fence> {
 public:
  Fence(Context& context, EventHandle event) : context_(context), event_(std::move(event)) {}

  bool wait(std::uint64_t timeout_ns) override;
  [[nodiscard]] std::uint64_t nanoseconds_since(const Fence& earlier) const;
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(get()); }
  [[nodiscard]] cl_event get() const noexcept { return event_.get(); }

 private:
  Context& context_;
  EventHandle event_;
};

class Queue final : public sdk::Queue {
 public:
  Queue(Context& context, QueueHandle handle) : context_(context), handle_(std::move(handle)) {}

  void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) override;
  void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) override;
  void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
            std::uint64_t bytes) override;
  void launch(sdk::Kernel& kernel, const tenon_launch& launch) override;
  std::unique_ptr<sdk::Fence> mark() override;
  void await(sdk::Fence& fence) override;
  void finish() override;

  void fill(tenon_memory to, std::uint64_t offset, std::uint64_t bytes, tenon_bytes pattern);
  void copy_pitched(const tenon_pitched_copy& copy);
  void* map(tenon_memory memory, std::uint64_t offset, std::uint64_t bytes, std::uint32_t access);
  void unmap(tenon_memory memory, void* host);
  [[nodiscard]] tenon_native native() const noexcept { return sdk::to_native(handle_.get()); }

 private:
  void copy_box(const tenon_pitched_copy& box);
  void copy_row(const tenon_pitched_copy& row);

  /// Calls a clEnqueue function with no wait list and no event.
  void enqueue(const auto& function, auto... arguments) {
    context_.check_submission(function.unchecked(handle_.get(), arguments..., 0, nullptr, nullptr), function.name);
  }

  Context& context_;
  QueueHandle handle_;
};

}  // namespace tenon::opencl
