// run: --global 65536 --local 256 sums=zeros:65536 messages=random:16777216 length=256
// The CRC-32 of each message, by a table that the work-group makes first.
__kernel void crc32(__global uint* sums, __global const uchar* messages, uint length) {
  __local uint table[256];
  uint entry = get_local_id(0), crc = ~0u;
  for (int bit = 0; bit < 8; ++bit) entry = entry & 1 ? 0xedb88320u ^ (entry >> 1) : entry >> 1;
  table[get_local_id(0)] = entry;
  barrier(CLK_LOCAL_MEM_FENCE);
  __global const uchar* message = messages + get_global_id(0) * length;
  for (uint i = 0; i < length; ++i) crc = table[(crc ^ message[i]) & 0xff] ^ (crc >> 8);
  sums[get_global_id(0)] = ~crc;
}
