# These import the package from the build tree.
find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python
  COMMAND xvfb-run --auto-servernum ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python RESOURCE_LOCK x-server-number TIMEOUT 600)
