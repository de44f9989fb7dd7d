// run: --global 20224 --local 256 walks=zeros:480000 edges=random:800000 weights=random:800000 degrees=random:50000 seeds=random:20000 walkers=20000 length=24 nodes=50000 max_degree=16
// Samples walks through a graph, as DeepWalk does. Each step takes an edge with a chance in proportion to its weight.
struct Random {
  unsigned long long state;

  __device__ unsigned below(unsigned limit) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return __umulhi((unsigned)(state >> 32), limit);
  }
};

extern "C" __global__ void random_walk(unsigned* walks, const unsigned* edges, const unsigned char* weights,
                                       const unsigned* degrees, const unsigned long long* seeds, unsigned walkers,
                                       unsigned length, unsigned nodes, unsigned max_degree) {
  const unsigned walker = blockIdx.x * blockDim.x + threadIdx.x;
  if (walker >= walkers) return;
  Random generator{seeds[walker]};
  unsigned node = walker % nodes;
  for (unsigned hop = 0; hop < length; hop++) {
    const unsigned first = node * max_degree, last = first + 1 + degrees[node] % max_degree;
    unsigned total = 0;
    for (unsigned e = first; e < last; e++) total += weights[e] + 1;
    const unsigned target = generator.below(total);
    unsigned chosen = first;
    for (unsigned sum = weights[first] + 1; sum <= target; sum += weights[chosen] + 1) chosen++;
    node = edges[chosen] % nodes;
    walks[walker * length + hop] = node;
  }
}
