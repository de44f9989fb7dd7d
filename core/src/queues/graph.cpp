#include "queues/graph.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "queues/launch.hpp"
#include "queues/packing.hpp"

namespace tenon {
namespace detail {
namespace {

/// For an argument that `pack` has accepted.
Argument owned(const ArgumentView& view) {
  using enum ArgumentView::Kind;
  if (view.kind == buffer) return *static_cast<const AnyBuffer*>(view.data);
  if (view.kind == local) return LocalMemory{view.bytes, view.type};
  if (view.kind == null) return nullptr;
  return copy_as_value(view);
}

tenon_command command_of(const tenon_launch& launch) {
  return {.struct_size = sizeof(tenon_command), .kind = TENON_COMMAND_LAUNCH, .launch = &launch};
}

}  // namespace

void GraphState::check_recording() const {
  if (!recording_) refuse("the recording has ended; its queue serves only inside Queue::record");
}

GraphState::Packed GraphState::pack_owned(const Binding& binding, const LaunchOptions& options,
                                          std::span<const ArgumentView> arguments) const {
  LaunchStorage storage;
  Packed packed{.launch = pack(binding, state(context_), every_lane, options, arguments, storage)};
  for (const ArgumentView& argument : arguments) packed.arguments.push_back(owned(argument));
  packed.data.adopt(packed.launch, binding.signature);
  return packed;
}

void GraphState::add(const Transfer& transfer) {
  const std::scoped_lock lock(mutex_);
  check_recording();
  transfer.use(every_lane);
  if (!transfer.empty()) steps_.push_back({nullptr, &transfers_.emplace_back(transfer)});
}

void GraphState::add(const Kernel& kernel, const LaunchOptions& options, std::span<const ArgumentView> arguments) {
  if (options.timeout || options.stop.stop_possible())
    refuse("{}: a recorded launch takes no timeout or stop token", kernel.name());
  const Binding& binding = state(kernel).bind(state(context_), {});
  const std::scoped_lock lock(mutex_);
  check_recording();
  launches_.push_back({kernel, &binding, options, pack_owned(binding, options, arguments), steps_.size()});
  if (const tenon_launch& launch = launches_.back().packed.launch; !is_empty(launch.grid))
    steps_.push_back({&launch, nullptr});
}

void GraphState::end_recording() {
  const std::scoped_lock lock(mutex_);
  recording_ = false;
  const auto patterns = std::make_shared<std::vector<std::shared_ptr<const std::string>>>();
  for (const Transfer& transfer : transfers_) patterns->push_back(transfer.pattern);
  patterns_claim_.hold(state(context_).keeper, patterns, every_lane);
  create_native();
}

void GraphState::create_native() {
  native_ = nullptr;
  native_claim_.release();
  const ContextState& context = state(context_);
  const tenon_graphs_table* table = context.device.extensions.graphs;
  if (table == nullptr || steps_.empty()) return;
  std::vector<tenon_command> commands;
  for (const Step& step : steps_) {
    const auto command = step.launch != nullptr ? command_of(*step.launch) : step.transfer->command();
    if (!command) return;
    commands.push_back(*command);
  }
  std::vector<const tenon_command*> pointers(commands.size());
  std::ranges::transform(commands, pointers.begin(), [](const tenon_command& command) { return &command; });
  const auto parents = std::make_shared<std::vector<std::shared_ptr<void>>>();
  for (const Launch& launch : launches_) parents->push_back(launch.binding->claim.pin());
  const auto native = context.native();
  parents->push_back(native);
  tenon_graph* created = nullptr;
  if (!supported(table->graph_create(native.get(), pointers.data(), pointers.size(), &created))) return;
  native_claim_.hold(context.keeper, own(created, table->graph_destroy, parents), every_lane);
  native_ = created;
}

Event GraphState::replay(QueueState& queue) {
  if (&queue.context != &state(context_)) refuse("the graph was recorded in another context");
  const DeviceState& device = queue.context.device;
  Lane& lane = queue.next_lane();
  const std::scoped_lock lock(mutex_);
  return Handles::make<Event>(lane.submit({"launch", "graph"}, nullptr, [&](tenon_queue* native) {
    if (native_ != nullptr && supported(device.extensions.graphs->queue_replay(native, native_))) return;
    for (const Step& step : steps_) {
      if (step.launch != nullptr) {
        check(device.tables.engine.queue_launch(native, step.launch));
      } else {
        step.transfer->issue(device, native);
      }
    }
  }));
}

const GraphState::Launch& GraphState::launch_at(std::size_t launch) const {
  if (launch >= launches_.size())
    refuse("the graph has {} launch(es), counted from 0, and no launch {}", launches_.size(), launch);
  return launches_[launch];
}

void GraphState::set_argument(std::size_t launch, std::size_t position, const Argument& argument) {
  state(context_).keeper->check_open();
  const std::scoped_lock lock(mutex_);
  const Launch& recorded = launch_at(launch);
  std::vector<ArgumentView> arguments = views_of(recorded.packed.arguments);
  if (position >= arguments.size()) {
    refuse("{}: it has {} parameter(s), counted from 0, and no parameter {}", recorded.kernel.name(), arguments.size(),
           position);
  }
  arguments[position] = argument.view();
  Packed changed = pack_owned(*recorded.binding, recorded.options, arguments);
  bool is_current = true;
  if (native_ != nullptr && !is_empty(changed.launch.grid)) {
    const auto graph = native_claim_.pin();
    const tenon_command command = command_of(changed.launch);
    is_current = supported(state(context_).device.extensions.graphs->graph_update(native_, recorded.step, &command));
  }
  std::swap(launches_[launch].packed, changed);
  if (!is_current) create_native();
}

bool GraphState::is_native() {
  const std::scoped_lock lock(mutex_);
  return native_ != nullptr;
}

}  // namespace detail

using detail::Handles;
using detail::state;

Graph Queue::record(const std::function<void(const Queue&)>& commands) const {
  using Both = std::pair<std::shared_ptr<detail::GraphState>, std::optional<detail::QueueState>>;
  state(*this).context.keeper->check_open();
  const auto both = std::make_shared<Both>();
  both->first = std::make_shared<detail::GraphState>(context());
  detail::QueueState& recorder = both->second.emplace(state(*this).context, *both->first);
  commands(Handles::make<Queue>(std::shared_ptr<detail::QueueState>(both, &recorder)));
  both->first->end_recording();
  return Handles::make<Graph>(both->first);
}

Event Queue::replay(const Graph& graph) const { return state(graph).replay(state(*this)); }

std::size_t Graph::launch_count() const { return state(*this).launch_count(); }
bool Graph::is_native() const { return state(*this).is_native(); }

void Graph::set_argument(std::size_t launch, std::size_t position, const Argument& argument) const {
  state(*this).set_argument(launch, position, argument);
}

void Graph::set_argument(std::size_t launch, std::string_view parameter, const Argument& argument) const {
  const sdk::Signature& signature = state(*this).signature(launch);
  const auto found = std::ranges::find(signature.parameters, parameter, &sdk::Parameter::name);
  if (found == signature.parameters.end()) {
    detail::Strings names(signature.parameters.size());
    std::ranges::transform(signature.parameters, names.begin(), &sdk::Parameter::name);
    detail::refuse("{}: it has no parameter '{}'{}", signature.name, parameter, detail::suggestion(parameter, names));
  }
  set_argument(launch, static_cast<std::size_t>(found - signature.parameters.begin()), argument);
}

}  // namespace tenon
