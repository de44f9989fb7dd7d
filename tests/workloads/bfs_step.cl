// run: --global 1000192 --local 256 parents=zeros:1000000 levels=random:1000000 degrees=random:1000000 edges=random:12000000 nodes=1000000 slots=12 depth=2
// One bottom-up step of a breadth-first search: each node not yet reached looks for a parent in the frontier.
#define LEVEL(node) (levels[node] & 7)
__kernel void bfs_step(__global int* parents, __global const uchar* levels, __global const uchar* degrees,
                       __global const uint* edges, uint nodes, uint slots, int depth) {
  uint node = get_global_id(0);
  if (node >= nodes) return;
  int parent = -1;
  if (LEVEL(node) > depth) {
    uint degree = 1 + degrees[node] % slots;
    for (uint edge = 0; edge < degree; ++edge) {
      uint neighbour = edges[edge * nodes + node] % nodes;
      if (LEVEL(neighbour) == depth) {
        parent = neighbour;
        break;
      }
    }
  }
  parents[node] = parent;
}
