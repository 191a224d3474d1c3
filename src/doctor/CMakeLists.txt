find_package(nlohmann_json REQUIRED)

add_library(glferry_doctor STATIC
  ../platform/child_process.cpp
  ../platform/display_gl.cpp
  cuda_probe.cpp
  examine.cpp
  findings.cpp
  gl_probe.cpp
  report.cpp
  system_probe.cpp
  transport_trial.cpp)
glferry_configure(glferry_doctor)
target_link_libraries(glferry_doctor PUBLIC glferry_internals nlohmann_json::nlohmann_json)
