# Compiler settings for everything in this project. None of them reaches its users.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Without it, make compiles one layer after another.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

add_compile_options(
  -Wall -Wextra -Wshadow -Wno-psabi
  # These come after the builder's own flags, none of which may change a result. A product is
  # fused only where the source says so. Otherwise one formula, inlined in two places, may round in
  # two ways.
  -fno-fast-math -ffp-contract=off
  # Arm's char has no sign by default, and a file must read the same everywhere.
  -fsigned-char
  -fno-math-errno
  -fno-semantic-interposition)

# A kernel joins conditions by & and |, which also serve for lanes.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)

add_link_options(-fno-fast-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Nor may -march=native. The vector loops name their own instruction sets, and are chosen at run time.
  add_compile_options(-march=x86-64 -mfpmath=sse)
endif()

if(HEADRACE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

if(HEADRACE_SANITIZE)
  add_compile_options(-fsanitize=${HEADRACE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HEADRACE_SANITIZE})
endif()
