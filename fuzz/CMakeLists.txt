# libFuzzer targets, for the preset `fuzz`. Most link the parsing layers alone, which spares
# building the kernels under the sanitizers.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/base/*.cpp ${PROJECT_SOURCE_DIR}/src/mesh/*.cpp
  ${PROJECT_SOURCE_DIR}/src/readers/*.cpp)
list(FILTER sources EXCLUDE REGEX "/mesh/index/|/version.cpp")
add_library(fuzzed STATIC ${sources})
set_target_properties(fuzzed PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(fuzzed PRIVATE -fsanitize=fuzzer-no-link)
target_compile_definitions(fuzzed PUBLIC _GLIBCXX_ASSERTIONS)
target_include_directories(fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(fuzzed SYSTEM PUBLIC ${HEADRACE_FORMAT_INCLUDE_DIRS})
target_link_libraries(fuzzed PUBLIC
  Threads::Threads ZLIB::ZLIB ${HEADRACE_FORMAT_LIBRARIES} deps::fmt deps::fast_float deps::json
  deps::utfcpp)

add_executable(write_seeds write_seeds.cpp)
target_include_directories(write_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(write_seeds PRIVATE -O0)
target_link_libraries(write_seeds PRIVATE fuzzed)
add_custom_target(fuzzers COMMAND write_seeds ${CMAKE_CURRENT_BINARY_DIR}/corpus)

# Makes a program fuzz_NAME from `source` for each further argument.
function(headrace_fuzzers source)
  cmake_path(GET source STEM object)
  add_library(${object} OBJECT ${source})
  target_compile_options(${object} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${object} PUBLIC fuzzed)
  foreach(name ${ARGN})
    add_executable(fuzz_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE ${object})
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/empty)
headrace_fuzzers(mesh_fuzzer.cpp stl obj ply off vtk vtp gltf any stored)

file(GLOB formulas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/expr/*.cpp)
headrace_fuzzers(expression_fuzzer.cpp expression)
target_sources(expression_fuzzer PRIVATE ${formulas})

# Building a shape takes the whole library. These copies of its readers come first in the link, and
# give the fuzzer their coverage.
file(GLOB readers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/config/*.cpp ${PROJECT_SOURCE_DIR}/src/recipe/*.cpp)
headrace_fuzzers(shape_fuzzer.cpp shape)
target_sources(shape_fuzzer PRIVATE ${readers})
target_include_directories(shape_fuzzer SYSTEM PRIVATE ${HEADRACE_yaml_INCLUDE_DIR})
target_link_libraries(fuzz_shape PRIVATE headrace)
file(COPY ${PROJECT_SOURCE_DIR}/examples/shapes/ DESTINATION corpus/shape)

file(GLOB composer CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/config/*.cpp)
add_library(fuzzed_config STATIC ${composer} ${PROJECT_BINARY_DIR}/src/presets.cpp)
set_target_properties(fuzzed_config PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(fuzzed_config PRIVATE -fsanitize=fuzzer-no-link)
target_include_directories(fuzzed_config SYSTEM PRIVATE ${HEADRACE_yaml_INCLUDE_DIR})
target_link_libraries(fuzzed_config PRIVATE fuzzed ${HEADRACE_yaml_LIBRARY})
foreach(name override interpolation)
  headrace_fuzzers(${name}_fuzzer.cpp ${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_config)
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/corpus/override/seed [[
++h={h:[1e3,'q\'',null],i:${c.d}}
a=range(0,4,2)
e.f=choice(true,"x")
~b.0
+group@k=[one,two]
+loss=sum]])
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/corpus/interpolation/seed [[
${${oc.select:z.m,z}.r} \\${y[1]} \${
${oc.env:NONE,${.x}}
${oc.decode:'[1,{k:${b}}]'}
${z}]])
