// run: --global 4000,125 --local 32,1 masks=zeros:498750 boxes=random:3990 n=3990 limit=0.45
// The masks of non-maximum suppression: a bit for each later box (x, y, width, height) that overlaps a box too much.
constexpr int kBits = 32;

__device__ inline float iou(const float4& a, const float4& b) {
  const float width = fmaxf(fminf(a.x + a.z, b.x + b.z) - fmaxf(a.x, b.x), 0.0f);
  const float height = fmaxf(fminf(a.y + a.w, b.y + b.w) - fmaxf(a.y, b.y), 0.0f);
  const float both = width * height;
  return both / (a.z * a.w + b.z * b.w - both);
}

extern "C" __global__ void box_overlaps(unsigned* masks, const float4* boxes, int n, float limit) {
  __shared__ float4 others[kBits];
  const int tid = threadIdx.x, row_block = blockIdx.x, col_block = blockIdx.y;
  if (col_block < row_block) return;
  const int cols = min(n - col_block * kBits, kBits);
  if (tid < cols) others[tid] = boxes[col_block * kBits + tid];
  __syncthreads();

  const int row = row_block * kBits + tid;
  if (row < n) {
    const float4 box = boxes[row];
    unsigned mask = 0;
    for (int i = row_block == col_block ? tid + 1 : 0; i < cols; i++) {
      if (iou(box, others[i]) > limit) mask |= 1u << i;
    }
    masks[row * gridDim.y + col_block] = mask;
  }
}
