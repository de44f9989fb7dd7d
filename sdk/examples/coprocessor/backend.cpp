// A simulated coprocessor: memory of its own, a thread for each queue, and its own kernel format.
#include <atomic>
#include <tenon/sdk/extensions.hpp>
#include <tenon/sdk/plugin.hpp>
#include <tenon/sdk/worker_queue.hpp>

#include "counters.h"
#include "kernel.hpp"

namespace coprocessor {
namespace {

struct Hardware {
  void transfer(void* to, const void* from, std::uint64_t bytes) const {
    std::this_thread::sleep_for(latency);
    std::memcpy(to, from, bytes);
  }

  Memory memory;
  std::chrono::microseconds latency;
  std::atomic<std::uint64_t> work_items = 0;
};

class Queue final : public sdk::WorkerQueue {
 public:
  explicit Queue(Hardware& hardware) : hardware_(hardware) {}

  void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) override {
    submit([=, this] { hardware_.transfer(hardware_.memory.find(to + offset, bytes), from, bytes); });
  }

  void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) override {
    submit([=, this] { hardware_.transfer(to, hardware_.memory.find(from + offset, bytes), bytes); });
  }

  void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
            std::uint64_t bytes) override {
    write(to, to_offset, hardware_.memory.find(from + from_offset, bytes), bytes);
  }

  void launch(sdk::Kernel& kernel, const tenon_launch& launch) override {
    if (launch.grid.dimensions != 1) throw sdk::Error(TENON_UNSUPPORTED, "the coprocessor has only one dimension");
    const auto& mine = static_cast<Kernel&>(kernel);
    submit(launch, mine.code.signature, [this, &mine](const tenon_launch& copy) {
      for (std::uint64_t item = 0; item < copy.grid.global[0]; ++item, ++hardware_.work_items) {
        sdk::throw_if_stopped(copy.stop, "the launch");
        mine.run(copy, hardware_.memory, copy.grid.offset[0] + item);
      }
    });
  }

 private:
  Hardware& hardware_;
};

class Context final : public sdk::Context {
 public:
  explicit Context(Hardware& hardware) : hardware_(hardware) {}

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t /*access*/) override {
    return hardware_.memory.allocate(bytes);
  }
  void free(tenon_memory memory, std::uint64_t /*bytes*/) noexcept override { hardware_.memory.release(memory); }
  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t /*flags*/) override {
    return std::make_unique<Queue>(hardware_);
  }
  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop /*stop*/) override {
    return std::make_unique<Program>(source);
  }

 private:
  Hardware& hardware_;
};

class Device final : public sdk::Device {
 public:
  explicit Device(sdk::Host host)
      : hardware_{Memory(host.integer_setting("memory")), std::chrono::microseconds(host.integer_setting("latency"))} {
    describe(
        {.name = "Simulated coprocessor"},
        {.type = TENON_DEVICE_ACCELERATOR, .languages = 1U << TENON_LANGUAGE_NATIVE, .memory_bytes = free_bytes()});
  }

  std::unique_ptr<sdk::Context> create_context() override { return std::make_unique<Context>(hardware_); }
  std::uint64_t free_bytes() { return hardware_.memory.free_bytes(); }

  const void* extension(std::string_view name) noexcept override {
    static constexpr coprocessor_counters_table counters{
        sizeof counters,
        [](tenon_device* device) { return static_cast<Device*>(device)->hardware_.work_items.load(); }};
    if (name == COPROCESSOR_EXTENSION_COUNTERS) return &counters;
    if (name == TENON_EXTENSION_MEMORY_STATUS) return &sdk::memory_status_table<Device>;
    if (name == TENON_EXTENSION_TIMING) return &sdk::timing_table<sdk::WorkerFence>;
    return nullptr;
  }

 private:
  Hardware hardware_;
};

sdk::Devices open_devices(sdk::Host host) {
  sdk::Devices devices;
  devices.push_back(std::make_unique<Device>(host));
  return devices;
}

}  // namespace
}  // namespace coprocessor

TENON_PLUGIN(coprocessor::open_devices)
