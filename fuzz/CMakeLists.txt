# libFuzzer targets, for the preset `fuzz`. They link the parsing layers alone, which spares
# building the kernels under the sanitizers.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/base/*.cpp ${PROJECT_SOURCE_DIR}/src/mesh/*.cpp)
list(FILTER sources EXCLUDE REGEX "/mesh/index/|/version.cpp")
add_library(fuzzed STATIC ${sources})
target_compile_options(fuzzed PRIVATE -fsanitize=fuzzer-no-link)
target_compile_definitions(fuzzed PUBLIC _GLIBCXX_ASSERTIONS)
target_include_directories(fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(fuzzed SYSTEM PUBLIC ${HEADRACE_VTK_INCLUDE_DIRS})
target_link_libraries(fuzzed PUBLIC
  Threads::Threads ZLIB::ZLIB ${HEADRACE_VTK_LIBRARIES} deps::fmt deps::fast_float deps::json)

add_executable(write_seeds write_seeds.cpp)
target_include_directories(write_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(write_seeds PRIVATE -O0)
target_link_libraries(write_seeds PRIVATE fuzzed)
add_custom_target(fuzzers COMMAND write_seeds ${CMAKE_CURRENT_BINARY_DIR}/corpus)

function(headrace_fuzzer name source)
  add_executable(fuzz_${name} ${source})
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/empty)
foreach(name stl obj ply off vtk vtp gltf any stored)
  headrace_fuzzer(${name} mesh_fuzzer.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE
    HEADRACE_FUZZ_TARGET="${name}" HEADRACE_FUZZ_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/empty")
endforeach()
