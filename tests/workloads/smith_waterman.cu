// run: --global 1024 --local 64 scores=zeros:1024 reads=random:131072 lengths=random:1024 query=random:48 count=1024 query_length=48 match=2 mismatch=-3 gap_open=5 gap_extend=2
// The best local alignment of a query with each read of 65 to 128 bases, with affine gaps. The reads are interleaved.
#define MAX_QUERY 128

extern "C" __global__ void smith_waterman(int* scores, const unsigned char* reads, const unsigned char* lengths,
                                          const unsigned char* query, int count, int query_length, int match,
                                          int mismatch, int gap_open, int gap_extend) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= count) return;
  short h_row[MAX_QUERY], e_row[MAX_QUERY];
  for (int j = 0; j < query_length; j++) h_row[j] = e_row[j] = 0;

  int length = 65 + (lengths[id] & 63), best = 0;
  for (int i = 0; i < length; i++) {
    unsigned char base = reads[i * count + id] & 3;
    int diagonal = 0, h = 0, f = 0;
    for (int j = 0; j < query_length; j++) {
      int above = h_row[j];
      int e = max(e_row[j] - gap_extend, above - gap_open);
      f = max(f - gap_extend, h - gap_open);
      h = diagonal + (base == (__ldg(&query[j]) & 3) ? match : mismatch);
      h = max(max(h, 0), max(e, f));
      best = max(best, h);
      diagonal = above;
      h_row[j] = h;
      e_row[j] = e;
    }
  }
  scores[id] = best;
}
