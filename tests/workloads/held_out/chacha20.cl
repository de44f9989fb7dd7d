// run: --global 131072 --local 128 cipher=zeros:2097152 plain=random:2097152 key=random:8 nonce=random:3 first_block=1 blocks=131072
// Encrypts a message with ChaCha20, one 64-byte block to a work-item.
#define QUARTER(a, b, c, d)        \
  x[a] += x[b];                    \
  x[d] = rotate(x[d] ^ x[a], 16u); \
  x[c] += x[d];                    \
  x[b] = rotate(x[b] ^ x[c], 12u); \
  x[a] += x[b];                    \
  x[d] = rotate(x[d] ^ x[a], 8u);  \
  x[c] += x[d];                    \
  x[b] = rotate(x[b] ^ x[c], 7u)

__kernel void chacha20(__global uint* cipher, __global const uint* plain, __constant uint* key, __constant uint* nonce,
                       uint first_block, uint blocks) {
  const uint block = get_global_id(0);
  if (block >= blocks) return;
  uint state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
  for (int i = 0; i < 8; i++) state[4 + i] = key[i];
  state[12] = first_block + block;
  for (int i = 0; i < 3; i++) state[13 + i] = nonce[i];

  for (int i = 0; i < 16; i++) x[i] = state[i];
  for (int i = 0; i < 10; i++) {
    QUARTER(0, 4, 8, 12);
    QUARTER(1, 5, 9, 13);
    QUARTER(2, 6, 10, 14);
    QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15);
    QUARTER(1, 6, 11, 12);
    QUARTER(2, 7, 8, 13);
    QUARTER(3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++) cipher[block * 16 + i] = plain[block * 16 + i] ^ (x[i] + state[i]);
}
