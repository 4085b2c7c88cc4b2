# One timing program per contestant, so that a change to the solvers relinks only ours.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
set(CMAKE_UNITY_BUILD OFF)

add_library(rloracle_trial STATIC programs/trial.cpp)
target_link_libraries(rloracle_trial PUBLIC rloracle_io)
rloracle_reuse_headers(rloracle_trial rloracle_precompiled)

function(timing_program name)
  add_executable(time_${name} programs/time_${name}.cpp)
  target_link_libraries(time_${name} PRIVATE rloracle_trial rloracle_heap ${ARGN})
  rloracle_reuse_headers(time_${name} rloracle_precompiled)
endfunction()

timing_program(rloracle rloracle_solve)
timing_program(checks rloracle_cases rloracle_sampling rloracle_statistics)
timing_program(arrays rloracle_solve)
timing_program(eigen rloracle_linear Eigen3::Eigen)
timing_program(mpfr rloracle::mpfr)

# Only the benchmarks want LinBox. Its pkg-config file names libraries that this solver never calls.
find_library(linbox_LIBRARY NAMES linbox linbox-1.7.0)
if(linbox_LIBRARY)
  add_library(linbox_dixon STATIC programs/linbox_dixon.cpp)
  target_link_libraries(linbox_dixon PUBLIC ${linbox_LIBRARY} givaro ntl gmpxx blas lapack)
  target_compile_definitions(linbox_dixon PRIVATE DISABLE_COMMENTATOR)
  # Kept from clang-tidy, which would have to parse LinBox.
  set_target_properties(linbox_dixon PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
  timing_program(linbox linbox_dixon)
endif()
