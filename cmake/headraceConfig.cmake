# Defines headrace::headrace. The library is static, so its users link what it links.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/headraceTargets.cmake)
