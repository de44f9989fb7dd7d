// run: --global 262144 digests=zeros:1310720 blocks=random:4194304
// SHA-1's compression of one 64-byte block for each work-item.
__kernel void sha1(__global uint* digests, __global const uint* blocks) {
  const uint start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  size_t id = get_global_id(0);
  uint w[16], a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
  for (int i = 0; i < 16; ++i) w[i] = blocks[id * 16 + i];
  for (int i = 0; i < 80; ++i) {
    if (i >= 16) w[i & 15] = rotate(w[(i - 3) & 15] ^ w[(i - 8) & 15] ^ w[(i - 14) & 15] ^ w[i & 15], 1u);
    uint mixed;
    if (i < 20) mixed = bitselect(d, c, b) + 0x5a827999;
    else if (i < 40) mixed = (b ^ c ^ d) + 0x6ed9eba1;
    else if (i < 60) mixed = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    else mixed = (b ^ c ^ d) + 0xca62c1d6;
    uint next = rotate(a, 5u) + mixed + e + w[i & 15];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = next;
  }
  uint state[5] = {a, b, c, d, e};
  for (int i = 0; i < 5; ++i) digests[id * 5 + i] = start[i] + state[i];
}
