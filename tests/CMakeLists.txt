find_package(GTest REQUIRED)

# One program for each folder, which mirrors the layer of that name in src/.
function(headrace_test_layer layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${layer}_test ${sources})
  target_include_directories(${layer}_test PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  target_compile_options(${layer}_test PRIVATE -O1)  # Halves the time to build them.
  target_link_libraries(${layer}_test PRIVATE headrace deps::fmt GTest::gmock GTest::gtest_main)
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endfunction()

foreach(layer base kernel mesh cpu shape sample io)
  headrace_test_layer(${layer})
endforeach()
