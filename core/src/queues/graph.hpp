// Recorded commands, replayed by the plugin where it has graphs, and else issued again one by one.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <tenon/context.hpp>
#include <tenon/sdk/arguments.hpp>
#include <vector>

#include "compile/program.hpp"
#include "queues/transfer.hpp"

namespace tenon::detail {

class GraphState {
 public:
  explicit GraphState(Context context) : context_(std::move(context)) {}

  void add(const Transfer& transfer);
  void add(const Kernel& kernel, const LaunchOptions& options, std::span<const ArgumentView> arguments);
  void end_recording();

  Event replay(QueueState& queue);
  void set_argument(std::size_t launch, std::size_t position, const Argument& argument);
  [[nodiscard]] const sdk::Signature& signature(std::size_t launch) const {
    return launch_at(launch).binding->signature;
  }
  [[nodiscard]] std::size_t launch_count() const { return launches_.size(); }
  [[nodiscard]] bool is_native();

 private:
  /// Owns what its `launch` points to.
  struct Packed {
    Arguments arguments;
    sdk::LaunchData data;
    tenon_launch launch;
  };

  struct Launch {
    Kernel kernel;
    const Binding* binding;
    LaunchOptions options;
    Packed packed;
    std::size_t step;  ///< Unless it is empty.
  };

  /// One of the two is set.
  struct Step {
    const tenon_launch* launch;
    const Transfer* transfer;
  };

  [[nodiscard]] const Launch& launch_at(std::size_t launch) const;
  [[nodiscard]] Packed pack_owned(const Binding& binding, const LaunchOptions& options,
                                  std::span<const ArgumentView> arguments) const;
  void check_recording() const;
  void create_native();

  const Context context_;
  std::mutex mutex_;
  bool recording_ = true;
  std::deque<Launch> launches_;
  std::deque<Transfer> transfers_;
  std::vector<Step> steps_;
  tenon_graph* native_ = nullptr;
  Resource native_claim_;
  Resource patterns_claim_;
};

}  // namespace tenon::detail
