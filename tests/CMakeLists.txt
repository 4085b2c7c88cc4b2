find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

# clang-tidy looks for its settings above the unity files, which are in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

add_library(rloracle_test_main OBJECT support/main.cpp)
target_link_libraries(rloracle_test_main PUBLIC Boost::unit_test_framework fmt::fmt rloracle::gmp)
target_compile_options(rloracle_test_main PUBLIC -O0)  # tests spend their time in the libraries
target_precompile_headers(rloracle_test_main PRIVATE
  <algorithm> <functional> <map> <optional> <span> <string> <unordered_map> <variant> <vector>
  <boost/multiprecision/gmp.hpp> <boost/test/unit_test.hpp> <fmt/format.h>)

# rloracle_test(NAME libraries...) makes one test program of the sources in the current folder.
# It runs in the project's root.
function(rloracle_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  list(TRANSFORM ARGN PREPEND rloracle_)
  target_link_libraries(test_${name} PRIVATE rloracle_test_main ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  rloracle_reuse_headers(test_${name} rloracle_test_main)
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Python tests drive the built program from outside, as users' scripts do.
find_program(RLORACLE_TEST_PYTHON python3 HINTS /usr/bin)
file(GLOB scripts CONFIGURE_DEPENDS */test_*.py)
list(FILTER scripts EXCLUDE REGEX "/python/[^/]*$")  # pytest runs those of the package
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  string(REGEX REPLACE "^test_" "program_" name ${name})
  add_test(NAME ${name} COMMAND ${RLORACLE_TEST_PYTHON} -B ${script}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "RLORACLE=${PROJECT_BINARY_DIR}/rloracle;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support")
endforeach()
