# libFuzzer targets, for the preset `fuzz`. Each links only the layer that it tests.

add_executable(write_seeds write_seeds.cpp)
target_include_directories(write_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(write_seeds PRIVATE -O0)
target_link_libraries(write_seeds PRIVATE headrace_readers deps::headers)
add_custom_target(fuzzers COMMAND write_seeds ${CMAKE_CURRENT_BINARY_DIR}/corpus)

# Makes a program fuzz_NAME from `source` for each further argument.
function(headrace_fuzzers source layer)
  cmake_path(GET source STEM object)
  add_library(${object} OBJECT ${source})
  target_link_libraries(${object} PUBLIC headrace_${layer} deps::headers)
  foreach(name ${ARGN})
    add_executable(fuzz_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE ${object})
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/empty)
headrace_fuzzers(mesh_fuzzer.cpp readers stl obj ply off vtk vtp gltf any stored)
headrace_fuzzers(result_fuzzer.cpp results result)
headrace_fuzzers(expression_fuzzer.cpp expr expression)
headrace_fuzzers(shape_fuzzer.cpp recipe shape)
headrace_fuzzers(override_fuzzer.cpp config override)
headrace_fuzzers(interpolation_fuzzer.cpp config interpolation)

file(COPY ${PROJECT_SOURCE_DIR}/examples/shapes/ DESTINATION corpus/shape)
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
