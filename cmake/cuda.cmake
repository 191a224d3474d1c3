# Finds the CUDA toolkit, and sets GLFERRY_HAS_CUDA.

set(GLFERRY_HAS_CUDA OFF)
if(GLFERRY_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  set(GLFERRY_HAS_CUDA ${CUDAToolkit_FOUND})
endif()

if(NOT GLFERRY_HAS_CUDA)
  message(STATUS "glferry: no CUDA toolkit (12 or newer) is in use, so this build has the CPU device only")
  return()
endif()
message(STATUS "glferry: using CUDA ${CUDAToolkit_VERSION}")

# Machine code for Turing, Ampere with Ada, Hopper and Blackwell. Later GPUs compile the PTX.
set(default_architectures 75 80 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND default_architectures 100 120)
endif()
set(GLFERRY_ARCHITECTURES "${default_architectures}" CACHE STRING "GPUs that the library holds machine code for")

if(GLFERRY_DEVELOPER)
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
endif()

# Compiles NAME.cu to a fat binary, which TARGET then holds as glferry_NAME_fat_binary. The library
# loads it through the driver, and so needs no CUDA runtime.
function(glferry_embed_kernels target source)
  cmake_path(GET source STEM name)
  set(fat_binary ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  list(GET GLFERRY_ARCHITECTURES 0 oldest)
  list(TRANSFORM GLFERRY_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE codes)
  list(JOIN codes , codes)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(
    OUTPUT ${fat_binary}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++17 -arch=compute_${oldest} -code=${codes},compute_${oldest}
            ${host_compiler} -Xfatbin=-compress-all -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
            -MD -MF ${fat_binary}.d -o ${fat_binary} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source}
    DEPFILE ${fat_binary}.d
    COMMENT "Building the kernels of ${source}"
    VERBATIM)
  glferry_embed(${target} glferry_${name}_fat_binary ${fat_binary})
endfunction()
