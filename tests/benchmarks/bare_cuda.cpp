// Launch overhead beside the CUDA driver's own calls.
#include <cuda.h>

#include <stdexcept>
#include <tenon/sdk/library.hpp>

#include "overhead.hpp"

namespace tenon::bench {
namespace {

// One thread adds 1 to a counter, which at the end shows whether every launch ran.
constexpr const char* count_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry count(.param .u64 counter) {
  .reg .u64 %address;
  ld.param.u64 %address, [counter];
  red.global.add.u64 [%address], 1;
  ret;
})";

class Driver {
 public:
  template <class Function>
  auto function(const char* symbol) const {
    return [pointer = &library_.get<Function>(symbol), symbol](auto... arguments) {
      if (const CUresult status = pointer(arguments...); status != CUDA_SUCCESS) {
        throw std::runtime_error(std::string(symbol) + " failed with status " + std::to_string(status));
      }
    };
  }

 private:
  const sdk::Library& library_ = sdk::load_driver("libcuda.so.1", "install the NVIDIA driver");
};

}  // namespace

std::vector<Overhead> cuda_overhead(const Engine& engine, double seconds) {
  const Context context = engine.context("cuda");
  const Queue queue = context.default_queue();
  const Kernel kernel = context.compile(count_ptx);
  const auto counter = context.upload(std::vector<std::uint64_t>(1));
  std::uint64_t launches = 0;
  const auto launch_on = [&](const Queue& target) { target.launch(kernel, {.global = 1, .local = 1}, counter); };
  const Graph chain = queue.record([&](const Queue& recorder) {
    for (int index = 0; index < chain_length; ++index) launch_on(recorder);
  });
  const Launcher tenon{[&] { launch_on(queue), ++launches; }, [&] { queue.finish(); }};
  const Launcher graph{[&] { ++launches; }, [&] { queue.replay(chain), queue.finish(); }};

  const Driver cuda;
  const auto launch = cuda.function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  const auto synchronize = cuda.function<decltype(cuStreamSynchronize)>("cuStreamSynchronize");
  const auto set_current = cuda.function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  const Queue other = context.create_queue();
  auto* const stream = other.native().as<CUstream>();
  auto address = counter.native().as<CUdeviceptr>();
  std::array<void*, 1> arguments{&address};
  CUfunction function = nullptr;
  // The context is current only in the driver's turns, as it is not in an application that uses Tenon alone.
  const Launcher driver{[&] { launch(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.data(), nullptr), ++launches; },
                        [&] { synchronize(stream); },
                        [&](const std::function<void()>& turn) {
                          set_current(context.native().as<CUcontext>());
                          turn();
                          set_current(nullptr);
                        }};
  driver.around([&] {
    CUmodule module = nullptr;
    cuda.function<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module, count_ptx);
    cuda.function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&function, module, "count");
  });

  std::vector<Overhead> rows{compare_launches("cuda, launch and wait", tenon, driver, 1, seconds),
                             compare_launches("cuda, chain", tenon, driver, chain_length, seconds),
                             compare_launches("cuda, chain as a graph", graph, driver, chain_length, seconds)};
  if (queue.read(counter).front() != launches) throw std::runtime_error("not every launch on cuda ran exactly once");
  return rows;
}

}  // namespace tenon::bench
