// run: --global 262144 --local 256 column=zeros:6000000 packed=random:2062500 dictionary=random:2048 rows=6000000 bit_width=11
// Decodes a column of a table from bit-packed indices into a dictionary.
extern "C" __global__ void dictionary_decode(int* __restrict__ column, const unsigned* __restrict__ packed,
                                             const int* __restrict__ dictionary, int rows, int bit_width) {
  const unsigned mask = (1u << bit_width) - 1;
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    const size_t position = static_cast<size_t>(row) * bit_width;
    const unsigned word = position / 32, shift = position % 32;
    unsigned code = packed[word] >> shift;
    if (shift + bit_width > 32) code |= packed[word + 1] << (32 - shift);
    column[row] = dictionary[code & mask];
  }
}
