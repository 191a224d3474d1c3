#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <glferry/error.hpp>
#include <initializer_list>
#include <source_location>
#include <string_view>

namespace glferry::test {

/// `action` must throw this code, in four lines that name the test's own file and contain `words`.
void expect_error(ErrorCode code, std::initializer_list<std::string_view> words, const std::function<void()>& action,
                  std::source_location test = std::source_location::current());

}  // namespace glferry::test
