# Compiles lanes/ for one instruction set. The library chooses among the results at run time.
function(headrace_instruction_set name)
  if(HEADRACE_ONLY_SIMD AND NOT name STREQUAL HEADRACE_ONLY_SIMD)
    return()
  endif()
  set(target headrace_${name})
  add_library(${target} OBJECT lanes/table.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE deps::highway)
  # Highway's assertions, which clang's sanitizers turn on, would need its library.
  target_compile_definitions(${target} PRIVATE HEADRACE_SIMD=${name} HWY_COMPILE_ONLY_STATIC
                             HWY_IS_DEBUG_BUILD=0)
  target_compile_options(${target} PRIVATE -fno-strict-aliasing ${ARGN})
  if(HEADRACE_SANITIZE MATCHES address)
    # Otherwise every vector stays on the stack, which is very slow to compile and to run.
    target_compile_options(${target} PRIVATE -O1 -fno-sanitize-address-use-after-scope
                           -fno-sanitize=null,alignment,object-size)
  endif()
  foreach(library headrace headrace_simd)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
  string(TOUPPER ${name} capitals)
  target_compile_definitions(headrace_simd PRIVATE HEADRACE_HAS_${capitals})
  set_property(GLOBAL APPEND PROPERTY headrace_instruction_sets ${name})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Highway is denied every better target, whatever the builder's flags allow. Without -maes, it
  # silently settles for SSSE3.
  headrace_instruction_set(baseline "-DHWY_DISABLED_TARGETS=(2*HWY_SSSE3-1)")
  headrace_instruction_set(avx2 -march=haswell -maes -DHEADRACE_HIGHWAY_TARGET=HWY_AVX2
                           "-DHWY_DISABLED_TARGETS=(HWY_AVX2-1)")
  headrace_instruction_set(avx512 -march=skylake-avx512 -maes -mprefer-vector-width=512
                           -DHEADRACE_HIGHWAY_TARGET=HWY_AVX3 "-DHWY_DISABLED_TARGETS=(HWY_AVX3-1)")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # NEON, whatever -mcpu allows: an SVE vector has no size, so a struct cannot hold one.
  set(HEADRACE_ONLY_SIMD "")
  headrace_instruction_set(baseline "-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
else()
  set(HEADRACE_ONLY_SIMD "")
  headrace_instruction_set(baseline)
endif()
