find_package(GTest REQUIRED)

# One program for each folder, which mirrors the layer of that name in src/. It links `library`.
function(headrace_test_layer layer library)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  set_target_properties(${layer}_test PROPERTIES UNITY_BUILD ${HEADRACE_UNITY})
  target_compile_options(${layer}_test PRIVATE -Og)  # They then build several times sooner.
  target_link_libraries(${layer}_test PRIVATE ${library} deps::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endfunction()

# These link their own layers alone, and so are quick to build for ThreadSanitizer.
foreach(layer pipeline accel)
  headrace_test_layer(${layer} headrace_${layer})
endforeach()
foreach(layer base kernel expr mesh simd backend shape sample io graph chunk config recipe results
              transform)
  headrace_test_layer(${layer} headrace)
endforeach()

# The same suites on the CUDA back end: with the host standing in for a GPU, and on a real one.
if(HEADRACE_SANITIZE)
  set(exact_blocks HEADRACE_CUDA_NO_POOL=1)
endif()
foreach(layer shape sample)
  add_test(NAME ${layer}_cuda_on_host COMMAND ${layer}_test --gtest_brief=1)
  set_tests_properties(${layer}_cuda_on_host PROPERTIES
                       ENVIRONMENT "HEADRACE_TEST_CUDA=1;HEADRACE_CUDA_ON_HOST=1;${exact_blocks}")
  add_test(NAME ${layer}_cuda COMMAND ${layer}_test --gtest_brief=1)
  set_tests_properties(${layer}_cuda PROPERTIES ENVIRONMENT HEADRACE_TEST_CUDA=1 SKIP_RETURN_CODE 77)
endforeach()

get_property(instruction_sets GLOBAL PROPERTY headrace_instruction_sets)
list(REMOVE_ITEM instruction_sets baseline)
foreach(name ${instruction_sets})
  add_test(NAME ${name}_symbols
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DNAME=${name}
                   "-DOBJECTS=$<TARGET_OBJECTS:headrace_${name}>"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/simd/check_symbols.cmake)
endforeach()

target_link_libraries(io_test PRIVATE deps::stb)
