#include "bare_ring.hpp"

#include <deque>

#include "transport/shared/shared_storage.hpp"
#include "transport/shared/timeline.hpp"

namespace glferry::bench {

using namespace detail;

struct BareRing::Parts {
  struct Slot {
    explicit Slot(const Drivers& drivers) : written(drivers), drawn(drivers) {}

    std::vector<std::unique_ptr<Storage>> storage;
    std::vector<Object> objects;
    GlBarriers barriers;
    Timeline written;
    Timeline drawn;
  };

  Gl::Owner gl = Gl::adopt(false);
  std::unique_ptr<ComputeDevice> device = open_cuda_device(gl->facts().gpus);
  std::unique_ptr<Backend> backend = open_shared_backend(*gl, *device);
  CudaContext cuda{gl->facts().gpus};
  Vulkan vulkan{*gl, gl->facts().gpus.at(0)};
  std::deque<Slot> slots;
  std::size_t next = 0;
};

BareRing::BareRing(int slots, const std::vector<ObjectSpec>& objects) : parts_(std::make_unique<Parts>()) {
  for (int index = 0; index < slots; ++index) {
    Parts::Slot& slot = parts_->slots.emplace_back(Drivers{parts_->vulkan, parts_->cuda, *parts_->gl});
    for (const ObjectSpec& spec : objects) {
      Storage& storage = *slot.storage.emplace_back(parts_->backend->allocate(spec));
      storage.attach_gl();
      slot.objects.push_back(
          {storage.gl_name(), storage.memory().data, spec.is_texture ? storage.memory().levels[0].surface : 0});
      (spec.is_texture ? slot.barriers.textures : slot.barriers.buffers).push_back(storage.gl_name());
    }
    slot.barriers.layouts.resize(slot.barriers.textures.size(), GL_LAYOUT_GENERAL_EXT);
    slot.drawn.signal_from_gl(slot.barriers);
  }
}

BareRing::~BareRing() = default;

void BareRing::frame(cudaStream_t stream, const Work& compute, const Work& draw) {
  Parts::Slot& slot = parts_->slots[parts_->next++ % parts_->slots.size()];
  slot.drawn.wait_in_cuda(stream);
  compute(slot.objects);
  slot.written.signal_from_cuda(stream);
  slot.written.wait_in_gl(slot.barriers);
  draw(slot.objects);
  slot.drawn.signal_from_gl(slot.barriers);
}

}  // namespace glferry::bench
