add_library(headrace STATIC)
add_library(headrace::headrace ALIAS headrace)
target_compile_features(headrace PUBLIC cxx_std_20)
target_compile_definitions(headrace PRIVATE HEADRACE_VERSION="${PROJECT_VERSION}")
target_include_directories(headrace
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(headrace PRIVATE
  Threads::Threads ZLIB::ZLIB $<BUILD_INTERFACE:deps::font>
  $<BUILD_INTERFACE:deps::fmt> $<BUILD_INTERFACE:deps::fast_float> $<BUILD_INTERFACE:deps::stb>)

target_link_libraries(headrace PRIVATE ${HEADRACE_FORMAT_LIBRARIES} $<BUILD_INTERFACE:deps::json>)
target_include_directories(headrace SYSTEM PRIVATE ${HEADRACE_FORMAT_INCLUDE_DIRS})
target_link_libraries(headrace PRIVATE $<BUILD_INTERFACE:deps::nanoflann>
  $<BUILD_INTERFACE:deps::xxhash> $<BUILD_INTERFACE:deps::utfcpp>)
target_link_libraries(headrace PRIVATE ${HEADRACE_yaml_LIBRARY})
target_include_directories(headrace SYSTEM PRIVATE ${HEADRACE_yaml_INCLUDE_DIR})

# A layer includes only those listed before it.
foreach(layer base math kernel expr mesh readers cpu cuda shape sample picture io pipeline graph chunk config recipe)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cpu/simd/|/no_driver.cpp$")
  target_sources(headrace PRIVATE ${sources})
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endforeach()
set_target_properties(headrace PROPERTIES UNITY_BUILD ${HEADRACE_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(base/fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_subdirectory(cpu)
add_subdirectory(cuda)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/presets.yaml)
file(READ config/presets.yaml presets)
configure_file(config/presets.cpp.in presets.cpp @ONLY)
target_sources(headrace PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp)
