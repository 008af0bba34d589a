# Compiles simd/ for one instruction set. The library chooses among the results at run time.
function(headrace_instruction_set name)
  set(target headrace_${name})
  file(GLOB sources CONFIGURE_DEPENDS simd/*.cpp)
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE deps::highway)
  target_compile_definitions(${target} PRIVATE HEADRACE_SIMD=${name} HWY_COMPILE_ONLY_STATIC)
  target_compile_options(${target} PRIVATE -Wno-psabi -fno-strict-aliasing ${ARGN})
  if(HEADRACE_SANITIZE)
    # Otherwise every vector stays on the stack, which is very slow to compile and to run.
    target_compile_options(${target} PRIVATE -O1 -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,alignment,object-size)
  endif()
  target_sources(headrace PRIVATE $<TARGET_OBJECTS:${target}>)
  set_property(GLOBAL APPEND PROPERTY headrace_instruction_sets ${name})
endfunction()

headrace_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(headrace PRIVATE HEADRACE_X86)
  # Without -maes, Highway silently settles for SSSE3.
  headrace_instruction_set(avx2 -march=haswell -maes -DHEADRACE_HIGHWAY_TARGET=HWY_AVX2)
  headrace_instruction_set(avx512 -march=skylake-avx512 -maes -mprefer-vector-width=512
                           -DHEADRACE_HIGHWAY_TARGET=HWY_AVX3)
endif()
