// run: --global 400128 --local 256 next=zeros:400000 colours=random:400000 edges=random:6400000 degrees=random:400000 nodes=400000 max_degree=16
// One round of graph colouring: a node with the colour of an earlier neighbour takes the first that no neighbour has.
constexpr unsigned kColours = 32;

extern "C" __global__ void recolour_graph(unsigned* next, const unsigned* colours, const unsigned* edges,
                                          const unsigned* degrees, unsigned nodes, unsigned max_degree) {
  const unsigned node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= nodes) return;
  const unsigned mine = colours[node] % kColours;
  const unsigned first = node * max_degree, last = first + 1 + degrees[node] % max_degree;
  unsigned taken = 0;
  bool clash = false;
  for (unsigned e = first; e < last; e++) {
    const unsigned other = edges[e] % nodes;
    if (other == node) continue;
    const unsigned theirs = colours[other] % kColours;
    taken |= 1u << theirs;
    if (theirs == mine && other < node) clash = true;
  }
  next[node] = clash ? __ffs(~taken) - 1 : mine;
}
