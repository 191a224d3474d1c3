cmake_minimum_required(VERSION 3.22)
project(glferry VERSION 0.1.0 DESCRIPTION "Moves data between CUDA and OpenGL" LANGUAGES CXX)

option(GLFERRY_CUDA "Use the CUDA toolkit if there is one" ON)
option(GLFERRY_TOOLS "Build the glferry command" ${PROJECT_IS_TOP_LEVEL})
option(GLFERRY_DEVELOPER "Build the tests, the benchmark and the examples" OFF)
set(GLFERRY_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
include(cmake/install.cmake)

if(GLFERRY_TOOLS OR GLFERRY_DEVELOPER)
  add_subdirectory(src/doctor)
  add_subdirectory(cli)
endif()

if(GLFERRY_DEVELOPER)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  if(GLFERRY_HAS_CUDA)
    add_subdirectory(bench)
  endif()
endif()
