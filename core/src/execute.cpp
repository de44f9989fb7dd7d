// Running a kernel in one call, with host memory going in and coming back.
#include <algorithm>
#include <tenon/engine.hpp>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "memory/region.hpp"
#include "memory/unified.hpp"
#include "queues/launch.hpp"
#include "queues/packing.hpp"
#include "queues/transfer.hpp"

namespace tenon {
namespace detail {
namespace {

using Kind = ArgumentView::Kind;

/// Puts buffers in the place of the host memory among a launch's arguments.
class HostArguments {
 public:
  HostArguments(const Binding& kernel, std::span<ArgumentView> arguments) : arguments_(arguments) {
    uses_.reserve(arguments.size());
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const ArgumentView& given = arguments[index];
      const sdk::Parameter& parameter = kernel.signature.parameters[index];
      if (!is_host_memory(given) || parameter.kind == TENON_PARAMETER_VALUE) continue;
      check_host_argument(kernel, index, given);
      auto* first = static_cast<std::byte*>(const_cast<void*>(given.data));
      const bool written = kernel.may_write(index);
      const bool aligned = reinterpret_cast<std::uintptr_t>(first) % std::max(parameter.element_alignment, 1U) == 0;
      uses_.push_back({index,
                       {first, given.bytes},
                       written,
                       written && given.kind != Kind::host_input,
                       aligned && !(written && given.kind == Kind::host_input)});
    }
    std::ranges::sort(uses_, {}, [](const Use& use) { return use.memory.data(); });
  }

  /// Ranges that overlap where the kernel may write share one buffer, as they share memory on the host.
  void stage(QueueState& queue) {
    for (auto first = uses_.begin(); first != uses_.end();) {
      std::byte* end = first->end();
      auto last = std::next(first);
      for (; last != uses_.end() && std::less()(last->memory.data(), end); ++last) end = std::max(end, last->end());
      if (std::any_of(first, last, [](const Use& use) { return use.written; })) {
        stage_together(queue, {first, last}, {first->memory.data(), end});
      } else {
        for (Use& use : std::span(first, last)) stage_together(queue, {&use, 1}, use.memory);
      }
      first = last;
    }
  }

  void fetch(QueueState& queue) const {
    for (const Use& use : uses_) {
      if (use.comes_back && !use.in_place) submit_read(queue, use.memory, use.buffer);
    }
  }

  [[nodiscard]] bool any_in_place() const { return std::ranges::any_of(uses_, &Use::in_place); }

 private:
  struct Use {
    std::size_t index;
    std::span<std::byte> memory;
    bool written;
    bool comes_back;
    bool in_place;  ///< Until it is staged: whether it could be.
    AnyBuffer buffer;

    [[nodiscard]] std::byte* end() const { return memory.data() + memory.size(); }
  };

  void stage_together(QueueState& queue, std::span<Use> uses, std::span<std::byte> memory) {
    const DeviceState& device = queue.context.device;
    const bool takes_host_pointers = device.info.type == DeviceType::cpu && device.info.shares_host_memory &&
                                     device.extensions.interop != nullptr && device.extensions.views == nullptr;
    const bool in_place = takes_host_pointers && std::ranges::all_of(uses, &Use::in_place);
    const auto region = std::make_shared<Region>(queue.context.shared_from_this(), memory.size(), Access::read_write);
    if (in_place) {
      region->import_briefly(memory.data());
    } else {
      region->allocate();
      const AnyBuffer whole = Handles::buffer(region, {});
      const bool is_zero = uses.size() == 1 && arguments_[uses[0].index].kind == Kind::host_zeros;
      is_zero ? submit_fill(queue, whole, std::array<std::byte, 1>{}) : submit_write(queue, whole, memory);
    }
    for (Use& use : uses) {
      const auto offset = static_cast<std::size_t>(use.memory.data() - memory.data());
      auto part = uses.size() == 1 ? region : std::make_shared<Region>(region, offset, use.memory.size());
      use.buffer = Handles::buffer(std::move(part), arguments_[use.index].type);
      use.in_place = in_place;
      arguments_[use.index] = view_of(use.buffer);
    }
  }

  std::span<ArgumentView> arguments_;
  std::vector<Use> uses_;
};

const AnyBuffer* first_buffer(std::span<const ArgumentView> arguments) {
  for (const ArgumentView& argument : arguments) {
    const auto* buffer = static_cast<const AnyBuffer*>(argument.data);
    if (argument.kind == Kind::buffer && *buffer) return buffer;
  }
  return nullptr;
}

Execution execute(ContextState& context, KernelState& kernel, const ExecuteOptions& options,
                  std::span<const ArgumentView> given) {
  const Stop stop = Stop{options.stop}.within(options.timeout);
  stop.check(kernel.signature.name);
  const Binding& binding = kernel.bind(context, stop);
  check_argument_count(binding, given.size());
  const bool has_buffers = first_buffer(given) != nullptr;
  if (QueueState* earlier = context.existing_default_queue(); has_buffers && earlier != nullptr) {
    Lane& lane = earlier->next_lane();
    lane.wait(*lane.mark(stop), stop);
  }

  std::vector<ArgumentView> arguments(given.begin(), given.end());
  HostArguments host(binding, arguments);
  // Declared first, so that the buffers stay locked until the lease has waited for the launch.
  std::optional<UnifiedArguments> unified;
  QueueLease lease(context, {.profiling = options.profiling, .priority = options.priority});
  QueueState& queue = lease.queue();
  if (stop.possible()) lease.await_turn(stop);
  unified.emplace(queue, binding, arguments, stop);
  host.stage(queue);
  if (stop.possible()) queue.next_lane().drain();

  const LaunchOptions launch{options.global, options.local, options.offset, options.shared_bytes};
  Event event = submit_launch(queue, binding, launch, arguments, stop.possible() ? &stop : nullptr);
  unified->commit({});
  if (stop.possible()) {
    try {
      wait_for(event, stop);
    } catch (const Error&) {
      // A kernel that cannot be stopped may run on, if all that it touches is ours.
      if (!has_buffers && unified->empty() && !host.any_in_place()) lease.abandon();
      stop.check(kernel.signature.name);
      throw;
    }
  }
  if (!options.profiling) event = {};
  host.fetch(queue);
  lease.finish();
  return {context.device_handle, options.profiling ? std::optional(event.duration()) : std::nullopt};
}

}  // namespace
}  // namespace detail

Execution Engine::execute_views(const Kernel& kernel, const ExecuteOptions& options,
                                std::span<const detail::ArgumentView> arguments) const {
  const AnyBuffer* buffer = detail::first_buffer(arguments);
  const bool follows_buffer = buffer != nullptr && !is_closed() &&
                              (options.device.empty() || device(options.device) == buffer->context().device());
  const Context chosen = follows_buffer ? buffer->context() : context(options.device);
  return detail::execute(detail::state(chosen), detail::state(kernel), options, arguments);
}

Execution Engine::execute(const Kernel& kernel, const ExecuteOptions& options, const Arguments& arguments) const {
  return execute_views(kernel, options, detail::views_of(arguments));
}

std::future<Execution> Engine::execute_async(Kernel kernel, ExecuteOptions options, Arguments arguments) const {
  // A std::array for a vector or a struct looks like host memory, which would be borrowed.
  const auto& parameters = kernel.signature().parameters;
  for (std::size_t index = 0; index < std::min(parameters.size(), arguments.size()); ++index) {
    const detail::ArgumentView& given = arguments[index].view();
    if (parameters[index].kind == ParameterKind::value && detail::is_host_memory(given) &&
        given.bytes == std::clamp<std::size_t>(given.bytes, 1, TENON_MAX_ARGUMENT_BYTES))
      arguments[index] = detail::copy_as_value(given);
  }
  return detail::async_in_current_context([engine = *this, what = std::move(kernel), how = std::move(options),
                                           with = std::move(arguments)] { return engine.execute(what, how, with); });
}

}  // namespace tenon
