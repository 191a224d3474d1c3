#pragma once

#include <glferry/convert.hpp>

#include "core/internals.hpp"

namespace glferry::detail {

/// The object of a conversion, wherever it is held. Its description can be read before it is lent,
/// so that a bad argument costs no contents.
class Operand {
 public:
  Operand(const Place& place, bool is_texture, bool writes, const Call& call);

  [[nodiscard]] static std::string describe(const Place& place);

  [[nodiscard]] ComputeDevice& device() const { return context_->device(); }
  [[nodiscard]] const ObjectSpec& spec() const { return object_->spec(); }
  [[nodiscard]] std::size_t gl_offset() const { return object_->gl_offset(); }
  // The part that a frame uses, or all.
  [[nodiscard]] Extent extent(int level) const;
  [[nodiscard]] std::size_t bytes() const;

  /// Calls `work(lease, view)` while the compute device holds the object.
  template <class Work>
  void use(Access access, const Work& work) {
    if (lease_ != nullptr) return work(*lease_, lease_->view(index_));
    Scope own = open(access);
    Lease& lease = Internals::lease(own);
    work(lease, lease.view(index_));
    Internals::close(own, call_);
  }

 private:
  [[nodiscard]] Scope open(Access access) const;

  const Place& place_;
  Call call_;
  ContextCore* context_ = nullptr;
  const ObjectCore* object_ = nullptr;
  Lease* lease_ = nullptr;
  std::size_t index_ = 0;
};

/// Runs `convert(operand)`, and turns a failure into an `Error` that names the object.
template <class Convert>
void with_operand(const Place& place, bool is_texture, bool writes, const Call& call, const Convert& convert) {
  reporting(
      call, [&place] { return Operand::describe(place); },
      [&] {
        Operand operand(place, is_texture, writes, call);
        convert(operand);
      });
}

}  // namespace glferry::detail
