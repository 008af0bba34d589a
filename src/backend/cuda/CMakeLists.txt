# A toolkit that cannot build the back end fails the build only under HEADRACE_CUDA=REQUIRED.
# Otherwise no_driver.cpp takes the place of gpu_driver.cu.

if(HEADRACE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
set(has_toolkit FALSE)
if(HEADRACE_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static)
  # With the runtime linked in, the library loads on a machine that has no driver.
  get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
  set(runtime_libraries ${runtime} ${CMAKE_DL_LIBS} rt Threads::Threads)
  # It may be for another processor, or for a later C library.
  set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial)
  file(WRITE ${trial}.cpp "extern \"C\" int cudaGetLastError();\nint main() { cudaGetLastError(); }\n")
  try_compile(HEADRACE_CUDART_LINKS ${trial} ${trial}.cpp LINK_LIBRARIES ${runtime_libraries})
  set(has_toolkit ${HEADRACE_CUDART_LINKS})
endif()
if(NOT has_toolkit)
  if(HEADRACE_CUDA STREQUAL "REQUIRED")
    message(FATAL_ERROR "HEADRACE_CUDA requires nvcc 12 or later, with a static runtime that links; "
                        "put it on the PATH, or set CUDAToolkit_ROOT")
  endif()
  message(STATUS "Building without the CUDA back end")
  target_sources(headrace_backend PRIVATE no_driver.cpp)
  return()
endif()

# CMake's own support for CUDA knows C++20 only from 3.25.2 on, so nvcc is called directly.
# Code also runs on later GPUs of its major version, and the PTX on any later one.
set(architectures ${HEADRACE_CUDA_ARCHITECTURES})
if(NOT architectures)
  set(architectures 75 80 90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100 120)
  endif()
endif()
if(NOT architectures MATCHES "^[0-9]+(;[0-9]+)*$")
  message(FATAL_ERROR "HEADRACE_CUDA_ARCHITECTURES is '${architectures}'; give a list such as '90;100'")
endif()
list(SORT architectures COMPARE NATURAL)
list(GET architectures 0 oldest)
list(JOIN architectures ",sm_" targets)
set(object ${CMAKE_CURRENT_BINARY_DIR}/gpu_driver.o)
set(host_compiler ${CMAKE_CXX_COMPILER})
if(CMAKE_CXX_COMPILER_ARG1 MATCHES "^ *([^- ][^ ]*)")  # As from CXX="ccache g++".
  set(host_compiler ${CMAKE_MATCH_1})
endif()
set(nvcc ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${host_compiler}
         -std=c++20 -O3 "-gencode=arch=compute_${oldest},code=[sm_${targets},compute_${oldest}]"
         # A product is fused only where the source says so, as on the CPU.
         --fmad=false
         -Xcompiler=-fPIC -Xfatbin=-compress-all
         -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
         -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu_driver.cu)
set(fallback "")
set(fallback_target "")
if(NOT HEADRACE_CUDA STREQUAL "REQUIRED")
  set(fallback_target headrace_no_driver)
  add_library(headrace_no_driver OBJECT no_driver.cpp)
  target_include_directories(headrace_no_driver PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(headrace_no_driver PRIVATE HEADRACE_FAILED_NVCC="${CUDAToolkit_VERSION}")
  set(fallback $<TARGET_OBJECTS:headrace_no_driver>)
endif()
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_COMMAND} "-DNVCC=${nvcc}" -DFALLBACK=${fallback} -DOBJECT=${object}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_driver.cmake
  DEPENDS gpu_driver.cu compile_driver.cmake ${fallback_target} ${fallback}
  DEPFILE ${object}.d
  VERBATIM)
add_custom_target(headrace_gpu_driver DEPENDS ${object})
set_source_files_properties(${object} TARGET_DIRECTORY headrace PROPERTIES GENERATED ON)
foreach(library headrace headrace_backend)
  target_sources(${library} PRIVATE ${object})
  add_dependencies(${library} headrace_gpu_driver)
endforeach()
headrace_link(backend ${runtime_libraries})
