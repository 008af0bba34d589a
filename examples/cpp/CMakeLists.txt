cmake_minimum_required(VERSION 3.22)
project(sample_mesh LANGUAGES CXX)

find_package(headrace 0.2 REQUIRED)

add_executable(sample_mesh sample_mesh.cpp)
target_link_libraries(sample_mesh PRIVATE headrace::headrace)
