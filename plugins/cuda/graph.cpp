#include "graph.hpp"

#include "launch.hpp"

namespace tenon::cuda {

Graph::Step::Step(const tenon_command& given) : command(given) {
  const auto keep = [&](const void* data, std::size_t size) {
    bytes.assign(static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size);
    return bytes.data();
  };
  if (given.kind == TENON_COMMAND_FILL) command.pattern.data = keep(given.pattern.data, given.pattern.size);
  if (given.kind != TENON_COMMAND_LAUNCH) return;
  kernel = static_cast<Kernel*>(given.launch->kernel);
  launch = kernel->prepare(*given.launch);
  launch.arguments = keep(launch.arguments, kernel->signature.argument_bytes);
  launch.buffer_bytes = nullptr;
  launch.stop = {};
  code = kernel->choose(launch);
}

void Graph::Step::apply(CUcontext context, const auto& for_launch, const auto& for_copy, const auto& for_fill,
                        auto... leading) const {
  if (command.kind == TENON_COMMAND_LAUNCH) {
    const Launch pieces(*kernel, launch, code);
    if (pieces.is_split()) throw sdk::Error(TENON_UNSUPPORTED, "the launch is too large for one graph node");
    for_launch(leading..., &pieces.piece());
  } else if (command.kind == TENON_COMMAND_COPY) {
    const std::uint64_t size = command.bytes;
    const CUDA_MEMCPY3D copy = to_memcpy({{command.to, nullptr, command.to_offset, size, size},
                                          {command.from, nullptr, command.from_offset, size, size},
                                          size,
                                          1,
                                          1});
    for_copy(leading..., &copy, context);
  } else {
    const auto fill = command.kind == TENON_COMMAND_FILL
                          ? to_memset(command.to + command.to_offset, command.bytes, command.pattern)
                          : std::nullopt;
    if (!fill) throw sdk::Error(TENON_UNSUPPORTED, "CUDA has no graph node for the command");
    for_fill(leading..., &*fill, context);
  }
}

Graph::Graph(const Context& context, std::span<const tenon_command> commands)
    : context_(context.get()), steps_(commands.begin(), commands.end()) {
  instantiate();
}

void Graph::instantiate() {
  const Scope scope(context_);
  auto graph = create<GraphHandle>(context_, cu().create_graph, 0U);
  std::vector<CUgraphNode> nodes(steps_.size());
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const bool starts_early = index > 0 && steps_[index - 1].kernel != nullptr && steps_[index].code.waits &&
                              cu().add_edges.unchecked != nullptr;
    const CUgraphNode* previous = index == 0 || starts_early ? nullptr : &nodes[index - 1];
    steps_[index].apply(context_, cu().add_launch_node, cu().add_copy_node, cu().add_fill_node, &nodes[index],
                        graph.get(), previous, previous == nullptr ? 0U : 1U);
    const CUgraphEdgeData early{.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    if (starts_early) cu().add_edges(graph.get(), &nodes[index - 1], &nodes[index], &early, 1U);
  }
  executable_ = create<ExecutableHandle>(context_, cu().instantiate_graph, graph.get(), 0U);
  graph_ = std::move(graph);
  nodes_ = std::move(nodes);
}

void Graph::update(std::size_t index, const tenon_command& command) {
  Step step(command);
  if (!executable_ || (steps_.at(index).code.waits && !step.code.waits))
    throw sdk::Error(TENON_UNSUPPORTED, "the launch can no longer start early");
  const Scope scope(context_);
  try {
    step.apply(context_, cu().update_launch_node, cu().update_copy_node, cu().update_fill_node, executable_.get(),
               nodes_[index]);
  } catch (const sdk::Error& error) {
    // The driver takes only some changes, such as to memory of the same kind. A new graph can take any.
    if (error.code() == TENON_DEVICE_LOST) throw;
    throw sdk::Error(TENON_UNSUPPORTED, error.what());
  }
  may_improve_ = may_improve_ || (step.kernel != nullptr && step.kernel->may_improve(step.code));
  steps_[index] = std::move(step);
}

void Graph::replay(Queue& queue) {
  if (std::exchange(may_improve_, false)) {
    for (Step& step : steps_) {
      if (step.kernel == nullptr) continue;
      if (const Code best = step.kernel->choose(step.launch); std::exchange(step.code, best) != best)
        executable_.reset();
      may_improve_ = may_improve_ || step.kernel->may_improve(step.code);
    }
  }
  if (!executable_) instantiate();
  queue.replay(executable_.get());
}

}  // namespace tenon::cuda
