add_library(glferry_broken_driver MODULE broken_driver.cpp)
set_target_properties(glferry_broken_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY broken)

add_executable(glferry-doctor-tests command_test.cpp findings_test.cpp)
glferry_configure(glferry-doctor-tests)
add_dependencies(glferry-doctor-tests glferry_cli glferry_broken_driver)
target_compile_definitions(glferry-doctor-tests PRIVATE
  GLFERRY_COMMAND="$<TARGET_FILE:glferry_cli>"
  BROKEN_DRIVER_FOLDER="$<TARGET_FILE_DIR:glferry_broken_driver>"
  RECORDED_MACHINES="${CMAKE_CURRENT_SOURCE_DIR}/machines")
target_link_libraries(glferry-doctor-tests PRIVATE glferry_doctor GTest::gmock_main)
gtest_discover_tests(glferry-doctor-tests DISCOVERY_MODE PRE_TEST)
