// run: --global 20224 --local 256 walks=zeros:480000 edges=random:800000 weights=random:800000 degrees=random:50000 seeds=random:20000 walkers=20000 length=24 nodes=50000 max_degree=16
// Samples walks through a graph, as DeepWalk does. Each step takes an edge with a chance in proportion to its weight.
uint next_random(ulong* state) {
  *state = *state * 6364136223846793005UL + 1442695040888963407UL;
  return *state >> 32;
}

__kernel void random_walk(__global uint* walks, __global const uint* edges, __global const uchar* weights,
                          __global const uint* degrees, __global const ulong* seeds, uint walkers, uint length,
                          uint nodes, uint max_degree) {
  const uint walker = get_global_id(0);
  if (walker >= walkers) return;
  ulong state = seeds[walker];
  uint node = walker % nodes;
  for (uint hop = 0; hop < length; hop++) {
    const uint first = node * max_degree, last = first + 1 + degrees[node] % max_degree;
    uint total = 0;
    for (uint e = first; e < last; e++) total += weights[e] + 1;
    const uint target = mul_hi(next_random(&state), total);
    uint chosen = first;
    for (uint sum = weights[first] + 1; sum <= target; sum += weights[chosen] + 1) chosen++;
    node = edges[chosen] % nodes;
    walks[walker * length + hop] = node;
  }
}
