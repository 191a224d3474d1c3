find_package(CLI11 REQUIRED)

add_executable(glferry_cli main.cpp)
glferry_configure(glferry_cli)
set_target_properties(glferry_cli PROPERTIES OUTPUT_NAME glferry)
target_link_libraries(glferry_cli PRIVATE glferry_doctor CLI11::CLI11)
install(TARGETS glferry_cli)
