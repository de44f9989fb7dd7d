// The device, context and engine contracts as classes to derive from. Each member keeps the promises of the ABI
// function of the same name, and reports a failure by throwing sdk::Error.
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/host.hpp>
#include <tenon/sdk/source.hpp>
#include <utility>
#include <vector>

// The ABI's opaque handles are these classes' bases, so that a static_cast goes between them.
// NOLINTBEGIN(readability-identifier-naming)
struct tenon_backend {};
struct tenon_device {};
struct tenon_context {};
struct tenon_queue {};
struct tenon_fence {};
struct tenon_program {};
struct tenon_kernel {};
struct tenon_graph {};
// NOLINTEND(readability-identifier-naming)

namespace tenon::sdk {

/// Has an identity that the host holds on to, so it never moves.
template <class Handle>
class Object : public Handle {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

class Kernel : public Object<tenon_kernel> {
 public:
  tenon_kernel_info info{.struct_size = sizeof(tenon_kernel_info)};
};

class Program : public Object<tenon_program> {
 public:
  virtual std::unique_ptr<Kernel> create_kernel(std::size_t index, tenon_stop stop) = 0;

  std::vector<Signature> kernels;
  std::string log;
};

class Fence : public Object<tenon_fence> {
 public:
  /// Whether the fence was reached in time.
  virtual bool wait(std::uint64_t timeout_ns) = 0;
};

class Queue : public Object<tenon_queue> {
 public:
  virtual void write(tenon_memory to, std::uint64_t offset, const void* from, std::uint64_t bytes) = 0;
  virtual void read(void* to, tenon_memory from, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual void copy(tenon_memory to, std::uint64_t to_offset, tenon_memory from, std::uint64_t from_offset,
                    std::uint64_t bytes) = 0;
  virtual void launch(Kernel& kernel, const tenon_launch& launch) = 0;
  virtual std::unique_ptr<Fence> mark() = 0;
  virtual void await(Fence& fence) = 0;
  virtual void finish() = 0;
  /// The default suits a device on which a failure lasts.
  virtual void resume() { finish(); }
};

class Context : public Object<tenon_context> {
 public:
  virtual tenon_memory allocate(std::uint64_t bytes, std::uint32_t access) = 0;
  virtual void free(tenon_memory memory, std::uint64_t bytes) noexcept = 0;
  virtual std::unique_ptr<Queue> create_queue(std::uint32_t flags) = 0;
  virtual std::unique_ptr<Program> build(const Source& source, tenon_stop stop) = 0;
};

/// The text of a tenon_device_info.
struct DeviceNames {
  std::string name;
  std::string vendor;
  std::string driver;
  std::string architecture;
  std::vector<std::string> extensions;
};

class Device : public Object<tenon_device> {
 public:
  virtual std::unique_ptr<Context> create_context() = 0;
  /// See extensions.hpp for the tables of Tenon's own extensions.
  virtual const void* extension(std::string_view /*name*/) noexcept { return nullptr; }

  [[nodiscard]] const tenon_device_info& info() const noexcept { return info_; }

 protected:
  /// Call it from the constructor. It fills in the size and the text fields of `numbers`.
  void describe(DeviceNames names, const tenon_device_info& numbers) {
    names_ = std::move(names);
    extensions_ = StringsView(names_.extensions);
    info_ = numbers;
    info_.struct_size = sizeof info_;
    info_.name = names_.name.c_str();
    info_.vendor = names_.vendor.c_str();
    info_.driver = names_.driver.c_str();
    info_.architecture = names_.architecture.c_str();
    info_.extensions = extensions_.get();
  }

 private:
  DeviceNames names_;
  StringsView extensions_;
  tenon_device_info info_{};
};

using Devices = std::vector<std::unique_ptr<Device>>;

}  // namespace tenon::sdk
