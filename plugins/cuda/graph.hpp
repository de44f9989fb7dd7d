// Recorded commands as a CUDA graph. It is built node by node, since any thread could invalidate a stream capture.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "queue.hpp"

namespace tenon::cuda {

class Graph final : public sdk::Object<tenon_graph> {
 public:
  Graph(const Context& context, std::span<const tenon_command> commands);

  void update(std::size_t index, const tenon_command& command);
  void replay(const Queue& queue);

 private:
  CUcontext context_;
  GraphHandle graph_;
  std::vector<CUgraphNode> nodes_;
  ExecutableHandle executable_;
};

}  // namespace tenon::cuda
