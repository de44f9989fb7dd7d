// run: --global 1280,720 --local 16,16 out=zeros:921600 in=random:921600 matrix=[0.9375,0.34375,-84,-0.34375,0.9375,242.5] width=1280 height=720
// Rotates an RGBA image with bilinear sampling. Outside it is black.
inline float4 fetch(__global const uchar4* image, int x, int y, int width, int height) {
  if (x < 0 || y < 0 || x >= width || y >= height) return (float4)(0.0f);
  return convert_float4(image[mad24(y, width, x)]);
}

__kernel void warp_affine(__global uchar4* out, __global const uchar4* in, __constant float* matrix, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < width && y < height) {
    float sx = matrix[0] * x + matrix[1] * y + matrix[2];
    float sy = matrix[3] * x + matrix[4] * y + matrix[5];
    int x0 = (int)floor(sx), y0 = (int)floor(sy);
    float fx = sx - x0, fy = sy - y0;
    float4 upper = mix(fetch(in, x0, y0, width, height), fetch(in, x0 + 1, y0, width, height), fx);
    float4 lower = mix(fetch(in, x0, y0 + 1, width, height), fetch(in, x0 + 1, y0 + 1, width, height), fx);
    out[mad24(y, width, x)] = convert_uchar4_sat_rte(mix(upper, lower, fy));
  }
}
