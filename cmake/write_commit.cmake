# Run at each build. The file changes only when the commit does.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND git describe --always --dirty OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#pragma once\ninline constexpr const char* commit = \"@commit@\";\n" @ONLY)
