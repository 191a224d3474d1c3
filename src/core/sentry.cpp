#include "core/sentry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "support/failure.hpp"
#include "support/layout.hpp"

namespace glferry::detail {
namespace {

constexpr std::byte guard_value{0xa7};
constexpr std::size_t least_guard_bytes = std::size_t{64} << 10U;

/// The distance from the object to the farthest guard byte that changed, given them farthest first.
template <class Bytes>
std::size_t reach(const Bytes& farthest_first) {
  const auto changed = std::ranges::find_if(farthest_first, [](std::byte value) { return value != guard_value; });
  return static_cast<std::size_t>(farthest_first.end() - changed);
}

}  // namespace

Sentry::Sentry(ComputeDevice& device, const ObjectSpec& spec)
    : device_(device),
      spec_(spec),
      bytes_(spec.is_texture ? level_bytes(spec.texture, 0) : total_bytes(spec)),
      guard_bytes_(spec.is_texture ? 0 : round_up(std::max(least_guard_bytes, spec.element.size), buffer_alignment)),
      memory_(device.allocate(report_bytes + bytes_ + (2 * guard_bytes_))),
      seen_(report_bytes + (2 * guard_bytes_)) {}

void Sentry::begin(const Storage& storage, Access access, NativeStream stream) {
  device_.fill(report(), std::byte{0}, report_bytes, stream);
  device_.fill(stand_in() - guard_bytes_, guard_value, bytes_ + (2 * guard_bytes_), stream);
  if (access == Access::overwrite) {
    device_.fill(stand_in(), poison, bytes_, stream);
    for (const ImageLevel& level : storage.memory().levels)
      device_.write_image(level, spec_.texture, level.extent, stand_in(), stream);
  } else if (!spec_.is_texture && bytes_ != 0) {
    device_.copy(stand_in(), storage.memory().data, bytes_, stream);
  }
}

void Sentry::end(const Storage& storage, Access access, NativeStream stream) {
  if (access != Access::read && !spec_.is_texture && bytes_ != 0)
    device_.copy(storage.memory().data, stand_in(), bytes_, stream);
  const std::size_t front = report_bytes + guard_bytes_;
  device_.copy(seen_.data(), memory_.get(), front, stream);
  if (guard_bytes_ != 0) device_.copy(seen_.data() + front, stand_in() + bytes_, guard_bytes_, stream);
}

void Sentry::check_indices() const {
  IndexReport report{};
  std::memcpy(&report, seen_.data(), sizeof report);
  if (report.seen == 0) return;
  const std::string index = spec_.is_texture ? fmt::format("texel ({}, {}, {})", report.x, report.y, report.z)
                                             : fmt::format("index {}", report.x);
  throw Failure(ErrorCode::out_of_bounds,
                fmt::format("A kernel used {}, which is outside its view of {}.", index, describe(spec_)),
                "Compare each index with the view's size before using it.");
}

void Sentry::check() const {
  check_indices();
  const std::span guards = std::span(seen_).subspan(report_bytes);
  const std::size_t before = reach(guards.first(guard_bytes_));
  const std::size_t after = reach(guards.last(guard_bytes_) | std::views::reverse);
  if (before == 0 && after == 0) return;
  const std::size_t distance = after != 0 ? after : before;
  throw Failure(ErrorCode::out_of_bounds,
                fmt::format("It has {} bytes, and a write went {}{} bytes ({} elements) {}.", bytes_,
                            distance == guard_bytes_ ? "at least " : "", distance,
                            round_up(distance, spec_.element.size) / spec_.element.size,
                            after != 0 ? "past its end" : "before its start"),
                "Check the kernel's bounds test and its grid size.")
      .about({}, "was overrun");
}

}  // namespace glferry::detail
