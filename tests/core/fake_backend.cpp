#include "fake_backend.hpp"

#include <tenon/sdk/plugin.hpp>
#include <tenon/sdk/worker_queue.hpp>

namespace tenon::test {
namespace {

FakeRecord* record = nullptr;

class FakeQueue final : public sdk::WorkerQueue {
  void write(tenon_memory, std::uint64_t, const void*, std::uint64_t) override {}
  void read(void*, tenon_memory, std::uint64_t, std::uint64_t) override {}
  void copy(tenon_memory, std::uint64_t, tenon_memory, std::uint64_t, std::uint64_t) override {}
  void launch(sdk::Kernel&, const tenon_launch&) override { submit(record->during_launch); }
};

class FakeProgram final : public sdk::Program {
  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t, tenon_stop) override {
    return std::make_unique<sdk::Kernel>();
  }
};

class FakeContext final : public sdk::Context {
 public:
  explicit FakeContext(sdk::Host host) : host_(host) {}

  tenon_memory allocate(std::uint64_t bytes, std::uint32_t /*access*/) override {
    if (record->allocated + bytes > fake_memory_bytes) throw sdk::Error(TENON_OUT_OF_MEMORY, "the fake is full");
    return record->allocated += bytes;
  }
  void free(tenon_memory /*memory*/, std::uint64_t bytes) noexcept override { record->allocated -= bytes; }
  std::unique_ptr<sdk::Queue> create_queue(std::uint32_t /*flags*/) override { return std::make_unique<FakeQueue>(); }

  std::unique_ptr<sdk::Program> build(const sdk::Source& source, tenon_stop stop) override {
    auto program = std::make_unique<FakeProgram>();
    program->kernels = {{.name = "k"}};
    program->log = host_
                       .cached(host_.text_setting("driver"), source, stop,
                               [&] {
                                 record->source = source;
                                 ++record->builds;
                                 record->during_build();
                                 return sdk::Artifact{.log = source.text};
                               })
                       .log;
    return program;
  }

 private:
  sdk::Host host_;
};

class FakeDevice final : public sdk::Device {
 public:
  FakeDevice(sdk::Host host, const std::string& text) : host_(host) {
    const std::string name = text.substr(text.find(' ') + 1);
    const int type = text.starts_with("gpu")   ? TENON_DEVICE_GPU
                     : text.starts_with("cpu") ? TENON_DEVICE_CPU
                                               : TENON_DEVICE_ACCELERATOR;
    tenon_device_info numbers{.type = static_cast<tenon_device_type>(type),
                              .languages = 1U << TENON_LANGUAGE_OPENCL_C,
                              .memory_bytes = fake_memory_bytes};
    std::memcpy(numbers.uuid, name.data(), std::min(name.size(), sizeof numbers.uuid));
    describe({.name = name}, numbers);
  }

  std::unique_ptr<sdk::Context> create_context() override { return std::make_unique<FakeContext>(host_); }

 private:
  sdk::Host host_;
};

sdk::Devices open_fake(sdk::Host host) {
  ++record->opened;
  record->during_open();
  sdk::Devices devices;
  for (const std::string& text : host.list_setting("devices")) {
    if (text == "broken") throw sdk::Error(TENON_INTERNAL, "the firmware does not answer");
    devices.push_back(std::make_unique<FakeDevice>(host, text));
  }
  return devices;
}

}  // namespace

void add_fake_backend(const Engine& engine, const std::string& name, const std::string& devices, int rank) {
  engine.register_backend(name, sdk::plugin_tables<open_fake>,
                          "rank: " + std::to_string(rank) + "\nsettings:\n  driver: {type: string, default: one}\n" +
                              "  devices: {type: string_list, default: " + devices + "}");
}

CoreTest::CoreTest() {
  record = &fake;
  fake.during_open = fake.during_build = fake.during_launch = [] {};
  for (const char* name :
       {"TENON_CONFIG", "TENON_DEVICE", "TENON_CACHE_DIR", "TENON_LOG", "TENON_PLUGIN_PATH", "XDG_CACHE_HOME",
        "LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    set(name, std::nullopt);
  }
  set("HOME", home.path());
  set("XDG_CONFIG_HOME", home.path() / "config");
  home.write("etc/tenon.yaml", "backends: {cuda: {enabled: false}, opencl: {enabled: false}}");
}

Engine CoreTest::layered(std::vector<SettingOverride> settings) const {
  return Engine({.settings = std::move(settings), .system_directory = home.path() / "etc"});
}

Engine CoreTest::configured(const std::string& yaml) const {
  home.write("config/tenon/tenon.yaml", yaml);
  Engine engine = layered();
  add_fake_backend(engine);
  return engine;
}

void CoreTest::set(const std::string& variable, const std::optional<std::string>& value) {
  variables_[variable].emplace(variable, value);
}

Setting setting_of(const Engine& engine, const std::string& key) {
  for (const Setting& setting : engine.configuration()) {
    if (setting.key == key) return setting;
  }
  throw std::runtime_error("there is no setting " + key);
}

std::string log_of(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}

}  // namespace tenon::test
