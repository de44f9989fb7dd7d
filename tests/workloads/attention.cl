// run: --global 256,8 --local 64,1 out=zeros:131072 queries=random:131072 keys=random:131072 values=random:131072 length=256 scale=0.125
// Causal attention for each head, one query to a work-item, with tiles of keys and values and a running softmax.
#define HEAD_DIM 64
#define TILE 32

__kernel void attention(__global float* out, __global const float* queries, __global const float* keys,
                        __global const float* values, int length, float scale) {
  __local float key_tile[TILE][HEAD_DIM], value_tile[TILE][HEAD_DIM];
  const int row = get_global_id(0), tid = get_local_id(0), threads = get_local_size(0);
  const int head = get_global_id(1) * length * HEAD_DIM;
  float q[HEAD_DIM], acc[HEAD_DIM];
  for (int d = 0; d < HEAD_DIM; ++d) {
    q[d] = queries[head + row * HEAD_DIM + d] * scale;
    acc[d] = 0.0f;
  }
  float peak = -INFINITY, total = 0.0f;
  const int end = (get_group_id(0) + 1) * threads;
  for (int start = 0; start < end; start += TILE) {
    for (int i = tid; i < TILE * HEAD_DIM; i += threads) {
      key_tile[i / HEAD_DIM][i % HEAD_DIM] = keys[head + start * HEAD_DIM + i];
      value_tile[i / HEAD_DIM][i % HEAD_DIM] = values[head + start * HEAD_DIM + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE && start + j <= row; ++j) {
      float score = 0.0f;
      for (int d = 0; d < HEAD_DIM; ++d) score += q[d] * key_tile[j][d];
      const float new_peak = fmax(peak, score);
      const float rescale = exp(peak - new_peak), weight = exp(score - new_peak);
      total = total * rescale + weight;
      for (int d = 0; d < HEAD_DIM; ++d) acc[d] = acc[d] * rescale + weight * value_tile[j][d];
      peak = new_peak;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int d = 0; d < HEAD_DIM; ++d) out[head + row * HEAD_DIM + d] = acc[d] / total;
}
