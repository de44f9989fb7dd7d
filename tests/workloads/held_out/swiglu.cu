// run: --global 65536 --local 256 out=zeros:2818048 gate_up=random:5636096 hidden=11008
// A transformer's gated activation: the SiLU of the first half of each token's row times the second half.
__device__ __forceinline__ float silu(float x) { return x / (1.0f + expf(-x)); }

extern "C" __global__ void swiglu(float* __restrict__ out, const float* __restrict__ gate_up, int hidden) {
  const long long token = blockIdx.x;
  const float* gate = gate_up + token * 2 * hidden;
  const float* up = gate + hidden;
  for (int i = threadIdx.x; i < hidden; i += blockDim.x) out[token * hidden + i] = silu(gate[i]) * up[i];
}
