// run: --global 131072 --local 128 cipher=zeros:2097152 plain=random:2097152 key=random:8 nonce=random:3 first_block=1 blocks=131072
// Encrypts a message with ChaCha20, one 64-byte block to a work-item.
__device__ __forceinline__ unsigned rotl(unsigned x, int n) { return (x << n) | (x >> (32 - n)); }

__device__ __forceinline__ void quarter(unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
  a += b;
  d = rotl(d ^ a, 16);
  c += d;
  b = rotl(b ^ c, 12);
  a += b;
  d = rotl(d ^ a, 8);
  c += d;
  b = rotl(b ^ c, 7);
}

extern "C" __global__ void chacha20(unsigned* cipher, const unsigned* plain, const unsigned* key, const unsigned* nonce,
                                    unsigned first_block, unsigned blocks) {
  const unsigned block = blockIdx.x * blockDim.x + threadIdx.x;
  if (block >= blocks) return;
  unsigned state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
  for (int i = 0; i < 8; i++) state[4 + i] = key[i];
  state[12] = first_block + block;
  for (int i = 0; i < 3; i++) state[13 + i] = nonce[i];

  for (int i = 0; i < 16; i++) x[i] = state[i];
  for (int i = 0; i < 10; i++) {
    quarter(x[0], x[4], x[8], x[12]);
    quarter(x[1], x[5], x[9], x[13]);
    quarter(x[2], x[6], x[10], x[14]);
    quarter(x[3], x[7], x[11], x[15]);
    quarter(x[0], x[5], x[10], x[15]);
    quarter(x[1], x[6], x[11], x[12]);
    quarter(x[2], x[7], x[8], x[13]);
    quarter(x[3], x[4], x[9], x[14]);
  }
#pragma unroll
  for (int i = 0; i < 16; i++) cipher[block * 16 + i] = plain[block * 16 + i] ^ (x[i] + state[i]);
}
