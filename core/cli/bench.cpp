// `tenon bench`: the memory, arithmetic and launch speed that ordinary kernels get on each device.
#include <functional>
#include <numeric>

#include "commands.hpp"
#include "platform.hpp"
#include "support.hpp"
#include "timing.hpp"

namespace tenon::cli {
namespace {

constexpr const char* bench_source = R"(
__kernel void copy(__global uint4* to, __global const uint4* from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// The chains are independent, so that no multiply-add waits for the one before it.
__kernel void multiply_add(__global float* out, float factor, float term, int steps) {
  float x[CHAINS], sum = 0;
  #pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) x[chain] = get_global_id(0) + chain;
  for (int step = 0; step < steps; ++step) {
    #pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) x[chain] = x[chain] * factor + term;
  }
  #pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) sum += x[chain];
  out[get_global_id(0)] = sum;
}

__kernel void count(__global uint* launches) { ++*launches; }
)";

constexpr int chains = 12;

/// One line on a terminal, which is gone afterwards.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  void show(const std::string& line) const {
    if (visible_) std::fprintf(stderr, "\r\x1b[K%s", line.c_str());
  }

 private:
  bool visible_ = platform::is_terminal(stderr);
};

/// Every measurement checks what its kernel computed.
class Bench {
 public:
  Bench(const Engine& engine, const Context& context, Seconds length, std::function<void(const char*)> announce)
      : engine_(engine),
        context_(context),
        queue_(context.default_queue()),
        program_(context.build({bench_source, "bench.cl"}, {.defines = {std::format("CHAINS={}", chains)}})),
        length_(length),
        announce_(std::move(announce)) {}

  void measure_memory(BenchReport::Entry& entry) const {
    const DeviceInfo& device = entry.device;
    // Larger than any cache, unless the device is small. A limit of 0 is an unknown one.
    std::uint64_t bytes = 256 << 20;
    for (const std::uint64_t limit : {device.max_allocation_bytes, device.memory_bytes / 8}) {
      while (limit != 0 && bytes > limit) bytes /= 2;
    }
    std::vector<std::uint32_t> host(bytes / sizeof(std::uint32_t));
    std::iota(host.begin(), host.end(), 0);
    const auto from = context_.allocate<std::uint32_t>(host.size());
    const auto to = context_.allocate<std::uint32_t>(host.size());
    const Kernel copy = program_.kernel("copy");
    const double kilobytes = static_cast<double>(bytes) / 1e3;

    entry.upload_gb_s = kilobytes / time("upload", [&] { queue_.write(from, host); });
    entry.bandwidth_gb_s =
        2 * kilobytes / time("bandwidth", [&] { queue_.launch(copy, {.global = host.size() / 4}, to, from); });
    std::ranges::fill(host, 0);
    entry.download_gb_s = kilobytes / time("download", [&] { queue_.read(host, to); });
    std::uint32_t expected = 0;
    require(std::ranges::all_of(host, [&](std::uint32_t value) { return value == expected++; }), copy);
  }

  void measure_arithmetic(BenchReport::Entry& entry) const {
    constexpr int steps = 2048;
    const std::size_t items = std::size_t{8192} * std::max(entry.device.compute_units, 1U);
    const auto out = context_.allocate<float>(items);
    const Kernel kernel = program_.kernel("multiply_add");
    const double microseconds =
        time("arithmetic", [&] { queue_.launch(kernel, {.global = items}, out, 0.75F, 1.0F, steps); });
    entry.float_gflops = 2.0 * chains * steps * static_cast<double>(items) / microseconds / 1e3;
    // Every chain settles at term / (1 - factor).
    require(std::ranges::all_of(queue_.read(out), [](float sum) { return std::abs(sum - (4 * chains)) < 1e-3F; }),
            kernel);
  }

  void measure_launches(BenchReport::Entry& entry) const {
    constexpr int batch = 200;
    const auto counter = context_.upload(std::vector<std::uint32_t>{0});
    const Kernel kernel = program_.kernel("count");
    std::uint32_t launches = 0;
    const auto launch = [&] {
      queue_.launch(kernel, {.global = 1}, counter);
      ++launches;
    };
    entry.launch_us = time("launch", launch);
    const auto launch_batch = [&] {
      for (int index = 0; index < batch; ++index) launch();
    };
    entry.queued_launch_us = time("queued launches", launch_batch) / batch;
    require(queue_.read(counter).front() == launches, kernel);
  }

 private:
  /// The median microseconds of `submit` plus the wait for it, after one run that warms up.
  double time(const char* name, const auto& submit) const {
    announce_(name);
    const auto once = [&] {
      submit();
      queue_.finish();
    };
    once();
    std::vector<double> times;
    const auto start = std::chrono::steady_clock::now();
    while (times.size() < 3 || std::chrono::steady_clock::now() - start < length_) {
      engine_.wait_for_compiles();
      times.push_back(microseconds_of(once));
    }
    return median(std::move(times));
  }

  static void require(bool is_right, const Kernel& kernel) {
    if (!is_right) fail("the kernel '{}' gave a wrong result", kernel.name());
  }

  const Engine& engine_;
  Context context_;
  Queue queue_;
  Program program_;
  Seconds length_;
  std::function<void(const char*)> announce_;
};

BenchReport::Entry measure(const Engine& engine, const Device& device, Seconds length,
                           const std::function<void(const char*)>& announce) {
  try {
    announce("compiling");
    BenchReport::Entry entry{device.info()};
    const Bench bench(engine, device.create_context(), length, announce);
    bench.measure_memory(entry);
    bench.measure_arithmetic(entry);
    bench.measure_launches(entry);
    return entry;
  } catch (const std::runtime_error& error) {
    return {.device = device.info(), .error = error.what()};
  }
}

}  // namespace

Outcome bench(const std::vector<std::string>& selectors, Seconds length) {
  const Engine engine;
  std::vector<Device> devices = selectors.empty() ? engine.devices() : std::vector<Device>();
  // The measurements are OpenCL C. A device that takes none is a failure only where it is named.
  std::erase_if(devices, [](const Device& device) {
    return !std::ranges::contains(device.info().languages, Language::opencl_c);
  });
  for (const std::string& selector : selectors) devices.push_back(engine.device(selector));
  // Asking for the default device gives the reason that there is none.
  if (devices.empty()) devices.push_back(engine.device());

  const Progress progress;
  BenchReport report;
  std::string failure;
  for (const Device& device : devices) {
    const auto& entry = report.devices.emplace_back(measure(engine, device, length, [&](const char* step) {
      progress.show(std::format("[{}/{}] {}: {}", report.devices.size() + 1, devices.size(), device.id(), step));
    }));
    if (!entry.error.empty()) failure += std::format("{}{}: {}", failure.empty() ? "" : "\n", device.id(), entry.error);
  }
  return {report, failure};
}

}  // namespace tenon::cli
