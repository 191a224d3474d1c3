find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_path(GLFERRY_STB_HEADERS stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_executable(particles particles/main.cpp particles/renderer.cpp)
glferry_portable_sources(particles particles/simulation.cpp)
glferry_configure(particles)
target_include_directories(particles SYSTEM PRIVATE ${GLFERRY_STB_HEADERS})
target_link_libraries(particles PRIVATE glferry::glferry CLI11::CLI11 glfw OpenGL::OpenGL)
glferry_add_to_kit(particles)

add_test(NAME demo-draws-a-picture COMMAND particles --count 20000 --frames 2 --save demo.png)
set_tests_properties(demo-draws-a-picture PROPERTIES PASS_REGULAR_EXPRESSION "frames a second\nwrote demo.png")
