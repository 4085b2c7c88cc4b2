# What the libraries link or expose in their headers. The installed package reads this too.

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# For those that ship no CMake package.
function(rloracle_find name header)
  if(TARGET rloracle::${name})
    return()
  endif()
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(rloracle::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(rloracle::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN} REQUIRED)
    target_link_libraries(rloracle::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

rloracle_find(gmp gmp.h gmp)
rloracle_find(mpfr mpfr.h mpfr)
rloracle_find(csv csv.h csv)
rloracle_find(utf8proc utf8proc.h utf8proc)
