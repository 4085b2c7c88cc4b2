rloracle_library(verify USES core io cases format)

# A proof that shared code with what it proves could share its faults.
function(rloracle_require_independent target)
  if(NOT target MATCHES "^rloracle_(verify|core|io|board|cases|format)$")
    message(FATAL_ERROR "The verifier must not link ${target}, directly or through another library")
  endif()
  get_target_property(used ${target} LINK_LIBRARIES)
  list(FILTER used INCLUDE REGEX "^rloracle_")
  foreach(library ${used})
    rloracle_require_independent(${library})
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL rloracle_require_independent rloracle_verify)
