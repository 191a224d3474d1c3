#pragma once

#include <glferry/span.hpp>
#include <glferry/texel.hpp>

/// A particle is its position, and its speed in `w`.
void scatter(glferry::Span<glferry::Float4> particles);
void advance(glferry::Span<glferry::Float4> particles);
