// run: --global 512,384 --local 8,8 image=zeros:196608 spheres=random:24 count=24 radius_scale=0.15 width=512 height=384
// Traces a ray for each pixel through a scene of spheres, with diffuse light and shadows.
typedef struct {
  float3 origin;
  float3 direction;
} Ray;

bool intersect(const Ray* ray, float3 centre, float radius, float* t) {
  float3 to_centre = centre - ray->origin;
  float b = dot(to_centre, ray->direction);
  float discriminant = b * b - dot(to_centre, to_centre) + radius * radius;
  if (discriminant < 0.0f) return false;
  *t = b - sqrt(discriminant);
  return *t > 1e-3f;
}

__kernel void ray_trace(__global uchar* image, __constant float4* spheres, int count, float radius_scale, int width,
                        int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  Ray ray;
  ray.origin = (float3)(0.5f, 0.5f, -1.0f);
  ray.direction = normalize((float3)((x - 0.5f * width) / width, (y - 0.5f * height) / width, 1.0f));

  float nearest = MAXFLOAT, t;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    if (intersect(&ray, spheres[i].xyz, spheres[i].w * radius_scale, &t) && t < nearest) {
      nearest = t;
      hit = i;
    }
  }

  float shade = 0.0f;
  if (hit >= 0) {
    Ray to_light;
    to_light.origin = ray.origin + nearest * ray.direction;
    to_light.direction = normalize((float3)(2.0f, 3.0f, -2.0f) - to_light.origin);
    float diffuse = fmax(dot(normalize(to_light.origin - spheres[hit].xyz), to_light.direction), 0.0f);
    for (int i = 0; i < count; i++) {
      if (i != hit && intersect(&to_light, spheres[i].xyz, spheres[i].w * radius_scale, &t)) {
        diffuse = 0.0f;
        break;
      }
    }
    shade = pow(0.1f + 0.9f * diffuse, 1.0f / 2.2f);
  }
  image[y * width + x] = (uchar)(shade * 255.0f + 0.5f);
}
