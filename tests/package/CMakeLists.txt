# Each public header compiles alone, as C++17, with no toolkit.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/glferry/*.hpp ${PROJECT_SOURCE_DIR}/viewer/include/glferry/*.hpp)
foreach(header IN LISTS headers)
  add_test(NAME header-stands-alone/${header}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only
            -I${PROJECT_SOURCE_DIR}/include -include ${PROJECT_SOURCE_DIR}/${header} -xc++ /dev/null)
endforeach()

add_test(NAME library-exports-only-its-interface
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports $<TARGET_FILE:glferry> $<TARGET_FILE:glferry_viewer>)

if(NOT GLFERRY_SANITIZE)
  add_test(NAME docs-build-against-the-installed-library
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_install ${PROJECT_BINARY_DIR} ${CMAKE_CUDA_COMPILER})
endif()
