if(NOT RLORACLE_PYTHON)
  return()
endif()

add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT
  "RLORACLE=${PROJECT_BINARY_DIR}/rloracle;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
