// run: --global 1000192 --local 256 parents=zeros:1000000 levels=random:1000000 degrees=random:1000000 edges=random:12000000 nodes=1000000 slots=12 depth=2
// One bottom-up step of a breadth-first search: each node not yet reached looks for a parent in the frontier.
extern "C" __global__ void bfs_step(int* __restrict__ parents, const unsigned char* __restrict__ levels,
                                    const unsigned char* __restrict__ degrees, const unsigned* __restrict__ edges,
                                    unsigned nodes, unsigned slots, int depth) {
  const auto level = [=](unsigned node) { return levels[node] & 7; };
  for (unsigned node = blockIdx.x * blockDim.x + threadIdx.x; node < nodes; node += gridDim.x * blockDim.x) {
    const unsigned degree = level(node) > depth ? 1 + degrees[node] % slots : 0;
    int parent = -1;
    for (unsigned edge = 0; edge < degree && parent < 0; ++edge) {
      const unsigned neighbour = edges[edge * nodes + node] % nodes;
      if (level(neighbour) == depth) parent = neighbour;
    }
    parents[node] = parent;
  }
}
