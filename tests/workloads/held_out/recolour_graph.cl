// run: --global 400128 --local 256 next=zeros:400000 colours=random:400000 edges=random:6400000 degrees=random:400000 nodes=400000 max_degree=16
// One round of graph colouring: a node with the colour of an earlier neighbour takes the first that no neighbour has.
#define COLOURS 32

__kernel void recolour_graph(__global uint* next, __global const uint* colours, __global const uint* edges,
                             __global const uint* degrees, uint nodes, uint max_degree) {
  const uint node = get_global_id(0);
  if (node >= nodes) return;
  const uint mine = colours[node] % COLOURS;
  const uint first = node * max_degree, last = first + 1 + degrees[node] % max_degree;
  uint taken = 0;
  bool clash = false;
  for (uint e = first; e < last; e++) {
    const uint other = edges[e] % nodes;
    if (other == node) continue;
    const uint theirs = colours[other] % COLOURS;
    taken |= 1u << theirs;
    if (theirs == mine && other < node) clash = true;
  }
  next[node] = clash ? 31 - clz(~taken & (taken + 1)) : mine;
}
