// What the devices of one engine share. It outlives the Engine handle for as long as any of them is in use.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/platform.hpp"
#include "base/trace.hpp"
#include "devices/backend.hpp"
#include "devices/host.hpp"

namespace tenon::detail {

class Runtime : public std::enable_shared_from_this<Runtime> {
 public:
  static std::shared_ptr<Runtime> create(const EngineOptions& options);
  explicit Runtime(const EngineOptions& options);

  /// By rank, then by name.
  [[nodiscard]] std::vector<Backend*> backends() const;
  /// Prefers a usable one to a broken one of the same name.
  [[nodiscard]] Backend* find_backend(std::string_view name) const;
  void add_backend(Manifest manifest, const tenon_plugin& tables);

  void add_context(const std::shared_ptr<ContextState>& context);
  [[nodiscard]] std::vector<std::shared_ptr<ContextState>> contexts() const;
  /// Null where tracing is off. The first call makes the file.
  std::shared_ptr<Trace> trace();

  /// Ties the runtime to this process, before a driver starts.
  void start();
  [[nodiscard]] bool forked() const noexcept { return started_ && process_.forked(); }
  void check_open() const;
  [[nodiscard]] bool closed() const noexcept { return closed_; }
  /// Waits for the work so far, or until `stop`, and writes out the trace.
  void settle(const Stop& stop) noexcept;
  void close();

  const std::shared_ptr<Services> services;
  const CompileOptions compile_defaults;

 private:
  void insert(std::unique_ptr<Backend> backend);

  mutable std::mutex mutex_;
  std::mutex closing_;
  std::vector<std::unique_ptr<Backend>> backends_;
  std::vector<std::weak_ptr<ContextState>> contexts_;
  std::shared_ptr<Trace> trace_;
  platform::ProcessMark process_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace tenon::detail
