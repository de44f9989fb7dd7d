// run: --global 32,8192 --local 32,8 pooled=zeros:262144 table=random:1600000 ids=random:327680 weights=random:327680 lengths=random:8192 vocabulary=50000 quads=32 max_length=40
// The weighted mean of the embeddings in each bag of 1 to `max_length` ids, four features to a work-item.
__kernel void embedding_bag(__global float4* restrict pooled, __global const float4* restrict table,
                            __global const uint* restrict ids, __global const float* restrict weights,
                            __global const uint* restrict lengths, int vocabulary, int quads, int max_length) {
  const int quad = get_global_id(0), bag = get_global_id(1);
  if (quad >= quads) return;
  const int begin = bag * max_length, end = begin + 1 + lengths[bag] % max_length;
  float4 sum = 0.0f;
  for (int i = begin; i < end; ++i) {
    const size_t row = ids[i] % vocabulary;
    sum += weights[i] * table[row * quads + quad];
  }
  pooled[bag * quads + quad] = sum / (float)(end - begin);
}
