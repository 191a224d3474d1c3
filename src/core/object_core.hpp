#pragma once

#include <optional>
#include <string>

#include "core/engine_object.hpp"
#include "core/graveyard.hpp"
#include "core/sentry.hpp"
#include "platform/gl_image_copy.hpp"

namespace glferry::detail {

/// What ties a wrapped object to the program's.
struct Wrapping {
  std::shared_ptr<EngineObject> source;
  std::size_t offset = 0;
  Site site;
  /// Set if the storage is a copy of the program's image.
  std::optional<GlImageCopier> copier = std::nullopt;
};

/// A buffer or texture, new or wrapped, alone or in a channel's slot.
class ObjectCore : Immovable {
 public:
  ObjectCore(Graveyard& graveyard, EngineObjects& names, std::unique_ptr<Storage> storage, std::string label,
             std::optional<Wrapping> wrapping = std::nullopt)
      : graveyard_(graveyard),
        names_(names),
        storage_(std::move(storage)),
        label_(std::move(label)),
        wrapping_(std::move(wrapping)) {}
  ~ObjectCore();

  [[nodiscard]] Storage& storage() const noexcept { return *storage_; }
  [[nodiscard]] const ObjectSpec& spec() const noexcept { return storage_->spec(); }
  [[nodiscard]] const std::string& label() const noexcept { return label_; }
  [[nodiscard]] std::string describe() const;

  /// The program's own, if it is wrapped.
  [[nodiscard]] GLuint gl_name() const noexcept { return wrapping_ ? wrapping_->source->name() : storage_->gl_name(); }
  [[nodiscard]] std::size_t gl_offset() const noexcept { return wrapping_ ? wrapping_->offset : 0; }
  [[nodiscard]] GlImage gl_image() const {
    return wrapping_ ? wrapping_->source->image() : image_of(gl_name(), spec().texture);
  }
  [[nodiscard]] bool is_copied() const noexcept { return wrapping_ && wrapping_->copier; }
  [[nodiscard]] Custody& custody() noexcept { return wrapping_ ? wrapping_->source->custody() : custody_; }

  // These need the GL context.
  void attach_gl(const Gl& gl);
  /// Throws if a wrapped object has changed, or cannot have this access.
  void verify(Access access) const;
  /// Throws if a scope holds it.
  void check_held_by_gl();
  void update_copy();
  void update_original();

  /// Made on first use.
  [[nodiscard]] Sentry& sentry(ComputeDevice& device);

  /// Its place in the scope that holds it.
  std::size_t index_in_scope = 0;

 private:
  [[nodiscard]] EngineKind kind() const noexcept;

  Graveyard& graveyard_;
  EngineObjects& names_;
  std::unique_ptr<Storage> storage_;
  std::string label_;
  std::optional<Wrapping> wrapping_;
  bool attached_ = false;
  Custody custody_;
  std::unique_ptr<Sentry> sentry_;
};

}  // namespace glferry::detail
