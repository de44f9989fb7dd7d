// run: --global 32,4096 --local 32,4 y=zeros:4096 packed=random:2097152 scales=random:524288 x=random:4096 columns=4096
// A linear layer with 4-bit weights, eight to a word and 32 to a scale. 32 work-items share a row.
#define LANES 32
#define ROWS_PER_GROUP 4

__kernel __attribute__((reqd_work_group_size(LANES, ROWS_PER_GROUP, 1))) void quantized_linear(
    __global float* y, __global const uint* packed, __global const float* scales, __global const float* x, int columns) {
  __local float partial[ROWS_PER_GROUP][LANES];
  const int lane = get_local_id(0), slot = get_local_id(1), row = get_global_id(1);
  const int words = columns / 8;
  float sum = 0.0f;
  for (int w = lane; w < words; w += LANES) {
    const uint bits = packed[row * words + w];
    const float4 low = convert_float4(((uint4)(bits) >> (uint4)(0, 4, 8, 12)) & 0xFu) - 8.0f;
    const float4 high = convert_float4(((uint4)(bits) >> (uint4)(16, 20, 24, 28)) & 0xFu) - 8.0f;
    sum += scales[(row * words + w) / 4] * (dot(low, vload4(2 * w, x)) + dot(high, vload4(2 * w + 1, x)));
  }
  partial[slot][lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = LANES / 2; step > 0; step >>= 1) {
    if (lane < step) partial[slot][lane] += partial[slot][lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) y[row] = partial[slot][0];
}
