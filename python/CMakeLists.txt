find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
# nanobind keeps to the stable ABI from Python 3.12 on, where the wheel asks for that.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE headrace Python::NumPy)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -Wno-shadow)
  endif()
endforeach()
# One file compiles several times faster than many that each include nanobind.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Keeps our copies of fmt and stb apart from those of other extensions.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()

# Outside a wheel, the extension goes beside the sources, so that python/ can be imported in place.
if(SKBUILD)
  set(package ${CMAKE_CURRENT_BINARY_DIR})
  install(TARGETS _core DESTINATION headrace COMPONENT wheel)
  install(FILES ${package}/_core.pyi DESTINATION headrace COMPONENT wheel)
else()
  set(package ${CMAKE_CURRENT_SOURCE_DIR}/headrace)
endif()
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

# The stub is made from the built extension, so the two cannot differ.
nanobind_add_stub(headrace_python MODULE _core OUTPUT ${package}/_core.pyi
                  PYTHON_PATH ${package} DEPENDS _core)
