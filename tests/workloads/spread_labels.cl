// run: --global 524288 --local 256 next=zeros:524288 labels=random:524288 degrees=random:524288 edges=random:8388608 nodes=524288 slots=16
// One round of label propagation in a graph: each node offers its label to its neighbours, who keep the largest.
__kernel void spread_labels(__global uint* next, __global const uint* labels, __global const uchar* degrees,
                            __global const uint* edges, uint nodes, uint slots) {
  uint node = get_global_id(0);
  if (node >= nodes) return;
  uint degree = degrees[node] % slots;
  for (uint edge = 0; edge < degree; ++edge) {
    uint neighbour = edges[node * slots + edge] % nodes;
    if (labels[node] > labels[neighbour]) atomic_max(&next[neighbour], labels[node]);
  }
}
