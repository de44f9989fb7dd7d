// run: --global 2097152 places=zeros:2097152 sorted=iota:1000000 wanted=random:2097152 n=1000000
// Where each value belongs in a sorted table.
__kernel void binary_search(__global int* places, __global const float* sorted, __global const float* wanted, int n) {
  float value = wanted[get_global_id(0)] * n;
  int low = 0, high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  places[get_global_id(0)] = low;
}
