// run: --global 65536 --local 256 sums=zeros:65536 messages=random:16777216 length=256
// The CRC-32 of each message, by a table that the block makes first.
extern "C" __global__ void crc32(unsigned* sums, const unsigned char* messages, unsigned length) {
  __shared__ unsigned table[256];
  for (unsigned i = threadIdx.x; i < 256; i += blockDim.x) {
    unsigned entry = i;
    for (int bit = 0; bit < 8; ++bit) entry = (entry >> 1) ^ (0xedb88320u & -(entry & 1));
    table[i] = entry;
  }
  __syncthreads();
  const size_t id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned crc = 0xffffffffu;
  for (size_t at = id * length; at < (id + 1) * length; ++at) crc = (crc >> 8) ^ table[(crc & 0xff) ^ messages[at]];
  sums[id] = crc ^ 0xffffffffu;
}
