# The libraries that headrace is built with.

include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)

find_package(Threads REQUIRED)
find_package(ZLIB 1.2.9 REQUIRED)

headrace_header_library(highway HEADER hwy/highway.h
  LEAST 1.0.3 SHOWN_BY "HWY_MAJOR * 10000 + HWY_MINOR * 100 + HWY_PATCH >= 10003"
  GIT https://github.com/google/highway.git TAG 1.0.3)
headrace_header_library(fmt HEADER fmt/core.h
  LEAST 9.1 SHOWN_BY "FMT_VERSION >= 90100"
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
  LEAST 3 SHOWN_BY "sizeof(fast_float::bigint) > 0"
  GIT https://github.com/fastfloat/fast_float.git TAG v3.9.0 FOLDER include)
headrace_header_library(cli11 HEADER CLI/Version.hpp
  LEAST 2.1 SHOWN_BY "CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 201"
  GIT https://github.com/CLIUtils/CLI11.git TAG v2.1.2 FOLDER include)
headrace_header_library(stb HEADER stb_image_write.h SUFFIXES stb
  LEAST 1.0 SHOWN_BY "sizeof(&stbi_write_png_to_func) > 0"
  GIT https://github.com/nothings/stb.git TAG 8b5f1f3)
include(${CMAKE_CURRENT_LIST_DIR}/Font.cmake)
headrace_header_library(json HEADER nlohmann/json.hpp
  LEAST 3.10 SHOWN_BY "NLOHMANN_JSON_VERSION_MAJOR * 100 + NLOHMANN_JSON_VERSION_MINOR >= 310"
  GIT https://github.com/nlohmann/json.git TAG v3.11.2 FOLDER include)
headrace_header_library(utfcpp HEADER utf8.h SUFFIXES utf8cpp
  LEAST 3.2 SHOWN_BY "sizeof(utf8::is_valid(std::string_view())) > 0"
  GIT https://github.com/nemtrif/utfcpp.git TAG v3.2.3 FOLDER source)
# Stored hashes need 0.8, which fixed the values of XXH3. GCC cannot obey its demands to inline at -Og.
headrace_header_library(xxhash HEADER xxhash.h DEFINE XXH_INLINE_ALL XXH_NO_INLINE_HINTS=1
  LEAST 0.8 SHOWN_BY "XXH_VERSION_NUMBER >= 800"
  GIT https://github.com/Cyan4973/xxHash.git TAG v0.8.1)

# Expat, libdeflate, LZ4 and LZMA read VTK's XML files, libzip reads and writes .npz files, and ISA-L
# checks a store's chunks. Like zlib they take strangers' bytes, so we link the copies that the system
# keeps patched. They are linked by path, which leaves a user of the installed package nothing more
# to find. Of those with no least version we call only what every packaged release has.
headrace_linked_library(deflate HEADER libdeflate.h)
headrace_linked_library(expat HEADER expat.h)
headrace_linked_library(isal HEADER isa-l/crc.h)
headrace_linked_library(lz4 HEADER lz4.h)
headrace_linked_library(lzma HEADER lzma.h)
headrace_linked_library(zip HEADER zip.h
  LEAST 1.7 SHOWN_BY "LIBZIP_VERSION_MAJOR * 100 + LIBZIP_VERSION_MINOR >= 107")
# Not every system has libyaml at run time.
headrace_linked_library(yaml HEADER yaml.h PREFER libyaml.a)

# iconv is part of the C library. But where GNU libiconv is installed, as in many conda environments,
# its header is found first and names its own functions.
find_library(HEADRACE_iconv_LIBRARY iconv)

# The headers of all that the library's layers use.
add_library(deps::headers INTERFACE IMPORTED)
target_link_libraries(deps::headers INTERFACE
  deps::fast_float deps::font deps::json deps::stb deps::utfcpp deps::xxhash)
target_include_directories(deps::headers INTERFACE ${ZLIB_INCLUDE_DIRS})
foreach(name deflate expat isal lz4 lzma yaml zip)
  target_include_directories(deps::headers INTERFACE ${HEADRACE_${name}_INCLUDE_DIR})
endforeach()
