// run: --global 64000 --local 128 signatures=zeros:64000 text=random:512000 lengths=random:500 factors=random:128 addends=random:128
// The MinHash signature of each document's runs of five letters, with one hash function to a work-item.
#define SLOT 1024
#define SHINGLE 5

__kernel void minhash(__global uint* signatures, __global const uchar* text, __global const uint* lengths,
                      __global const ulong* factors, __global const ulong* addends) {
  __local uint shingles[SLOT];
  const int lid = get_local_id(0), document = get_group_id(0);
  const int count = 1 + lengths[document] % (SLOT - SHINGLE + 1);
  __global const uchar* letters = text + document * SLOT;
  for (int i = lid; i < count; i += get_local_size(0)) {
    uint hash = 2166136261u;
    for (int j = 0; j < SHINGLE; j++) {
      uchar letter = letters[i + j];
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
      hash = (hash ^ letter) * 16777619u;
    }
    shingles[i] = hash;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong a = factors[lid], b = addends[lid];
  uint least = UINT_MAX;
  for (int i = 0; i < count; i++) least = min(least, (uint)((a * shingles[i] + b) >> 32));
  signatures[get_global_id(0)] = least;
}
