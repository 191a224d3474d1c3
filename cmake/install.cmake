include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/glferry)
install(TARGETS glferry EXPORT glferry)
install(DIRECTORY include/glferry TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT glferry NAMESPACE glferry:: FILE glferry-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(glferry-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/glferry-config-version.cmake DESTINATION ${package_dir})
