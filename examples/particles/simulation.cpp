#include "simulation.hpp"

#include <cmath>
#include <glferry/for_each.hpp>

using glferry::Float4;

namespace {

/// One Euler step along the Aizawa attractor.
GLFERRY_HOST_DEVICE Float4 step(Float4 p, float time) {
  const float dx = ((p.z - 0.7F) * p.x) - (3.5F * p.y);
  const float dy = (3.5F * p.x) + ((p.z - 0.7F) * p.y);
  const float dz = 0.6F + (0.95F * p.z) - (p.z * p.z * p.z / 3) - ((p.x * p.x + p.y * p.y) * (1 + 0.25F * p.z)) +
                   (0.1F * p.z * p.x * p.x * p.x);
  return {p.x + (time * dx), p.y + (time * dy), p.z + (time * dz), sqrtf((dx * dx) + (dy * dy) + (dz * dz))};
}

GLFERRY_HOST_DEVICE float random_unit(unsigned seed) {
  for (int round = 0; round < 3; ++round) seed = (seed ^ (seed >> 15U)) * 2654435761U;
  return static_cast<float>(seed >> 8U) / 0x1p24F;
}

}  // namespace

// The particles start in thin clouds, which the flow draws out into ribbons.
void scatter(glferry::Span<Float4> particles) {
  glferry::for_each(particles, [=] GLFERRY_HOST_DEVICE(std::size_t index) {
    const auto seed = static_cast<unsigned>(index) * 4;
    const unsigned cloud = (static_cast<unsigned>(index) % 160 * 3) + 77;
    const auto coordinate = [&](unsigned axis) {
      return (1.6F * random_unit(cloud + axis)) - 0.8F + (0.012F * random_unit(seed + axis));
    };
    Float4 particle{coordinate(0), coordinate(1), coordinate(2) + 0.6F, 0};
    const float time = 0.008F + (0.004F * random_unit(seed + 3));
    for (int count = 0; count < 300; ++count) particle = step(particle, time);
    particles[index] = particle;
  });
}

void advance(glferry::Span<Float4> particles) {
  glferry::for_each(particles,
                    [=] GLFERRY_HOST_DEVICE(std::size_t index) { particles[index] = step(particles[index], 0.004F); });
}
