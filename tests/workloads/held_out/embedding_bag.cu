// run: --global 32,8192 --local 32,8 pooled=zeros:262144 table=random:1600000 ids=random:327680 weights=random:327680 lengths=random:8192 vocabulary=50000 quads=32 max_length=40
// The weighted mean of the embeddings in each bag of 1 to `max_length` ids, four features to a work-item.
extern "C" __global__ void embedding_bag(float4* __restrict__ pooled, const float4* __restrict__ table,
                                         const unsigned* __restrict__ ids, const float* __restrict__ weights,
                                         const unsigned* __restrict__ lengths, int vocabulary, int quads,
                                         int max_length) {
  const int quad = blockIdx.x * blockDim.x + threadIdx.x, bag = blockIdx.y * blockDim.y + threadIdx.y;
  if (quad >= quads) return;
  const int begin = bag * max_length, end = begin + 1 + lengths[bag] % max_length;
  float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  for (int i = begin; i < end; ++i) {
    const size_t row = ids[i] % vocabulary;
    const float4 value = __ldg(&table[row * quads + quad]);
    const float weight = weights[i];
    sum.x += weight * value.x;
    sum.y += weight * value.y;
    sum.z += weight * value.z;
    sum.w += weight * value.w;
  }
  const float scale = 1.0f / (end - begin);
  pooled[bag * quads + quad] = make_float4(sum.x * scale, sum.y * scale, sum.z * scale, sum.w * scale);
}
