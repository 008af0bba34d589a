add_executable(headrace_cli
  main.cpp arguments.cpp files.cpp finished.cpp outputs.cpp terminal.cpp
  config.cpp graphs.cpp info.cpp prepare.cpp sample.cpp)
set_target_properties(headrace_cli PROPERTIES
  OUTPUT_NAME headrace
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(headrace_cli PRIVATE headrace deps::cli11 deps::fmt deps::json deps::utfcpp)

# CLI11 takes most of the time to compile each file, and none of the time to run.
set_target_properties(headrace_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(headrace_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
