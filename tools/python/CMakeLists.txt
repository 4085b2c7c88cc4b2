find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package can be imported from the folder python in the build tree.
set(package ${PROJECT_BINARY_DIR}/python/rloracle)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS rloracle/*.py rloracle/*.pyi rloracle/py.typed)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
# exports.map keeps our operator new to this module. It gives plain malloc blocks, as the usual does.
target_link_libraries(python PRIVATE rloracle_cli rloracle_harness rloracle_huge_pages)
target_compile_definitions(python PRIVATE RLORACLE_VERSION="${PROJECT_VERSION}")
target_compile_options(python PRIVATE -O1)  # the time is spent in the libraries
target_link_options(python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

# Rewrites the stubs after a change to the bindings. A test compares them with the extension.
add_custom_target(python_stubs DEPENDS python
  COMMAND ${Python_EXECUTABLE} -B -m nanobind.stubgen -q -i ${package} -m _core
    -o ${CMAKE_CURRENT_SOURCE_DIR}/rloracle/_core.pyi)

if(SKBUILD)
  install(TARGETS python DESTINATION rloracle COMPONENT python)
  install(TARGETS rloracle DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
