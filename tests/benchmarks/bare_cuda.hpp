// NVRTC and the CUDA driver, with no Tenon in between. They load on first use, so the program starts without them.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>
#include <tenon/sdk/library.hpp>

#include "workloads/runner.hpp"

namespace tenon::bench {

const sdk::Library& library_of(std::string_view symbol);

template <class Function>
auto checked_function(const char* symbol) {
  return [function = &library_of(symbol).get<Function>(symbol), symbol](auto... arguments) {
    if (const int status = function(arguments...); status != 0)
      throw std::runtime_error(std::string(symbol) + " failed with status " + std::to_string(status));
  };
}

#define TENON_SYMBOL_OF(function) #function
/// The library's function of that name, which throws on failure.
#define TENON_BARE(function)                                                                  \
  [](auto... arguments) {                                                                     \
    static const auto call = checked_function<decltype(function)>(TENON_SYMBOL_OF(function)); \
    call(arguments...);                                                                       \
  }

/// On the first device. Its context is current only in its turns, as it is not in an application that uses Tenon alone.
class BareCuda final : public workloads::Runner {
 public:
  /// It works on the buffers that `lender` has at each upload, since where a buffer lies can change a kernel's time by
  /// more than its code does.
  explicit BareCuda(const workloads::TenonRunner* lender = nullptr);
  ~BareCuda() override;

  [[nodiscard]] std::string describe() const override;
  void take_turn(const std::function<void()>& turn) override;
  void build(const workloads::Workload& workload) override;
  void upload(const workloads::Values& values) override;
  void launch() override;
  void finish() override { TENON_BARE(cuStreamSynchronize)(stream_); }
  void download(workloads::Values& values) override;

  [[nodiscard]] CUstream stream() const { return stream_; }

 private:
  void free_buffers();

  const workloads::TenonRunner* lender_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUfunction function_ = nullptr;
  std::array<unsigned, 3> blocks_{};
  std::array<unsigned, 3> threads_{};
  /// By parameter.
  std::vector<CUdeviceptr> buffers_;
  std::vector<std::vector<std::byte>> scalars_;
  std::vector<void*> arguments_;
};

}  // namespace tenon::bench
