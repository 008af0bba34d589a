cmake_minimum_required(VERSION 3.22)
project(headrace VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "A data engine for scientific machine learning")

option(HEADRACE_TESTS "Build the C++ tests" OFF)
option(HEADRACE_PYTHON "Build the Python extension" OFF)
option(HEADRACE_FUZZ "Build the fuzzers, with Clang" OFF)
option(HEADRACE_UNITY "Compile each folder as one file, which builds all of it sooner" ON)
option(HEADRACE_LAUNCHER "For scripts/wheel: keep the command in the package, behind a script" OFF)
set(HEADRACE_CUDA ON CACHE STRING "Build the CUDA back end: OFF, ON if nvcc can, or REQUIRED")
set(HEADRACE_CUDA_ARCHITECTURES "" CACHE STRING
    "Compute capabilities to build for, such as 90;100. By default, 7.5 to Blackwell")
set(HEADRACE_ONLY_SIMD "" CACHE STRING "On x86, the one instruction set to build, such as avx2")
set(HEADRACE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
add_subdirectory(cli)
include(cmake/Install.cmake)

if(HEADRACE_PYTHON)
  add_subdirectory(python)
endif()

if(HEADRACE_FUZZ)
  add_subdirectory(fuzz)
endif()

if(HEADRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
