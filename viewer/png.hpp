#pragma once

#include <glferry/viewer.hpp>
#include <string>

namespace glferry::viewer_detail {

/// Throws an error that names `call` if the file cannot be written.
void write_png(const Picture& picture, const std::string& file, const char* call, const Site& site = Site::here());

}  // namespace glferry::viewer_detail
