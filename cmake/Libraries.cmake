# How a library is found, and judged new enough. Dependencies.cmake lists the libraries.
#
# Few of them state their version in a way that CMake can read, so the compiler is asked. SHOWN_BY is
# a constant expression that holds, and compiles, only from the LEAST version on.

include(FetchContent)

function(headrace_is_new_enough result folder header shown_by)
  string(MD5 key "${folder} ${header} ${shown_by}")
  if(NOT HEADRACE_NEW_ENOUGH_${key})  # A library that would not do may have been upgraded since.
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(trial ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/version_trial)
    file(WRITE ${trial}.cpp "#include <${header}>\nstatic_assert(${shown_by});\n")
    try_compile(HEADRACE_NEW_ENOUGH_${key} ${trial} ${trial}.cpp
                CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${folder}" CXX_STANDARD 20)
  endif()
  set(${result} ${HEADRACE_NEW_ENOUGH_${key}} PARENT_SCOPE)
endfunction()

# Makes the target deps::NAME for a library used through its headers alone, so that nothing we
# install needs it at run time. Where the system has none that is new enough, the pinned TAG is
# downloaded. FOLDER is where the download keeps HEADER.
function(headrace_header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;LEAST;SHOWN_BY;GIT;TAG;FOLDER" "SUFFIXES;DEFINE")
  find_path(HEADRACE_${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIXES})
  set(folder ${HEADRACE_${name}_INCLUDE_DIR})
  set(will_do FALSE)
  if(folder)
    headrace_is_new_enough(will_do ${folder} ${arg_HEADER} "${arg_SHOWN_BY}")
  endif()
  if(NOT will_do)
    message(STATUS "${name} ${arg_LEAST} or later is not installed; downloading ${arg_GIT} at ${arg_TAG}")
    FetchContent_Declare(${name} GIT_REPOSITORY ${arg_GIT} GIT_TAG ${arg_TAG}
                         SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    set(folder ${${name}_SOURCE_DIR}/${arg_FOLDER})
    # The old copy may lie in a folder that another library brings in.
    include_directories(BEFORE SYSTEM ${folder})
  endif()
  add_library(deps::${name} INTERFACE IMPORTED)
  target_include_directories(deps::${name} INTERFACE ${folder})
  target_compile_definitions(deps::${name} INTERFACE ${arg_DEFINE})
endfunction()

# Sets HEADRACE_<NAME>_LIBRARY and HEADRACE_<NAME>_INCLUDE_DIR to the system's copy of a library.
# PREFER is a file name to try before the usual ones.
function(headrace_linked_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;LEAST;SHOWN_BY;PREFER" "")
  find_path(HEADRACE_${name}_INCLUDE_DIR ${arg_HEADER})
  find_library(HEADRACE_${name}_LIBRARY NAMES ${arg_PREFER} ${name})
  set(folder ${HEADRACE_${name}_INCLUDE_DIR})
  if(NOT folder OR NOT HEADRACE_${name}_LIBRARY)
    message(FATAL_ERROR "lib${name} is missing; on Debian or Ubuntu, install lib${name}-dev")
  endif()
  if(arg_LEAST)
    headrace_is_new_enough(will_do ${folder} ${arg_HEADER} "${arg_SHOWN_BY}")
    if(NOT will_do)
      unset(HEADRACE_${name}_INCLUDE_DIR CACHE)
      unset(HEADRACE_${name}_LIBRARY CACHE)
      message(FATAL_ERROR "The lib${name} in ${folder} is older than ${arg_LEAST}; install a later "
                          "one, and name its prefix in CMAKE_PREFIX_PATH")
    endif()
  endif()
endfunction()
