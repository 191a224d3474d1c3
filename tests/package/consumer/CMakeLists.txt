cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(glferry REQUIRED)

set_source_files_properties(viewer.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)
add_executable(viewer viewer.cpp)
target_link_libraries(viewer PRIVATE glferry::viewer)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(readme-cuda README.cu)
  target_link_libraries(readme-cuda PRIVATE glferry::glferry)

  file(GLOB manual *.cu)
  list(FILTER manual EXCLUDE REGEX README)
  add_library(manual OBJECT ${manual})
  target_compile_options(manual PRIVATE -std=c++20)  # CMake before 3.25.2 cannot ask nvcc for it.
  target_link_libraries(manual PRIVATE glferry::viewer)
else()
  set_source_files_properties(README.cu PROPERTIES LANGUAGE CXX)
  add_executable(readme-cpu README.cu)
  target_link_libraries(readme-cpu PRIVATE glferry::glferry)
endif()
