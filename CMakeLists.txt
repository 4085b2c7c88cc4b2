cmake_minimum_required(VERSION 3.25...4.1)
project(rloracle VERSION 0.1.0 LANGUAGES CXX)

option(RLORACLE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RLORACLE_PYTHON "Build the Python package" OFF)
option(RLORACLE_BENCHMARKS "Offer the benchmark targets" ${PROJECT_IS_TOP_LEVEL})
option(RLORACLE_FUZZ "Build the fuzzer, which needs Clang" OFF)

include(cmake/dependencies.cmake)
include(cmake/build_dependencies.cmake)
include(cmake/library.cmake)

# Each folder's CMakeLists.txt names what it may use. Nothing depends on a later line.
foreach(folder
    reference/core reference/io reference/rules reference/sampling reference/board
    solvers/linear solvers/dense solvers/values solvers/control solvers/average solvers/gradients
    solvers/moments solvers/solve solvers/iterative
    solvers/approximation solvers/gaussian solvers/policies solvers/rollouts solvers/huber
    solvers/games
    cases
    golden/format golden/sheets golden/verify golden/generate golden/statistics golden/findings
    golden/judge golden/vectors golden/search golden/claims golden/harness golden/evidence
    tools/memory tools/cli)
  add_subdirectory(${folder})
endforeach()

if(RLORACLE_PYTHON)
  add_subdirectory(tools/python)
endif()

include(cmake/install.cmake)

if(RLORACLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(RLORACLE_BENCHMARKS)
  add_subdirectory(tools/benchmarks EXCLUDE_FROM_ALL)
endif()
