// run: --global 1280,720 --local 16,16 out=zeros:921600 in=random:921600 matrix=[0.9375,0.34375,-84,-0.34375,0.9375,242.5] width=1280 height=720
// Rotates an RGBA image with bilinear sampling. Outside it is black.
__device__ float4 fetch(const uchar4* image, int x, int y, int width, int height) {
  if (x < 0 || y < 0 || x >= width || y >= height) return make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  uchar4 p = image[y * width + x];
  return make_float4(p.x, p.y, p.z, p.w);
}

__device__ float4 blend(float4 a, float4 b, float t) {
  return make_float4(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z), a.w + t * (b.w - a.w));
}

__device__ unsigned char to_byte(float value) { return min(max(__float2int_rn(value), 0), 255); }

extern "C" __global__ void warp_affine(uchar4* out, const uchar4* in, const float* matrix, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    float sx = matrix[0] * x + matrix[1] * y + matrix[2];
    float sy = matrix[3] * x + matrix[4] * y + matrix[5];
    int x0 = __float2int_rd(sx), y0 = __float2int_rd(sy);
    float fx = sx - x0, fy = sy - y0;
    float4 upper = blend(fetch(in, x0, y0, width, height), fetch(in, x0 + 1, y0, width, height), fx);
    float4 lower = blend(fetch(in, x0, y0 + 1, width, height), fetch(in, x0 + 1, y0 + 1, width, height), fx);
    float4 p = blend(upper, lower, fy);
    out[y * width + x] = make_uchar4(to_byte(p.x), to_byte(p.y), to_byte(p.z), to_byte(p.w));
  }
}
