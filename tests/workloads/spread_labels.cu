// run: --global 524288 --local 256 next=zeros:524288 labels=random:524288 degrees=random:524288 edges=random:8388608 nodes=524288 slots=16
// One round of label propagation in a graph: each node offers its label to its neighbours, who keep the largest.
extern "C" __global__ void spread_labels(unsigned* next, const unsigned* labels, const unsigned char* degrees,
                                         const unsigned* edges, unsigned nodes, unsigned slots) {
  const unsigned node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= nodes) return;
  const unsigned mine = labels[node];
  const unsigned* edge = edges + node * slots;
  for (const unsigned* end = edge + degrees[node] % slots; edge != end; ++edge) {
    if (mine > __ldg(labels + *edge % nodes)) atomicMax(next + *edge % nodes, mine);
  }
}
