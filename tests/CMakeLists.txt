find_package(GTest REQUIRED)

# The pipeline needs only the base, and so is quick to build for ThreadSanitizer.
if(HEADRACE_SANITIZE STREQUAL "thread")
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB sources CONFIGURE_DEPENDS pipeline/*_test.cpp ${src}/base/*.cpp ${src}/pipeline/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/version.cpp$")
  add_executable(pipeline_test ${sources})
  set_target_properties(pipeline_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(pipeline/pipeline_test.cpp ${src}/base/fmt_library.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(pipeline_test PRIVATE ${PROJECT_SOURCE_DIR}/include ${src} .)
  target_link_libraries(pipeline_test PRIVATE deps::fmt deps::utfcpp ZLIB::ZLIB GTest::gmock
                        GTest::gtest_main)
  add_test(NAME pipeline COMMAND pipeline_test --gtest_brief=1)
  return()
endif()

# One program for each folder, which mirrors the layer of that name in src/.
function(headrace_test_layer layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  set_target_properties(${layer}_test PROPERTIES UNITY_BUILD ${HEADRACE_UNITY})
  target_compile_options(${layer}_test PRIVATE -Og)  # They then build several times sooner.
  target_link_libraries(${layer}_test PRIVATE headrace deps::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endfunction()

foreach(layer base kernel expr mesh cpu cuda shape sample io pipeline graph chunk config recipe)
  headrace_test_layer(${layer})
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
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/cpu/check_symbols.cmake)
endforeach()

target_link_libraries(io_test PRIVATE deps::stb)
