// run: --global 262144 --local 256 column=zeros:6000000 packed=random:2062500 dictionary=random:2048 rows=6000000 bit_width=11
// Decodes a column of a table from bit-packed indices into a dictionary.
__kernel void dictionary_decode(__global int* column, __global const uint* packed, __global const int* dictionary,
                                int rows, int bit_width) {
  const uint mask = (1u << bit_width) - 1;
  for (int row = get_global_id(0); row < rows; row += get_global_size(0)) {
    const ulong position = (ulong)row * bit_width;
    const uint word = position / 32, shift = position % 32;
    uint code = packed[word] >> shift;
    if (shift + bit_width > 32) code |= packed[word + 1] << (32 - shift);
    column[row] = dictionary[code & mask];
  }
}
