#pragma once

#include <glferry/buffer.hpp>
#include <glferry/texture.hpp>

namespace glferry {

enum class Access : unsigned char {
  read,
  read_write,
  overwrite,  ///< Old contents are dropped, in all mip levels. What is not written is undefined.
};

/// An object and what a scope will do with it. It refers to the object, and does not keep it.
struct Use {
  const Object* object;
  Access access;
  Site site;
};

/// A `Use` that remembers its types, so that a callback can be checked against them.
template <class Owner, Access A>
struct UseOf : Use {};

namespace detail {
template <class Owner>
using IfObject = std::enable_if_t<std::is_base_of_v<Object, Owner>, int>;
template <class Owner>
using IfWritable = std::enable_if_t<std::is_base_of_v<Object, Owner> && !std::is_const_v<Owner>, int>;
}  // namespace detail

template <class Owner, detail::IfObject<Owner> = 0>
UseOf<Owner, Access::read> read(const Owner& object, const Site& site = Site::here()) noexcept {
  return {{&object, Access::read, site}};
}

template <class Owner, detail::IfWritable<Owner> = 0>
UseOf<Owner, Access::read_write> read_write(Owner& object, const Site& site = Site::here()) noexcept {
  return {{&object, Access::read_write, site}};
}

template <class Owner, detail::IfWritable<Owner> = 0>
UseOf<Owner, Access::overwrite> overwrite(Owner& object, const Site& site = Site::here()) noexcept {
  return {{&object, Access::overwrite, site}};
}

}  // namespace glferry
