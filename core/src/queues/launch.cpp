#include "queues/launch.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "memory/unified.hpp"
#include "queues/graph.hpp"
#include "queues/packing.hpp"

namespace tenon {
namespace detail {
namespace {

bool has_unified(std::span<const ArgumentView> arguments) {
  return std::ranges::any_of(arguments, [](const auto& one) { return one.kind == ArgumentView::Kind::unified; });
}

/// For all that a plain launch does without: building, stopping, unified buffers.
Event launch_with_care(const Queue& handle, KernelState& kernel, const LaunchOptions& options,
                       std::span<const ArgumentView> given) {
  QueueState& queue = state(handle);
  const Stop stop = Stop{options.stop}.within(options.timeout);
  try {
    const Binding& binding = kernel.bind(queue.context, stop);
    check_argument_count(binding, given.size());
    std::vector<ArgumentView> arguments(given.begin(), given.end());
    UnifiedArguments unified(queue, binding, arguments, stop);
    Event event = submit_launch(queue, binding, options, arguments, stop.possible() ? &stop : nullptr);
    unified.commit(handle);
    return event;
  } catch (const Error& error) {
    if (stop.poll() != static_cast<tenon_code>(error.kind())) throw;
    return Handles::make<Event>(
        queue.next_lane().submit({"launch", kernel.signature.name}, &stop, [](tenon_queue*) {}));
  }
}

}  // namespace

Event submit_launch(QueueState& queue, const Binding& kernel, const LaunchOptions& options,
                    std::span<const ArgumentView> arguments, const Stop* stop) {
  Lane& lane = queue.next_lane();
  LaunchStorage storage;
  tenon_launch launch = pack(kernel, queue.context, lane.setup().bit, options, arguments, storage);
  std::shared_ptr<Stop> lasting;
  if (stop != nullptr) {
    lasting = std::make_shared<Stop>(*stop);
    launch.stop = lasting->abi();
  }
  auto ticket = lane.submit({"launch", kernel.signature.name}, stop, [&](tenon_queue* native) {
    if (lasting) lane.keep(std::move(lasting));
    if (!is_empty(launch.grid)) check(queue.context.device.tables.engine.queue_launch(native, &launch));
  });
  return Handles::make<Event>(std::move(ticket));
}

std::vector<ArgumentView> views_of(const Arguments& arguments) {
  std::vector<ArgumentView> views(arguments.size());
  std::ranges::transform(arguments, views.begin(), &Argument::view);
  return views;
}

}  // namespace detail

Event Queue::launch_views(const Kernel& kernel, const LaunchOptions& options,
                          std::span<const detail::ArgumentView> arguments) const {
  detail::QueueState& queue = detail::state(*this);
  if (queue.recording != nullptr) {
    queue.recording->add(kernel, options, arguments);
    return {};
  }
  const detail::Binding* binding = detail::state(kernel).find(queue.context);
  if (binding == nullptr || options.timeout || options.stop.stop_possible() || detail::has_unified(arguments)) {
    return detail::launch_with_care(*this, detail::state(kernel), options, arguments);
  }
  return detail::submit_launch(queue, *binding, options, arguments, nullptr);
}

Event Queue::launch(const Kernel& kernel, const LaunchOptions& options, const Arguments& arguments) const {
  // Initializing all of them would take a tenth of a launch.
  union Few {
    Few() {}
    std::array<detail::ArgumentView, 16> views;
  } few;
  if (arguments.size() > few.views.size()) return launch_views(kernel, options, detail::views_of(arguments));
  std::ranges::transform(arguments, few.views.begin(), &Argument::view);
  return launch_views(kernel, options, std::span(few.views).first(arguments.size()));
}

}  // namespace tenon
