# Each library comes from the system, else from a pinned download.

include(FetchContent)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Makes the target deps::NAME for a library used through its headers alone, so that nothing we
# install needs it at run time. FOLDER is where the download keeps HEADER.
function(headrace_header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;GIT;TAG;FOLDER" "SUFFIXES;DEFINE")
  find_path(HEADRACE_${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIXES})
  set(folder ${HEADRACE_${name}_INCLUDE_DIR})
  if(NOT folder)
    message(STATUS "${arg_HEADER} is not installed; downloading ${arg_GIT} at ${arg_TAG}")
    FetchContent_Declare(${name} GIT_REPOSITORY ${arg_GIT} GIT_TAG ${arg_TAG}
                         SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    set(folder ${${name}_SOURCE_DIR}/${arg_FOLDER})
  endif()
  add_library(deps::${name} INTERFACE IMPORTED)
  target_include_directories(deps::${name} INTERFACE ${folder})
  target_compile_definitions(deps::${name} INTERFACE ${arg_DEFINE})
endfunction()

headrace_header_library(highway HEADER hwy/highway.h
  GIT https://github.com/google/highway.git TAG 1.0.3)
headrace_header_library(fmt HEADER fmt/format.h
  GIT https://github.com/fmtlib/fmt.git TAG 9.1.0 FOLDER include)
# Used through its headers alone, fmt adds seconds to every file. src/base/fmt_library.cpp compiles
# version 9 once instead, in a namespace that cannot clash with a user's own copy.
get_target_property(fmt_folder deps::fmt INTERFACE_INCLUDE_DIRECTORIES)
file(STRINGS ${fmt_folder}/fmt/core.h is_fmt_9 REGEX "define FMT_VERSION 9....$")
if(is_fmt_9)
  target_compile_definitions(deps::fmt INTERFACE
    "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace headrace_v9 {" "FMT_END_NAMESPACE=}}")
else()
  target_compile_definitions(deps::fmt INTERFACE FMT_HEADER_ONLY=1)
endif()
headrace_header_library(fast_float HEADER fast_float/fast_float.h
  GIT https://github.com/fastfloat/fast_float.git TAG v3.9.0 FOLDER include)
headrace_header_library(cli11 HEADER CLI/CLI.hpp
  GIT https://github.com/CLIUtils/CLI11.git TAG v2.1.2 FOLDER include)
headrace_header_library(stb HEADER stb_image_write.h SUFFIXES stb
  GIT https://github.com/nothings/stb.git TAG 8b5f1f3)
include(${CMAKE_CURRENT_LIST_DIR}/Font.cmake)
headrace_header_library(json HEADER nlohmann/json.hpp
  GIT https://github.com/nlohmann/json.git TAG v3.11.2 FOLDER include)
headrace_header_library(utfcpp HEADER utf8.h SUFFIXES utf8cpp
  GIT https://github.com/nemtrif/utfcpp.git TAG v3.2.3 FOLDER source)
# GCC cannot obey xxHash's demands to inline at -Og.
headrace_header_library(xxhash HEADER xxhash.h DEFINE XXH_INLINE_ALL XXH_NO_INLINE_HINTS=1
  GIT https://github.com/Cyan4973/xxHash.git TAG v0.8.1)

# Expat, libdeflate, LZ4 and LZMA read VTK's XML files, libzip reads and writes .npz files, and ISA-L
# checks a store's chunks. Like zlib they take strangers' bytes, so we link the copies that the system
# keeps patched. They are linked by path, which leaves a user of the installed package nothing more
# to find.
set(linked_libraries deflate expat isal lz4 lzma zip)
set(linked_headers libdeflate.h expat.h isa-l/crc.h lz4.h lzma.h zip.h)
foreach(name header IN ZIP_LISTS linked_libraries linked_headers)
  find_path(HEADRACE_${name}_INCLUDE_DIR ${header})
  find_library(HEADRACE_${name}_LIBRARY ${name})
  if(NOT HEADRACE_${name}_INCLUDE_DIR OR NOT HEADRACE_${name}_LIBRARY)
    message(FATAL_ERROR "lib${name} is missing; on Debian or Ubuntu, install lib${name}-dev")
  endif()
endforeach()

# Not every system has libyaml at run time, so its static library is preferred. It too is linked by
# path.
find_path(HEADRACE_yaml_INCLUDE_DIR yaml.h)
find_library(HEADRACE_yaml_LIBRARY NAMES libyaml.a yaml)
if(NOT HEADRACE_yaml_INCLUDE_DIR OR NOT HEADRACE_yaml_LIBRARY)
  message(FATAL_ERROR "libyaml is missing; on Debian or Ubuntu, install libyaml-dev")
endif()

# The headers of all that the library's layers use.
add_library(deps::headers INTERFACE IMPORTED)
target_link_libraries(deps::headers INTERFACE
  deps::fast_float deps::font deps::json deps::stb deps::utfcpp deps::xxhash)
target_include_directories(deps::headers INTERFACE ${ZLIB_INCLUDE_DIRS})
foreach(name ${linked_libraries} yaml)
  target_include_directories(deps::headers INTERFACE ${HEADRACE_${name}_INCLUDE_DIR})
endforeach()
