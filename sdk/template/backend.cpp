// A complete Tenon backend. Its device is the calling thread: memory is host memory, the host's compiler service makes
// the code, and each command has finished when its call returns. Replace one class at a time, and let the conformance
// test tell you what broke. tenon/sdk/abi.h states what each function must do.
#include <cstring>
#include <exception>
#include <mutex>
#include <new>
#include <optional>
#include <tenon/sdk/extensions.hpp>
#include <tenon/sdk/grid.hpp>
#include <tenon/sdk/host_kernel.hpp>
#include <tenon/sdk/plugin.hpp>

namespace {

namespace sdk = tenon::sdk;

constexpr std::uint32_t max_group_size = 1024;
constexpr std::uint64_t max_local_bytes = 1 << 20;
constexpr std::align_val_t alignment{128};

/// The host has checked every range.
std::byte* address(tenon_memory memory, std::uint64_t offset) { return sdk::from_native<std::byte*>(memory + offset); }

struct Free {
  void operator()(void* memory) const noexcept { operator delete(memory, alignment); }
};

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const std::string& code, const sdk::HostVariables* variables, std::uint32_t chosen_group_size)
      : code_(code, variables), chosen_group_size_(chosen_group_size) {
    info.max_group_size = max_group_size;
    info.group_multiple = code_.abi().tile[0];
    info.local_bytes = code_.abi().local_bytes;
    info.private_bytes = code_.abi().private_bytes;
    info.max_launch_local_bytes = max_local_bytes - std::min(info.local_bytes, max_local_bytes);
  }

  /// Several queues may call it at once.
  void run(tenon_launch launch) const {
    tenon_grid& grid = launch.grid;
    if (grid.local[0] == 0) sdk::choose_local(grid, chosen_group_size_, {max_group_size, max_group_size, 64}, false);
    const std::unique_ptr<void, Free> scratch(operator new(code_.scratch_bytes(grid, launch.local_bytes), alignment));
    const std::uint64_t groups = sdk::group_count(grid, 0) * sdk::group_count(grid, 1) * sdk::group_count(grid, 2);
    for (std::uint64_t group = 0; group < groups; ++group) {
      sdk::throw_if_stopped(launch.stop, "the launch");
      code_.run(launch, scratch.get(), group, group + 1);
    }
  }

 private:
  sdk::HostKernel code_;
  std::uint32_t chosen_group_size_;
};

/// The host caches what its compiler makes.
class Program final : public sdk::Program {
 public:
  Program(sdk::Host host, const sdk::Source& source, tenon_stop stop) : host_(host) {
    sdk::Artifact built = host.compile(source, {.kind = TENON_TARGET_HOST, .architecture = "native"}, stop);
    kernels = std::move(built.kernels);
    log = std::move(built.log);
    intermediate_ = sdk::intermediate_source(source, std::move(built.intermediate));
    if (!built.variables.empty()) variables_.emplace(built.variables);
  }

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop stop) override {
    const sdk::Target target{.kind = TENON_TARGET_HOST, .architecture = "native", .kernel = kernels[index].name};
    return std::make_unique<Kernel>(host_.compile(intermediate_, target, stop).code,
                                    variables_ ? &*variables_ : nullptr, host_.integer_setting("group_size"));
  }

 private:
  sdk::Host host_;
  sdk::Source intermediate_;
  std::optional<sdk::HostVariables> variables_;
};

/// It is reached from the start, since the commands before it have finished.
class Fence final : public sdk::Fence {
 public:
  explicit Fence(std::exception_ptr earlier_failure) { failure_ = std::move(earlier_failure); }

  bool wait(std::uint64_t /*timeout_ns*/) override {
    if (failure_) std::rethrow_exception(failure_);
    return true;
  }

  [[nodiscard]] std::uint64_t nanoseconds_since(const Fence& earlier) const {
    return std::chrono::nanoseconds(time_ - earlier.time_).count();
  }

 private:
  std::exception_ptr failure_;
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// For commands that run on another thread, derive from sdk::WorkerQueue instead.
class Queue final : public sdk::Queue {
 public:
  void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) override {
    run([&] { std::memcpy(address(to, offset), from, bytes); });
  }

  void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) override {
    run([&] { std::memcpy(to, address(from, offset), bytes); });
  }

  void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
            std::uint64_t bytes) override {
    write(to, to_offset, address(from, from_offset), bytes);
  }

  void launch(sdk::Kernel& kernel, const tenon_launch& launch) override {
    run([&] { static_cast<Kernel&>(kernel).run(launch); });
  }

  std::unique_ptr<sdk::Fence> mark() override {
    const std::scoped_lock lock(mutex_);
    return std::make_unique<Fence>(failure_);
  }

  void await(sdk::Fence& fence) override {
    run([&] { fence.wait(TENON_FOREVER); });
  }

  void finish() override { mark()->wait(TENON_FOREVER); }

  void resume() override {
    const std::scoped_lock lock(mutex_);
    failure_ = nullptr;
  }

 private:
  /// A command that fails stops the queue until `resume`.
  template <class Command>
  void run(const Command& command) {
    const std::scoped_lock lock(mutex_);
    try {
      if (!failure_) command();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  std::mutex mutex_;  ///< `finish` may come from any thread.
  std::exception_ptr failure_;
};

class Context final : public sdk::Context {
 public:
  explicit Context(sdk::Host host) : host_(host) {}

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t /*access*/) override {
    if (void* memory = operator new(bytes, alignment, std::nothrow)) return sdk::to_native(memory);
    throw sdk::Error(TENON_OUT_OF_MEMORY, "cannot allocate " + std::to_string(bytes) + " bytes");
  }

  void free(tenon_memory memory, std::uint64_t /*bytes*/) noexcept override { Free()(address(memory, 0)); }

  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t /*flags*/) override { return std::make_unique<Queue>(); }

  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop stop) override {
    return std::make_unique<Program>(host_, source, stop);
  }

 private:
  sdk::Host host_;
};

class Device final : public sdk::Device {
 public:
  /// Leave at zero what the hardware does not tell.
  explicit Device(sdk::Host host) : host_(host) {
    describe({.name = "Template device", .vendor = "Acme", .driver = "1.0", .extensions = sdk::compiler_extensions()},
             {.type = TENON_DEVICE_ACCELERATOR,
              .languages = (1U << TENON_LANGUAGE_OPENCL_C) | (1U << TENON_LANGUAGE_CUDA),
              .capabilities = TENON_CAPABILITY_FP16 | TENON_CAPABILITY_FP64 | TENON_CAPABILITY_ATOMICS_64 |
                              TENON_CAPABILITY_SHARES_HOST_MEMORY | TENON_CAPABILITY_CHECKED,
              .compute_units = 1,
              .warp_width = 32,
              .max_group_size = max_group_size,
              .max_local = {max_group_size, max_group_size, 64},
              .local_memory_bytes = max_local_bytes});
  }

  std::unique_ptr<sdk::Context> create_context() override { return std::make_unique<Context>(host_); }

  /// Each is optional. Without them the host still fills, maps, copies boxes and replays graphs.
  const void* extension(std::string_view name) noexcept override {
    return name == TENON_EXTENSION_TIMING ? &sdk::timing_table<Fence> : nullptr;
  }

 private:
  sdk::Host host_;
};

/// Start the driver here. Without one, throw sdk::Error(TENON_UNAVAILABLE, "what is missing; how to get it").
sdk::Devices open_devices(sdk::Host host) {
  sdk::Devices devices;
  devices.push_back(std::make_unique<Device>(host));
  return devices;
}

}  // namespace

TENON_PLUGIN(open_devices)
