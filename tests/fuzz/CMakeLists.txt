set(fuzzed core io format verify claims vectors games)
rloracle_test(fuzz ${fuzzed} solve)

if(RLORACLE_FUZZ)
  # What -fsanitize=fuzzer-no-link stands for, in a form that the precompiled header accepts.
  list(TRANSFORM fuzzed PREPEND rloracle_)
  foreach(library ${fuzzed})
    target_compile_options(${library} PRIVATE
      -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  endforeach()
  add_executable(fuzzer fuzzer.cpp targets.cpp)
  target_link_libraries(fuzzer PRIVATE ${fuzzed} rloracle_solve)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  rloracle_reuse_headers(fuzzer rloracle_precompiled)
endif()
