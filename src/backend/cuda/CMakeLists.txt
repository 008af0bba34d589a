set(nvcc_works OFF)
if(HEADRACE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(HEADRACE_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static)
  # Each nvcc refuses host compilers that are newer than it knows.
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -ccbin ${CMAKE_CXX_COMPILER})
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/trial.cu "#include <string>\n")
  execute_process(COMMAND ${nvcc} -arch=sm_75 -ptx trial.cu RESULT_VARIABLE failed
                  ERROR_VARIABLE complaint WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(failed)
    message(WARNING "nvcc does not work with this compiler:\n${complaint}")
  else()
    set(nvcc_works ON)
  endif()
endif()
if(NOT nvcc_works)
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
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${nvcc} -O3
          "-gencode=arch=compute_${oldest},code=[sm_${targets},compute_${oldest}]"
          # A product is fused only where the source says so, as on the CPU.
          --fmad=false
          -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
          -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu_driver.cu -o ${object}
  DEPENDS gpu_driver.cu
  DEPFILE ${object}.d
  VERBATIM)
add_custom_target(headrace_gpu_driver DEPENDS ${object})
set_source_files_properties(${object} TARGET_DIRECTORY headrace PROPERTIES GENERATED ON)
foreach(library headrace headrace_backend)
  target_sources(${library} PRIVATE ${object})
  add_dependencies(${library} headrace_gpu_driver)
endforeach()

# With the runtime linked in, the library loads on a machine that has no driver.
get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
headrace_link(backend ${runtime} ${CMAKE_DL_LIBS} rt)
