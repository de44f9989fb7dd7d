// run: --global 65536 --local 256 out=zeros:2818048 gate_up=random:5636096 hidden=11008
// A transformer's gated activation: the SiLU of the first half of each token's row times the second half.
float silu(float x) { return x / (1.0f + exp(-x)); }

__kernel void swiglu(__global float* out, __global const float* gate_up, int hidden) {
  const size_t token = get_group_id(0);
  __global const float* gate = gate_up + token * 2 * hidden;
  __global const float* up = gate + hidden;
  for (int i = get_local_id(0); i < hidden; i += get_local_size(0)) out[token * hidden + i] = silu(gate[i]) * up[i];
}
