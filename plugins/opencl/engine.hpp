#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "context.hpp"

namespace tenon::opencl {

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Context& context, cl_program program, const sdk::Signature& signature);

  /// Sets the arguments that differ from the last launch's. They belong to the caller while it holds the lock.
  [[nodiscard]] std::unique_lock<std::mutex> bind(const void* arguments);
  [[nodiscard]] cl_kernel get() const noexcept { return handle_.get(); }

 private:
  const Context& context_;
  const sdk::Signature& signature_;
  KernelHandle handle_;

  std::mutex mutex_;
  std::vector<std::byte> bound_;
  /// The context's count of releases when `bound_` was set, or nothing if it is not what the driver holds.
  std::optional<std::uint64_t> bound_at_;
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
