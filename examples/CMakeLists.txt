find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)

add_library(glferry_example_support STATIC support/example.cpp)
glferry_configure(glferry_example_support)
target_include_directories(glferry_example_support PUBLIC support)
target_link_libraries(glferry_example_support PUBLIC glferry_gl_tools OpenGL::OpenGL PRIVATE CLI11::CLI11 glfw)

add_custom_target(glferry_examples)

function(glferry_example name)
  add_executable(${name} ${ARGN})
  glferry_configure(${name})
  target_link_libraries(${name} PRIVATE glferry_example_support)
  glferry_add_to_kit(${name})
  add_dependencies(glferry_examples ${name})
endfunction()

glferry_example(particles)
glferry_portable_sources(particles particles.cpp)

glferry_example(viewer_tour viewer_tour.cpp)
target_link_libraries(viewer_tour PRIVATE glferry::viewer CLI11::CLI11)

if(GLFERRY_HAS_CUDA)
  foreach(name video_planes shared_table fft_ocean render_to_array)
    glferry_example(${name} ${name}.cu)
    set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  endforeach()
  target_link_libraries(fft_ocean PRIVATE CUDA::cufft)

  glferry_example(hdr_image hdr_image.cpp)
  glferry_embed_kernels(hdr_image hdr_kernel.cu)
  target_include_directories(hdr_image SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # By flags, so that the folder of the toolkit's stub does not get into the run path.
  cmake_path(GET CUDA_cuda_driver_LIBRARY PARENT_PATH stubs)
  target_link_libraries(hdr_image PRIVATE -L${stubs} -lcuda)
endif()
