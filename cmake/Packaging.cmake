# The installed headers, the CMake package and the pkg-config files.

include(CMakePackageConfigHelpers)

set(flopwatch_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/flopwatch)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/flopwatch-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/flopwatch-config.cmake
              ${CMAKE_CURRENT_LIST_DIR}/flopwatch-mpi-abi.cmake
              ${PROJECT_BINARY_DIR}/flopwatch-config-version.cmake
        DESTINATION ${flopwatch_package_dir})

# Installs targets, and the file `name`-targets.cmake through which the package finds them.
function(flopwatch_install_targets name)
  install(TARGETS ${ARGN} EXPORT ${name}-targets)
  install(EXPORT ${name}-targets NAMESPACE flopwatch:: DESTINATION ${flopwatch_package_dir})
endfunction()

# Installs `name`.pc. It finds the prefix from its own place, so an installation can be moved.
function(flopwatch_install_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 pc "" "DESCRIPTION;REQUIRES;CFLAGS;LIBS" "")
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package.pc.in ${PROJECT_BINARY_DIR}/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
