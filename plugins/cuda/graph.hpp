// Recorded commands as a CUDA graph. It is built node by node, since any thread could invalidate a stream capture.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine.hpp"
#include "queue.hpp"

namespace tenon::cuda {

class Graph final : public sdk::Object<tenon_graph> {
 public:
  Graph(const Context& context, std::span<const tenon_command> commands);

  void update(std::size_t index, const tenon_command& command);
  /// Moves on to the variants that have come since the last replay.
  void replay(Queue& queue);

 private:
  /// A command that owns what it points to.
  struct Step {
    explicit Step(const tenon_command& given);
    Step(Step&&) = default;
    Step& operator=(Step&&) = default;

    /// Calls the function for the command's kind, with `leading` and then the command as that function takes it.
    void apply(CUcontext context, const auto& for_launch, const auto& for_copy, const auto& for_fill,
               auto... leading) const;

    tenon_command command;
    std::vector<std::byte> bytes;  ///< The arguments or the pattern.
    Kernel* kernel = nullptr;
    sdk::LaunchView launch{};
    Code code;
  };

  void instantiate();

  CUcontext context_;
  std::vector<Step> steps_;
  bool may_improve_ = true;
  GraphHandle graph_;
  std::vector<CUgraphNode> nodes_;
  ExecutableHandle executable_;
};

}  // namespace tenon::cuda
