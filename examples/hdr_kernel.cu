// The kernel of hdr_image.cpp: mirror balls under a low sun, in linear light. It knows nothing of glferry.

namespace {

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ float3 operator*(float3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 unit(float3 a) { return a * rsqrtf(dot(a, a)); }

__device__ float3 sky(float3 ray) {
  const float near_sun = fmaxf(dot(ray, unit({0.35F, 0.16F, 1})), 0);
  const float low = expf(-5 * fmaxf(ray.y, 0));
  const float sun = (near_sun > 0.9996F ? 500 : 0) + 6 * powf(near_sun, 900) + 0.8F * powf(near_sun, 24);
  return float3{0.05F, 0.13F, 0.38F} * (1 - low) + float3{0.85F, 0.42F, 0.25F} * low + float3{1, 0.62F, 0.3F} * sun;
}

__device__ float3 trace(float3 from, float3 ray, float time) {
  float3 light{};
  float3 tint{1, 1, 1};
  for (int bounce = 0; bounce < 5; ++bounce) {
    float nearest = ray.y < 0 ? -from.y / ray.y : 1e9F;
    float3 normal{0, 1, 0};
    float3 colour{};
    for (int ball = 0; ball < 7; ++ball) {
      const float angle = ball * 1.0472F + 0.3F * time;
      const float radius = ball == 6 ? 1.1F : 0.5F;
      const float3 offset =
          from + (ball == 6 ? float3{0, -radius, 0} : float3{-2.3F * cosf(angle), -radius, -2.3F * sinf(angle)});
      const float along = dot(offset, ray);
      const float distance = -along - sqrtf(along * along - dot(offset, offset) + radius * radius);
      if (!(distance > 1e-3F && distance < nearest)) continue;
      nearest = distance;
      normal = unit(offset + ray * distance);
      colour = ball == 6 ? float3{0.9F, 0.9F, 0.9F}
                         : float3{0.6F + 0.38F * cosf(ball), 0.6F + 0.38F * cosf(ball + 2.1F),
                                  0.6F + 0.38F * cosf(ball + 4.2F)};
    }
    if (nearest > 1e8F) return light + tint * sky(ray);
    from = from + ray * nearest;
    if (colour.x == 0) {
      const bool pale = (static_cast<int>(floorf(from.x)) + static_cast<int>(floorf(from.z))) % 2 == 0;
      const float gloss = 0.12F + 0.8F * powf(1 + ray.y, 9);
      light = light + tint * float3{0.16F, 0.15F, 0.2F} * ((pale ? 1 : 0.15F) * (1 - gloss));
      colour = {gloss, gloss, gloss};
    }
    tint = tint * colour;
    ray = ray + normal * (-2 * dot(ray, normal));
  }
  return light;
}

}  // namespace

extern "C" __global__ void render(cudaSurfaceObject_t image, int width, int height, float time) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float3 sum{};
  for (int sample = 0; sample < 9; ++sample) {
    const float3 ray{(x + sample % 3 / 3.0F - width / 2) / height,
                     (y + sample / 3 / 3.0F - height / 2) / height - 0.12F, 1.3F};
    sum = sum + trace({0, 1.7F, -7}, unit(ray), time) * (1 / 9.0F);
  }
  surf2Dwrite(make_float4(sum.x, sum.y, sum.z, 1), image, x * sizeof(float4), y);
}
