// run: --global 512,384 --local 8,8 image=zeros:196608 spheres=random:24 count=24 radius_scale=0.15 width=512 height=384
// Traces a ray for each pixel through a scene of spheres, with diffuse light and shadows.
struct Vec3 {
  float x, y, z;
  __device__ Vec3(float x, float y, float z) : x(x), y(y), z(z) {}
  __device__ explicit Vec3(const float4& v) : x(v.x), y(v.y), z(v.z) {}
  __device__ Vec3 operator+(const Vec3& o) const { return Vec3(x + o.x, y + o.y, z + o.z); }
  __device__ Vec3 operator-(const Vec3& o) const { return Vec3(x - o.x, y - o.y, z - o.z); }
  __device__ Vec3 operator*(float s) const { return Vec3(x * s, y * s, z * s); }
  __device__ float dot(const Vec3& o) const { return x * o.x + y * o.y + z * o.z; }
  __device__ Vec3 unit() const { return *this * rsqrtf(dot(*this)); }
};

struct Ray {
  Vec3 origin, direction;

  __device__ bool hits(const Vec3& centre, float radius, float& t) const {
    Vec3 to_centre = centre - origin;
    float b = to_centre.dot(direction);
    float discriminant = b * b - to_centre.dot(to_centre) + radius * radius;
    if (discriminant < 0.0f) return false;
    t = b - sqrtf(discriminant);
    return t > 1e-3f;
  }
};

extern "C" __global__ void ray_trace(unsigned char* image, const float4* spheres, int count, float radius_scale,
                                     int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const Ray ray{Vec3(0.5f, 0.5f, -1.0f), Vec3((x - 0.5f * width) / width, (y - 0.5f * height) / width, 1.0f).unit()};

  float nearest = 1e30f, t;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    if (ray.hits(Vec3(spheres[i]), spheres[i].w * radius_scale, t) && t < nearest) {
      nearest = t;
      hit = i;
    }
  }

  float shade = 0.0f;
  if (hit >= 0) {
    const Vec3 point = ray.origin + ray.direction * nearest;
    const Ray to_light{point, (Vec3(2.0f, 3.0f, -2.0f) - point).unit()};
    float diffuse = fmaxf((point - Vec3(spheres[hit])).unit().dot(to_light.direction), 0.0f);
    for (int i = 0; i < count; i++) {
      if (i != hit && to_light.hits(Vec3(spheres[i]), spheres[i].w * radius_scale, t)) {
        diffuse = 0.0f;
        break;
      }
    }
    shade = powf(0.1f + 0.9f * diffuse, 1.0f / 2.2f);
  }
  image[y * width + x] = (unsigned char)(shade * 255.0f + 0.5f);
}
