// Stores the RESULTS of each three operands: an integer as it is, and a real as the bits of a double.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

struct Operand {
  double real;
  long long bits;
};

__device__ float widen(half value) { return __half2float(value); }
__device__ float widen(nv_bfloat16 value) { return __bfloat162float(value); }
__device__ double widen(double value) { return value; }

template <class T>
__device__ void put(unsigned long long*& place, T value) {
  if constexpr (std::is_integral_v<T>) {
    *place = value;
  } else {
    *place = isnan(widen(value)) ? 0x7ff8000000000000 : __double_as_longlong(widen(value));
  }
  place += gridDim.x * blockDim.x;
}

extern "C" __global__ void evaluate(unsigned long long* results, const Operand* operands) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  results += id;
  const Operand* own = operands + 3 * id;
  const double a = own[0].real, b = own[1].real, c = own[2].real;
  const float x = a, y = b, z = c;
  const half h[] = {x, y, z};
  const nv_bfloat16 n[] = {x, y, z};
  const long long wide = own[0].bits;
  const int i = wide, j = own[1].bits, k = own[2].bits;
  RESULTS
}
