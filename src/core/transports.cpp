#include "core/transports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/gl_storage.hpp"
#include "platform/process.hpp"
#include "support/layout.hpp"
#include "transport/self_test.hpp"

namespace glferry {

const char* to_string(Transport transport) noexcept {
  switch (transport) {
    case Transport::shared: return "shared";
    case Transport::registered: return "registered";
    case Transport::staged: return "staged";
  }
  return "unknown";
}

namespace detail {
namespace {

constexpr std::array fastest_first{Transport::shared, Transport::registered, Transport::staged};

/// No driver has storage of size zero, so an empty buffer is a bare GL name that nothing carries.
class EmptyStorage final : public Storage {
 public:
  EmptyStorage(Backend& backend, Gl& gl, const ObjectSpec& spec) : Storage(backend, spec), gl_(gl) {}

  void attach_gl() override { name_ = create_buffer(gl_, 0); }
  [[nodiscard]] GLuint gl_name() const noexcept override { return name_.get(); }
  [[nodiscard]] ComputeMemory memory() const override { return {}; }

 private:
  Gl& gl_;
  GlObject name_;
};

std::optional<Transport> transport_in_environment() {
  const auto name = environment_variable("GLFERRY_TRANSPORT");
  if (!name) return std::nullopt;
  for (const Transport kind : fastest_first) {
    if (*name == to_string(kind)) return kind;
  }
  throw Failure(ErrorCode::invalid_argument, fmt::format("GLFERRY_TRANSPORT is \"{}\".", *name),
                "Set it to shared, registered or staged, or unset it.");
}

}  // namespace

Transports::Transports(Gl& gl, ComputeDevice& device, std::optional<Transport> forced) : gl_(gl), device_(device) {
  if (!forced) forced = transport_in_environment();
  backends_.back() = open_staged_backend(gl, device);
  for (const Transport kind : fastest_first) {
    if (forced && kind != *forced) {
      passed_over_.push_back({kind, fmt::format("The {} transport was asked for.", to_string(*forced))});
      continue;
    }
    try {
      open(kind);
      chosen_ = kind;
      return;
    } catch (Failure& failure) {
      // A slower transport would only hide these.
      const bool passing = failure.code == ErrorCode::out_of_memory || failure.code == ErrorCode::kernel_fault;
      if (!passing) failure.problem = fmt::format("cannot use the {} transport", to_string(kind));
      if (passing || forced || kind == Transport::staged) throw;
      passed_over_.push_back({kind, failure.cause});
    }
  }
  throw Failure(ErrorCode::invalid_argument, "The transport in its options is not one that glferry names.",
                "Use one of the names in glferry::Transport.");
}

void Transports::check_same_gpu() const {
  const DeviceFacts& device = device_.facts();
  const GlFacts& gl = gl_.facts();
  if (!device.gpu) {
    throw Failure(ErrorCode::unsupported, "The compute device is the CPU, and this transport needs CUDA.",
                  "Leave the choice of transport to glferry.");
  }
  // If NVIDIA's GL does not name its GPU, the self-test decides.
  if (gl.gpus.empty() ? gl.is_nvidia() : std::ranges::find(gl.gpus, device.gpu) != gl.gpus.end()) return;
  throw Failure(ErrorCode::unsupported,
                fmt::format("GL runs on {} ({}), which is not CUDA device {} ({}).", gl.renderer, gl.vendor,
                            device.ordinal, device.name),
                "Leave the choice of transport to glferry, or run both on one GPU: `glferry doctor` says how.");
}

void Transports::open(Transport kind) {
  if (kind == Transport::staged) {
    run_self_test(gl_, device_, backend(kind));
    return;
  }
  check_same_gpu();
  auto opened = kind == Transport::shared ? open_shared_backend(gl_, device_) : open_registered_backend(gl_, device_);
  run_self_test(gl_, device_, *opened);
  backends_.at(static_cast<std::size_t>(kind)) = std::move(opened);
}

std::unique_ptr<Storage> Transports::allocate(const ObjectSpec& spec) {
  if (total_bytes(spec) == 0) return std::make_unique<EmptyStorage>(backend(chosen_), gl_, spec);
  const bool usable = backend(chosen_).carries(spec) && !would_be_stopgap();
  return backend(usable ? chosen_ : Transport::staged).allocate(spec);
}

bool Transports::can_register() {
  if (chosen_ != Transport::shared) return chosen_ == Transport::registered;
  const std::scoped_lock lock(mutex_);
  try {
    if (!can_register_) open(Transport::registered);
    can_register_ = can_register_.value_or(true);
  } catch (const Failure& failure) {
    if (failure.code != ErrorCode::unsupported && failure.code != ErrorCode::driver_failure) throw;
    can_register_ = false;
  }
  return *can_register_;
}

std::unique_ptr<Storage> Transports::wrap(const ObjectSpec& spec, const Borrowed& object) {
  if (total_bytes(spec) == 0) return allocate(spec);
  if (can_register()) {
    if (auto storage = backend(Transport::registered).wrap(spec, object)) return storage;
  }
  if (chosen_ == Transport::shared && spec.is_texture) return nullptr;
  return backend(Transport::staged).wrap(spec, object);
}

}  // namespace detail
}  // namespace glferry
