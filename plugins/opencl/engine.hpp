#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "context.hpp"
#include "turns.hpp"

namespace tenon::opencl {

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Context& context, cl_program program, const sdk::Signature& signature);

  /// Calls `use` with a cl_kernel that has these arguments. The first queue to come gets one of its own, and needs no
  /// lock. The others share a second.
  void with_arguments(const sdk::Queue* queue, const void* arguments, const auto& use) {
    const sdk::Queue* first = first_queue_.load(std::memory_order_relaxed);
    if (first == queue || (first == nullptr && first_queue_.compare_exchange_strong(first, queue)))
      return use(bind(own_, arguments));
    const std::scoped_lock lock(shared_mutex_);
    use(bind(shared_, arguments));
  }

  /// Null with most drivers.
  const std::shared_ptr<Turns> turns;

 private:
  struct Instance {
    Instance(cl_program program, const sdk::Signature& signature)
        : handle(cl().create_kernel(program, signature.symbol.c_str())), arguments(signature.argument_bytes) {}

    KernelHandle handle;
    std::vector<std::byte> arguments;
    /// The context's count of releases when those were set, or nothing if they are not what the driver holds.
    std::optional<std::uint64_t> set_at;
  };

  /// Sets the arguments that differ from the last launch's.
  cl_kernel bind(Instance& instance, const void* arguments) const;

  const Context& context_;
  const sdk::Signature& signature_;
  std::atomic<const sdk::Queue*> first_queue_ = nullptr;
  Instance own_;
  std::mutex shared_mutex_;
  Instance shared_;
};

class Program final : public sdk::Program {
 public:
  Program(Context& context, const sdk::Source& source, tenon_stop stop);

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop stop) override;

 private:
  sdk::Artifact compile(sdk::Source source, tenon_stop stop);

  Context& context_;
  ProgramHandle handle_;
};

}  // namespace tenon::opencl
