// Tenon beside the CUDA runtime and cuBLAS in one process, on a real GPU.
#include <cublas_v2.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <future>
#include <tenon/cuda/primary_context.hpp>
#include <thread>

#include "helpers.hpp"

namespace tenon::test {
namespace {

using testing::Each;

TENON_BACKEND_SUITE_ON(CudaInterop, "cuda");

constexpr int count = 1 << 16;
constexpr const char* increment = "kernel void increment(global float* x) { x[get_global_id(0)] += 1; }";

void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA library failed with status " + std::to_string(status));
}

template <class Function>
Function driver_function(const char* name) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault));
  return reinterpret_cast<Function>(address);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  check(driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent")(&context));
  return context;
}

class Blas {
 public:
  explicit Blas(cudaStream_t stream) {
    check(cublasCreate(&handle_));
    check(cublasSetStream(handle_, stream));
  }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle_); }

  void scale(float* x, float factor) const { check(cublasSscal(handle_, count, &factor, x, 1)); }
  [[nodiscard]] float mean(const float* x) const {
    float sum = 0;
    check(cublasSasum(handle_, count, x, 1, &sum));
    return sum / count;
  }

 private:
  cublasHandle_t handle_ = nullptr;
};

/// Turns zeros into 30, only if the stream keeps both libraries' work in order.
void alternate(const Queue& queue, const Buffer<float>& x, const Blas& blas) {
  const Kernel kernel = queue.context().compile(increment);
  queue.fill(x, 0.0F);
  for (int turn = 0; turn < 4; ++turn) {
    queue.launch(kernel, {.global = count}, x);
    blas.scale(x.native().as<float*>(), 2);
  }
  EXPECT_THAT(queue.read(x), Each(30));
}

TEST_P(CudaInterop, CublasUsesTenonsBufferAndStream) {
  const auto x = context.allocate<float>(count);
  const Blas blas(queue.native().as<cudaStream_t>());
  alternate(queue, x, blas);
  EXPECT_EQ(blas.mean(x.native().as<float*>()), 30);
}

TEST(CudaStartedFirst, TenonUsesCublassBufferAndStreamAndLeavesThemAlive) {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) {
    ASSERT_STRNE(std::getenv("TENON_TEST_REQUIRE_GPU"), "1");
    GTEST_SKIP() << "the CUDA runtime finds no GPU";
  }
  in_own_process([] {
    cudaStream_t stream = nullptr;
    void* memory = nullptr;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&memory, count * sizeof(float)));
    const Blas blas(stream);
    {
      const Engine engine(isolated_options());
      const Context context = engine.device("cuda:0").import_context(current_context());
      alternate(context.import_queue(stream), context.import_buffer<float>(memory, count), blas);
      engine.close();
    }
    EXPECT_EQ(blas.mean(static_cast<float*>(memory)), 30);
  });
}

TEST_P(CudaInterop, ImportsAreChecked) {
  std::vector<float> ordinary(4);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"pointer"},
                     [&] { (void)context.import_buffer<float>(ordinary.data(), 4); }));
  void* memory = nullptr;
  check(cudaMalloc(&memory, 1024));
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"bytes"}, [&] { (void)context.import_buffer<float>(memory, 1 << 20); }));
  check(cudaFree(memory));
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"per-thread"}, [&] { (void)context.import_queue(cudaStreamPerThread); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"primary"}, [&] { (void)device.import_context(ordinary.data()); }));
}

TEST_P(CudaInterop, EventsOrderWorkInBothDirections) {
  const cuda::Owned owner = cuda::PrimaryContext(context).create_stream(cuda::StreamFlags::non_blocking);
  auto* const stream = static_cast<cudaStream_t>(owner.get());
  cudaEvent_t theirs = nullptr;
  check(cudaEventCreate(&theirs));
  Gate gate(context);
  const Event held = gate.hold(queue);
  check(cudaStreamWaitEvent(stream, held.native().as<cudaEvent_t>()));
  check(cudaEventRecord(theirs, stream));
  {
    const Queue later = context.create_queue();
    later.await(context.import_event(theirs));
    const Event last = later.barrier();
    EXPECT_FALSE(last.wait_for(std::chrono::milliseconds(20)));
    gate.open();
    last.wait();
  }
  EXPECT_EQ(cudaEventQuery(theirs), cudaSuccess);
  check(cudaEventDestroy(theirs));
}

TEST_P(CudaInterop, OnlyMakeCurrentChangesTheThreadsContext) {
  std::jthread([&] {
    std::vector<float> x(4);
    engine.execute(compile(increment), {.global = 4, .device = selector}, x);
    EXPECT_EQ(current_context(), nullptr);
    context.make_current();
    EXPECT_EQ(current_context(), context.native().as<CUcontext>());
  }).join();
}

TEST_P(CudaInterop, AnotherLibrarysCaptureSurvives) {
  skip_if_the_gpu_is_serialized();
  const auto theirs = context.upload(std::vector<int>(4, 1));
  const cuda::Owned owner = cuda::PrimaryContext(context).create_stream();
  auto* const stream = static_cast<cudaStream_t>(owner.get());
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(cudaMemsetAsync(theirs.native().as<void*>(), 0, 16, stream));
  const auto work = [&] {
    const Context own = device.create_context();
    const Queue timed = own.create_queue({.profiling = true});
    const auto x = own.upload(std::vector<float>(count));
    const auto pinned = own.allocate_pinned<float>(count);
    (void)timed.launch(own.compile(increment), {.global = count}, x).duration();
    timed.read(pinned, x);
    EXPECT_EQ(pinned[0], 1);
    own.synchronize();
  };
  work();
  std::jthread(work).join();
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  std::size_t nodes = 0;
  check(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 1);
  check(cudaGraphDestroy(graph));
}

TEST_P(CudaInterop, NoVariantLoadsWhileAnotherLibrarysWorkWaitsForTheHost) {
  using namespace std::chrono_literals;
  skip_if_the_gpu_is_serialized();
  VariantWatch watch;
  const Context own = watch.engine.context(selector);
  const Kernel kernel = own.compile(increment);
  const auto x = own.upload(std::vector<float>(64));
  const auto launch_for = [&](std::chrono::seconds time) {
    for (const auto end = std::chrono::steady_clock::now() + time;
         watch.loaded == 0 && std::chrono::steady_clock::now() < end;)
      own.default_queue().launch(kernel, {.global = 64}, x).wait();
  };
  const cuda::Owned owner = cuda::PrimaryContext(own).create_stream(cuda::StreamFlags::non_blocking);
  auto* const stream = static_cast<cudaStream_t>(owner.get());
  std::promise<void> release;
  std::future<void> released = release.get_future();
  const auto hold = [](void* future) { static_cast<std::future<void>*>(future)->wait_for(10s); };
  check(cudaLaunchHostFunc(stream, hold, &released));
  launch_for(2s);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  release.set_value();
  check(cudaStreamSynchronize(stream));
  launch_for(60s);
  EXPECT_EQ(watch.loaded, 1);
}

TEST_P(CudaInterop, HostMemoryMayBeRegisteredInPart) {
  std::vector<int> values(1 << 20, 7);
  const auto x = context.allocate<int>(values.size());
  check(cudaHostRegister(values.data(), 4096, cudaHostRegisterDefault));
  for (const std::size_t size : {std::size_t{3000}, values.size()}) {
    queue.write(x.view(0, size), std::span(values).first(size));
    std::ranges::fill(std::span(values).first(size), 0);
    queue.read(std::span(values).first(size), x.view(0, size));
    EXPECT_THAT(values, Each(7));
  }
  check(cudaHostUnregister(values.data()));
}

TEST_P(CudaInterop, ThePrimaryContextDescribesItself) {
  const cuda::PrimaryContext primary(context);
  unsigned long long id = 0;
  check(driver_function<PFN_cuCtxGetId_v12000>("cuCtxGetId")(context.native().as<CUcontext>(), &id));
  EXPECT_EQ(primary.id(), id);
  EXPECT_EQ(cuda::PrimaryContext(device.create_context()).id(), id);
  EXPECT_EQ(primary.ordinal(), device.info().index);
  EXPECT_TRUE(primary.is_primary());
  EXPECT_EQ(primary.resources().multiprocessors, device.info().compute_units);
  EXPECT_TRUE(throws(ErrorKind::unsupported, {"cpu:0"}, [&] { cuda::PrimaryContext(engine.context("cpu")); }));
  context.close();
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"closed"}, [&] { primary.synchronize(); }));
}

TEST_P(CudaInterop, StreamsHaveTheirFlagsAndPriority) {
  const cuda::PrimaryContext primary(context);
  const auto describe = [](NativeHandle stream) {
    std::pair<unsigned, int> description;
    check(cudaStreamGetFlags(stream.as<cudaStream_t>(), &description.first));
    check(cudaStreamGetPriority(stream.as<cudaStream_t>(), &description.second));
    return description;
  };
  const std::pair<unsigned, int> urgent(cudaStreamNonBlocking, primary.greatest_priority());
  EXPECT_LT(primary.greatest_priority(), primary.least_priority());
  EXPECT_EQ(describe(primary.create_stream().get()), std::pair(0U, 0));
  EXPECT_EQ(describe(primary.create_stream(cuda::StreamFlags::non_blocking, urgent.second).get()), urgent);
  EXPECT_EQ(describe(context.create_queue({.priority = Priority::high}).native()), urgent);
}

TEST_P(CudaInterop, WholeContextCallsCoverOthersWork) {
  const cuda::PrimaryContext primary(context);
  const Context other = device.create_context();
  const cuda::Owned stream = primary.create_stream(cuda::StreamFlags::non_blocking);
  const auto x = context.allocate<int>(4);
  Gate gate(other);
  const Event held = gate.hold(other.default_queue());
  context.synchronize();

  const cuda::Owned everything = primary.record();
  EXPECT_EQ(cudaEventQuery(static_cast<cudaEvent_t>(everything.get())), cudaErrorNotReady);
  primary.wait(held.native());
  check(cudaMemsetAsync(x.native().as<void*>(), 0, 16, static_cast<cudaStream_t>(stream.get())));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(cudaStreamQuery(static_cast<cudaStream_t>(stream.get())), cudaErrorNotReady);

  gate.open();
  primary.synchronize();
  EXPECT_EQ(cudaEventQuery(static_cast<cudaEvent_t>(everything.get())), cudaSuccess);
  EXPECT_EQ(cudaStreamQuery(static_cast<cudaStream_t>(stream.get())), cudaSuccess);
}

}  // namespace
}  // namespace tenon::test
