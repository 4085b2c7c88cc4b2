rloracle_library(cases USES core io)

# Every JSON file below this folder is a case, named after the file and built into the program.
file(GLOB_RECURSE files CONFIGURE_DEPENDS *.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file ${files})
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND entries "DataCase{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT data_cases.inc CONTENT "@entries@" @ONLY)
target_include_directories(rloracle_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
