# A wheel holds the command and the Python package. Any other install holds the command, the
# library, its headers and the files that find_package(headrace) reads.

if(SKBUILD AND HEADRACE_LAUNCHER)
  # There it has a fixed path to the libraries that auditwheel adds. The folder of scripts has none.
  install(TARGETS headrace_cli DESTINATION headrace/bin COMPONENT wheel)
  install(FILES cli/launcher.py DESTINATION . RENAME _headrace_launcher.py COMPONENT wheel)
  return()
elseif(SKBUILD)
  install(TARGETS headrace_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/headrace)

install(TARGETS headrace_cli)
install(TARGETS headrace EXPORT headrace_targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/headrace TYPE INCLUDE)
install(EXPORT headrace_targets NAMESPACE headrace:: FILE headraceTargets.cmake
        DESTINATION ${package_folder})

# A program that asks for an earlier version still builds.
write_basic_package_version_file(headraceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/headraceConfig.cmake ${PROJECT_BINARY_DIR}/headraceConfigVersion.cmake
        DESTINATION ${package_folder})
