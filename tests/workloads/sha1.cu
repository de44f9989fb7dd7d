// run: --global 262144 --local 128 digests=zeros:1310720 blocks=random:4194304
// SHA-1's compression of one 64-byte block for each thread.
__constant__ unsigned start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};

__device__ __forceinline__ unsigned rotl(unsigned x, int n) { return (x << n) | (x >> (32 - n)); }

extern "C" __global__ void sha1(unsigned* digests, const unsigned* blocks) {
  const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned w[80], h[5];
  for (int i = 0; i < 5; ++i) h[i] = start[i];
#pragma unroll
  for (int i = 0; i < 80; ++i) {
    w[i] = i < 16 ? blocks[id * 16 + i] : rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    const unsigned b = h[1], c = h[2], d = h[3];
    const unsigned mixed = i < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                           : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                           : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                    : (b ^ c ^ d) + 0xca62c1d6;
    const unsigned next = rotl(h[0], 5) + mixed + h[4] + w[i];
    h[4] = d, h[3] = c, h[2] = rotl(b, 30), h[1] = h[0], h[0] = next;
  }
  for (int i = 0; i < 5; ++i) digests[id * 5 + i] = start[i] + h[i];
}
