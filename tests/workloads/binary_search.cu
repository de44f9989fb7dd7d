// run: --global 2097152 --local 256 places=zeros:2097152 sorted=iota:1000000 wanted=random:2097152 n=1000000
// Where each value belongs in a sorted table.
template <class T>
__device__ int lower_bound(const T* table, int count, T value) {
  int first = 0;
  while (count > 0) {
    const int half = count >> 1;
    const bool after = table[first + half] < value;
    first = after ? first + half + 1 : first;
    count = after ? count - half - 1 : half;
  }
  return first;
}

extern "C" __global__ void binary_search(int* places, const float* sorted, const float* wanted, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  places[i] = lower_bound(sorted, n, wanted[i] * n);
}
