find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_custom_target(glferry_commit
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.hpp -P ${PROJECT_SOURCE_DIR}/cmake/write_commit.cmake
  BYPRODUCTS commit.hpp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_executable(glferry-bench
  bare_ring.cpp
  buffer_cases.cpp
  check_case.cpp
  classic.cpp
  convert_cases.cpp
  convert_kernels.cu
  endurance.cpp
  free_running_case.cpp
  image_cases.cpp
  kernels.cu
  main.cpp
  measure.cpp
  scaling.cpp
  stage.cpp
  staged_cases.cpp
  sweep.cpp
  viewer_cases.cpp)
glferry_configure(glferry-bench)
add_dependencies(glferry-bench glferry_commit glferry_cli)
target_include_directories(glferry-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The shared library comes first, so that it is what gets timed. The archive serves the bare ring.
target_link_libraries(glferry-bench PRIVATE
  glferry::viewer glferry::glferry glferry_test_gl glferry_internals CUDA::cudart_static CLI11::CLI11 nlohmann_json::nlohmann_json)
glferry_add_to_kit(glferry-bench)
