// run: --global 64000 --local 128 signatures=zeros:64000 text=random:512000 lengths=random:500 factors=random:128 addends=random:128
// The MinHash signature of each document's runs of five letters, with one hash function to a work-item.
constexpr int kSlot = 1024;
constexpr int kShingle = 5;

extern "C" __global__ void minhash(unsigned* signatures, const unsigned char* text, const unsigned* lengths,
                                   const unsigned long long* factors, const unsigned long long* addends) {
  __shared__ unsigned shingles[kSlot];
  const int tid = threadIdx.x, document = blockIdx.x;
  const int count = 1 + lengths[document] % (kSlot - kShingle + 1);
  const unsigned char* letters = text + document * kSlot;
  for (int i = tid; i < count; i += blockDim.x) {
    unsigned hash = 2166136261u;
    for (int j = 0; j < kShingle; j++) {
      unsigned char letter = letters[i + j];
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
      hash = (hash ^ letter) * 16777619u;
    }
    shingles[i] = hash;
  }
  __syncthreads();

  const unsigned long long a = factors[tid], b = addends[tid];
  unsigned least = 0xffffffffu;
  for (int i = 0; i < count; i++) least = min(least, (unsigned)((a * shingles[i] + b) >> 32));
  signatures[document * blockDim.x + tid] = least;
}
