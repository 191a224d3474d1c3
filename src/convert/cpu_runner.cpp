#include <algorithm>
#include <glferry/for_each.hpp>
#include <mutex>

#include "convert/pixel.hpp"
#include "convert/runner.hpp"

namespace glferry::detail {
namespace {

/// Splits a job's quads among the cores. `part` gets a function that visits its share.
template <class Part>
void in_parts(const Job& job, const Part& part) {
  const std::int64_t in_row = (job.width + 3) / 4;
  parallel_for(static_cast<std::size_t>(in_row * job.height * job.depth), 16, [&](std::size_t begin, std::size_t end) {
    part([&](const auto& visit) {
      const std::int64_t row = static_cast<std::int64_t>(begin) / in_row;
      Spot spot{4 * (static_cast<std::int64_t>(begin) % in_row), row % job.height, row / job.height, 0};
      for (std::size_t quad = begin; quad < end; ++quad, spot.x += 4) {
        if (spot.x >= job.width)
          spot = spot.y + 1 < job.height ? Spot{0, spot.y + 1, spot.z, 0} : Spot{0, 0, spot.z + 1, 0};
        spot.count = static_cast<int>(std::min<std::int64_t>(4, job.width - spot.x));
        visit(spot);
      }
    });
  });
}

template <class Value>
Mapping<Value> find_mapping(const Job& job) {
  std::mutex mutex;
  Extremes<Value> all;
  in_parts(job, [&](const auto& each_quad) {
    Extremes<Value> share;
    each_quad([&](Spot spot) { share.add_quad(job, spot); });
    const std::scoped_lock lock(mutex);
    all.add(share.low, share.high);
  });
  return all.template mapping<Value>();
}

template <class Value>
void run_as(const Recipe& recipe) {
  Numbers<Value> numbers = numbers_of<Value>(recipe);
  if (recipe.source_range.automatic) numbers.mapping = find_mapping<Value>(recipe.job);
  with_constant<0, 1, 2, 3>(static_cast<int>(recipe.job.route), [&](auto route) {
    in_parts(recipe.job, [&](const auto& each_quad) {
      // Stores cannot alias local copies, so these stay in registers.
      const Job job = recipe.job;
      const Numbers<Value> local = numbers;
      each_quad([&](Spot spot) { convert_quad<static_cast<Route>(decltype(route)::value)>(job, local, spot); });
    });
  });
}

}  // namespace

void run_on_cpu(Recipe recipe) {
  for (Strided* array : {&recipe.job.source, &recipe.job.chroma, &recipe.job.target})
    array->packing = packing_of(*array, 1);
  recipe.needs_doubles ? run_as<double>(recipe) : run_as<float>(recipe);
}

}  // namespace glferry::detail
