#include <glferry/scope.hpp>
#include <utility>

#include "core/internals.hpp"
#include "core/validation.hpp"
#include "platform/process.hpp"

namespace glferry {

using detail::Failure;
using detail::Lease;

Scope::Scope(Scope&& other) noexcept
    : context_(std::move(other.context_)),
      lease_(std::exchange(other.lease_, nullptr)),
      exceptions_at_entry_(other.exceptions_at_entry_) {}

Scope& Scope::operator=(Scope&& other) noexcept {
  Scope replaced(std::move(other));
  std::swap(context_, replaced.context_);
  std::swap(lease_, replaced.lease_);
  std::swap(exceptions_at_entry_, replaced.exceptions_at_entry_);
  return *this;
}

Scope::~Scope() {
  if (lease_ == nullptr || detail::process_is_exiting()) return;
  context_->scopes().abandon(std::unique_ptr<Lease>(lease_), std::uncaught_exceptions() > exceptions_at_entry_);
}

void Scope::end(const Site& site) { close("end", site); }

void Scope::close(const char* call, const Site& site) {
  detail::reporting(
      {call, site}, [this] { return lease_ != nullptr ? lease_->describe() : "a scope"; },
      [this] {
        if (lease_ == nullptr) throw detail::moved_from();
        context_->gl().enter();
      });
  const auto context = std::move(context_);
  context->scopes().end(std::unique_ptr<Lease>(std::exchange(lease_, nullptr)), {call, site}, true);
}

detail::RawView Scope::raw_view(std::size_t index) const { return lease_->view(index); }

detail::RawView Scope::raw_view(const Object& object, const detail::ViewType& type, const Site& site) const {
  return with_core(object, detail::Call{type.writes ? "write" : "read", site}, [&](const auto& core) {
    if (lease_ == nullptr) throw detail::moved_from().about("a scope");
    const auto& items = lease_->items();
    if (core->custody().holder != lease_ || core->index_in_scope >= items.size() ||
        items[core->index_in_scope].object != core) {
      throw Failure(ErrorCode::invalid_argument,
                    "The scope that began at " + detail::to_string(lease_->site()) + " does not list it.",
                    "Add it to that list with read, read_write or overwrite.")
          .about({}, "is not in this scope");
    }
    if (type.writes && items[core->index_in_scope].access == Access::read) {
      throw Failure(ErrorCode::type_mismatch, "The scope holds it for reading only.",
                    "List it with read_write or overwrite.");
    }
    check_view_type(core->spec(), type);
    return lease_->view(core->index_in_scope);
  });
}

}  // namespace glferry
