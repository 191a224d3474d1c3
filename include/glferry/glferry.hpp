#pragma once

#include <glferry/buffer.hpp>
#include <glferry/channel.hpp>
#include <glferry/compute.hpp>
#include <glferry/context.hpp>
#include <glferry/convert.hpp>
#include <glferry/error.hpp>
#include <glferry/for_each.hpp>
#include <glferry/texture.hpp>
