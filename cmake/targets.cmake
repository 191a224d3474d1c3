# Settings that all of this project's own targets share.

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

function(glferry_configure target)
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  list(JOIN warnings , cuda_warnings)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF CUDA_STANDARD 17)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wconversion;-Wno-sign-conversion>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${cuda_warnings};-Xfatbin=-compress-all>")
  if(GLFERRY_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${GLFERRY_SANITIZE} -fno-sanitize-recover=all>)
    target_link_options(${target} PRIVATE -fsanitize=${GLFERRY_SANITIZE})
  endif()
endfunction()

# An installed shared library. It is never unloaded: exit handlers and idle threads outlive its objects.
function(glferry_configure_library target)
  glferry_configure(${target})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# Installs NAME.pc, which stays right when the prefix is moved.
function(glferry_pkg_config name libraries)
  file(RELATIVE_PATH library_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/package.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# TARGET then holds the bytes of FILE, from SYMBOL to SYMBOL_end.
function(glferry_embed target symbol file)
  set(embedder ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.cpp.in ${embedder} @ONLY)
  set_source_files_properties(${embedder} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${embedder})
endfunction()

# Adds sources whose kernels run on either device: nvcc compiles them if there is a toolkit.
function(glferry_portable_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(GLFERRY_HAS_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# Puts a program into the folder that `./dev kit` writes, where it uses the installed library.
function(glferry_add_to_kit target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../prefix/${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS ${target} DESTINATION bin COMPONENT kit EXCLUDE_FROM_ALL)
endfunction()
