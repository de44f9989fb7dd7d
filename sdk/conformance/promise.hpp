// A test of one promise of the ABI, and the calls that such tests share.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <tenon/sdk/artifact.hpp>

#include "subject.hpp"

namespace tenon::conformance {

using Ints = std::vector<std::int32_t>;

/// Skips the test.
struct NotClaimed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Memory {
  tenon_memory handle = 0;
  std::uint64_t bytes = 0;
};

struct Local {
  std::uint64_t bytes;
};

struct Built {
  tenon_program* program = nullptr;
  sdk::Artifact description;
};

struct Runnable {
  tenon_kernel* kernel = nullptr;
  const tenon_kernel_info* info = nullptr;
  sdk::Signature signature;
};

/// Owns what its tenon_launch points to, and overwrites it when destroyed, to show up a plugin that kept a pointer.
class Launch : public tenon_launch {
 public:
  template <class... Values>
  Launch(const Runnable& runnable, const tenon_grid& shape, const Values&... values) : Launch(runnable, shape) {
    (add(runnable, values), ...);
  }
  Launch(const Runnable& runnable, const tenon_grid& shape);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

 private:
  void add(const Runnable& runnable, const auto& value) { put(runnable, &value, sizeof value); }
  void add(const Runnable& runnable, const Memory& memory);
  void add(const Runnable& runnable, const Local& local);
  void put(const Runnable& runnable, const void* value, std::size_t size);

  alignas(128) std::array<std::byte, TENON_MAX_ARGUMENT_BYTES> block_{};
  std::array<std::uint64_t, 8> sizes_{};
  std::size_t count_ = 0;
};

/// One dimension. A local size of 0 leaves it to the plugin.
tenon_grid line(std::uint64_t global, std::uint32_t local = 0);
Ints ascending(std::size_t count, std::int32_t first = 0);
/// TENON_OK for no error. It releases the error, and throws for a malformed one.
tenon_code code_of(tenon_error* error);
/// Like `check`, but TENON_UNSUPPORTED skips the test.
void check_or_skip(tenon_error* error);
tenon_stop cancelled();
/// The first difference, without printing the whole of both.
testing::AssertionResult same(const Ints& found, const Ints& expected);

/// Starts with a context and a queue. What its members make lasts until the test has ended and all work has finished.
class Promise : public testing::Test {
 public:
  struct Place {
    const Subject* subject;
    tenon_backend* backend;
    std::size_t index;
  };

  explicit Promise(const Place& place);

 protected:
  virtual void verify() = 0;

  tenon_context* make_context(tenon_device* on = nullptr);
  /// Null means the test's own context, here and below.
  tenon_queue* make_queue(std::uint32_t flags = 0, tenon_context* in = nullptr);
  Memory allocate(std::uint64_t bytes, tenon_context* in = nullptr,
                  std::uint32_t access = TENON_ACCESS_READ | TENON_ACCESS_WRITE);
  tenon_fence* mark(tenon_queue* on);
  Ints& keep(Ints values);
  void at_end(std::function<void()> action);

  // These two do not wait.
  void write(tenon_queue* on, const Memory& to, Ints values);
  const Ints& read(tenon_queue* on, const Memory& from);
  // These do.
  void finish(tenon_queue* on) const;
  void wait(tenon_fence* fence) const;
  Memory upload(Ints values);
  Ints download(const Memory& from, tenon_queue* on = nullptr);
  [[nodiscard]] bool is_reached(tenon_fence* fence, std::uint64_t timeout_ns = 0) const;

  /// Queues copies that take a while, so that what follows is still waiting when the test looks.
  void occupy(tenon_queue* on, int copies = 8);
  /// Whether `action` can return while earlier work of `queue` is still running. It gets a fence after that work.
  bool returns_before_the_queue(const std::function<void(tenon_fence*)>& action);

  [[nodiscard]] bool takes(tenon_language language) const { return (info.languages >> language & 1) != 0; }
  Built build(const sdk::Source& source);
  Runnable create(const Built& built, const std::string& name);
  /// Holds `add(int* x, int n)`, which adds n to x[id], in a language that the device takes.
  [[nodiscard]] sdk::Source add_source() const;
  Runnable adder() { return create(build(add_source()), "add"); }
  /// From kernels.cpp.
  Runnable opencl_kernel(const std::string& name);
  void launch(tenon_queue* on, const Launch& what) const { check(engine.queue_launch(on, &what)); }

  template <class Table>
  const Table& extension(const char* name) const {
    const auto* table = static_cast<const Table*>(devices.device_extension(device, name));
    if (table == nullptr) throw NotClaimed(std::string("the device does not offer ") + name);
    if (!sdk::is_complete(table)) throw std::logic_error(std::string(name) + " is too short, or lacks a function");
    return *table;
  }

  const Subject& subject;
  const tenon_device_table& devices;
  const tenon_context_table& contexts;
  const tenon_engine_table& engine;
  tenon_backend* const backend;
  const std::size_t device_index;
  tenon_device* const device;
  const tenon_device_info info;
  tenon_context* context = nullptr;
  tenon_queue* queue = nullptr;

 private:
  void TestBody() final;
  void TearDown() final;
  [[nodiscard]] sdk::Source opencl_source() const;

  std::mutex mutex_;
  std::vector<tenon_queue*> queues_;
  std::vector<std::function<void()>> endings_;
  std::deque<Ints> kept_;
  Memory ballast_;
};

struct Registration {
  const char* suite;
  const char* name;
  const char* promise;
  Promise* (*make)(const Promise::Place&);
};

std::vector<Registration>& registrations();
bool enrol(const Registration& registration) noexcept;

}  // namespace tenon::conformance

#define TENON_PROMISE(Suite, Name, text)                                                                   \
  struct Suite##Name : Promise {                                                                           \
    using Promise::Promise;                                                                                \
    void verify() override;                                                                                \
    static const bool enrolled;                                                                            \
  };                                                                                                       \
  const bool Suite##Name::enrolled =                                                                       \
      enrol({#Suite, #Name, text, [](const Place& place) -> Promise* { return new Suite##Name(place); }}); \
  void Suite##Name::verify()
