if(NOT PROJECT_IS_TOP_LEVEL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

rloracle_library(cli
  USES core io solve iterative cases verify generate judge vectors evidence claims
    search sheets
  PRIVATE CLI11::CLI11)
# CLI11 is the slowest header that we compile. At -O0 the linker would give the whole program this
# file's slow copies of std::string's functions.
set_source_files_properties(program.cpp PROPERTIES
  COMPILE_DEFINITIONS RLORACLE_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O1
  SKIP_PRECOMPILE_HEADERS ON)

add_executable(rloracle main.cpp)
target_link_libraries(rloracle PRIVATE rloracle_cli rloracle_heap)
rloracle_reuse_headers(rloracle rloracle_precompiled)
set_target_properties(rloracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
