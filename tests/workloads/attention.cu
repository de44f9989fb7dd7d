// run: --global 256,8 --local 64,1 out=zeros:131072 queries=random:131072 keys=random:131072 values=random:131072 length=256 scale=0.125
// Causal attention for each head, one query to a work-item, with tiles of keys and values and a running softmax.
constexpr int kHeadDim = 64;
constexpr int kTile = 32;

extern "C" __global__ void attention(float* __restrict__ out, const float* __restrict__ queries,
                                     const float* __restrict__ keys, const float* __restrict__ values, int length,
                                     float scale) {
  __shared__ float key_tile[kTile][kHeadDim], value_tile[kTile][kHeadDim];
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int head = blockIdx.y * length * kHeadDim;
  float q[kHeadDim], acc[kHeadDim] = {};
#pragma unroll
  for (int d = 0; d < kHeadDim; ++d) q[d] = queries[head + row * kHeadDim + d] * scale;
  float peak = -1e30f, total = 0.0f;
  const int end = (blockIdx.x + 1) * blockDim.x;
  for (int start = 0; start < end; start += kTile) {
    for (int i = threadIdx.x; i < kTile * kHeadDim; i += blockDim.x) {
      key_tile[i / kHeadDim][i % kHeadDim] = keys[head + start * kHeadDim + i];
      value_tile[i / kHeadDim][i % kHeadDim] = values[head + start * kHeadDim + i];
    }
    __syncthreads();
    for (int j = 0; j < kTile && start + j <= row; ++j) {
      float score = 0.0f;
#pragma unroll
      for (int d = 0; d < kHeadDim; ++d) score += q[d] * key_tile[j][d];
      const float new_peak = fmaxf(peak, score);
      const float rescale = __expf(peak - new_peak), weight = __expf(score - new_peak);
      total = total * rescale + weight;
#pragma unroll
      for (int d = 0; d < kHeadDim; ++d) acc[d] = acc[d] * rescale + weight * value_tile[j][d];
      peak = new_peak;
    }
    __syncthreads();
  }
#pragma unroll
  for (int d = 0; d < kHeadDim; ++d) out[head + row * kHeadDim + d] = acc[d] / total;
}
