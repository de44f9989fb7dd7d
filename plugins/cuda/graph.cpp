#include "graph.hpp"

#include "launch.hpp"

namespace tenon::cuda {
namespace {

/// Calls the function for the command's kind, with `leading` and then the command as that function takes it.
void apply(const tenon_command& command, CUcontext context, const auto& for_launch, const auto& for_copy,
           const auto& for_fill, auto... leading) {
  if (command.kind == TENON_COMMAND_LAUNCH) {
    Kernel& kernel = *static_cast<Kernel*>(command.launch->kernel);
    const sdk::LaunchView view = kernel.prepare(*command.launch);
    const Launch launch(kernel, view, kernel.choose(view));
    if (launch.is_split()) throw sdk::Error(TENON_UNSUPPORTED, "the launch is too large for one graph node");
    for_launch(leading..., &launch.piece());
  } else if (command.kind == TENON_COMMAND_COPY) {
    const std::uint64_t bytes = command.bytes;
    const CUDA_MEMCPY3D copy = to_memcpy({{command.to, nullptr, command.to_offset, bytes, bytes},
                                          {command.from, nullptr, command.from_offset, bytes, bytes},
                                          bytes,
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

}  // namespace

Graph::Graph(const Context& context, std::span<const tenon_command> commands)
    : context_(context.get()), graph_(create<GraphHandle>(context_, cu().create_graph, 0U)), nodes_(commands.size()) {
  const Scope scope(context_);
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const CUgraphNode* previous = index == 0 ? nullptr : &nodes_[index - 1];
    apply(commands[index], context_, cu().add_launch_node, cu().add_copy_node, cu().add_fill_node, &nodes_[index],
          graph_.get(), previous, index == 0 ? 0U : 1U);
  }
  executable_ = create<ExecutableHandle>(context_, cu().instantiate_graph, graph_.get(), 0U);
}

void Graph::update(std::size_t index, const tenon_command& command) {
  const Scope scope(context_);
  try {
    apply(command, context_, cu().update_launch_node, cu().update_copy_node, cu().update_fill_node, executable_.get(),
          nodes_.at(index));
  } catch (const sdk::Error& error) {
    // The driver takes only some changes, such as to memory of the same kind. A new graph can take any.
    if (error.code() != TENON_INVALID_ARGUMENT) throw;
    throw sdk::Error(TENON_UNSUPPORTED, error.what());
  }
}

void Graph::replay(const Queue& queue) {
  const Current current(context_);
  cu().launch_graph(executable_.get(), queue.get());
}

}  // namespace tenon::cuda
