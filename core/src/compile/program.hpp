// Programs and kernels, which build for each context on first use.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <tenon/kernel.hpp>
#include <tenon/sdk/artifact.hpp>
#include <vector>

#include "compile/source.hpp"
#include "memory/resource.hpp"

namespace tenon::detail {

inline constexpr std::size_t max_parameters = 1024;

inline ElementType type_of_parameter(const sdk::Parameter& parameter) noexcept {
  return {static_cast<Scalar>(parameter.scalar), parameter.lanes, parameter.element_size};
}

/// A program in one context.
struct Build {
  std::shared_ptr<const std::atomic<bool>> context_is_gone;
  Resource claim;
  sdk::Artifact description;
};

class ProgramState {
 public:
  ProgramState(std::shared_ptr<ContextState> context, Recipe given, const Stop& stop);

  std::shared_ptr<const Build> build_for(const ContextState& context, const Stop& stop);

  const std::shared_ptr<ContextState> home;
  const Recipe recipe;
  std::shared_ptr<const Build> first;

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Build>> builds_;
};

/// A kernel in one context.
struct Binding {
  std::shared_ptr<const std::atomic<bool>> context_is_gone;
  Resource claim;
  tenon_kernel* native = nullptr;
  sdk::Signature signature;
  KernelInfo info;
  bool large_shared_memory = false;

  [[nodiscard]] bool may_write(std::size_t parameter) const noexcept {
    return (signature.parameters[parameter].flags & TENON_PARAMETER_READ_ONLY) == 0;
  }
};

class KernelState {
 public:
  KernelState(std::shared_ptr<ProgramState> source, const std::string& name, const Stop& stop);

  /// Takes no lock. A binding lasts as long as both this kernel and its context.
  [[nodiscard]] const Binding* find(const ContextState& context) const noexcept;
  const Binding& bind(const ContextState& context, const Stop& stop);

  const std::shared_ptr<ProgramState> program;
  Signature signature;

 private:
  /// Slots are only added. One whose context is gone serves the next.
  struct Slot {
    std::atomic<std::uint64_t> context_id = 0;
    std::unique_ptr<Binding> binding;
    const Slot* next = nullptr;
  };

  std::mutex mutex_;
  std::deque<Slot> slots_;
  std::atomic<const Slot*> newest_ = nullptr;
};

}  // namespace tenon::detail
