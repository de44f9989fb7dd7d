// Runs a workload on some runtime.
#pragma once

#include <functional>
#include <string>
#include <tenon/tenon.hpp>

#include "workload.hpp"

namespace tenon::workloads {

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// The device and its driver.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Calls `turn`, in which the members below may be used.
  virtual void take_turn(const std::function<void()>& turn) { turn(); }
  virtual void build(const Workload& workload) = 0;
  /// Copies the arguments to the device, and waits.
  virtual void upload(const Values& values) = 0;
  virtual void launch() = 0;
  virtual void finish() = 0;
  /// Overwrites the buffers among `values`.
  virtual void download(Values& values) = 0;
};

class TenonRunner final : public Runner {
 public:
  explicit TenonRunner(const Context& context, CompileOptions compile = {})
      : queue_(context.default_queue()), compile_(std::move(compile)) {}

  [[nodiscard]] std::string describe() const override;
  void build(const Workload& workload) override;
  void upload(const Values& values) override;
  void launch() override { queue_.launch(kernel_, options_, arguments_); }
  void finish() override { queue_.finish(); }
  void download(Values& values) override;

  [[nodiscard]] const Signature& signature() const { return kernel_.signature(); }
  /// By parameter, from the last upload.
  [[nodiscard]] const std::vector<AnyBuffer>& buffers() const { return buffers_; }

 private:
  Queue queue_;
  CompileOptions compile_;
  Kernel kernel_;
  LaunchOptions options_;
  Arguments arguments_;
  /// By parameter.
  std::vector<AnyBuffer> buffers_;
};

}  // namespace tenon::workloads
