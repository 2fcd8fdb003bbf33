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

set(modulefiles ${CMAKE_INSTALL_FULL_DATADIR}/modulefiles/flopwatch)
file(RELATIVE_PATH prefix_from_modulefile ${modulefiles} ${CMAKE_INSTALL_PREFIX})
configure_file(${PROJECT_SOURCE_DIR}/packaging/modulefile.in ${PROJECT_BINARY_DIR}/modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION ${CMAKE_INSTALL_DATADIR}/modulefiles/flopwatch
        RENAME ${PROJECT_VERSION})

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

# Installs `name`.pc, after the files `name`-ABI.pc. Where the prefix has one of those, it is that one.
# Where it has several, even from other builds, it leaves the choice of the layer to the program's start.
function(flopwatch_install_pkg_config_for_any_mpi name)
  cmake_parse_arguments(PARSE_ARGV 1 pc "" "CFLAGS;LIBS" "")
  set(pc_DESCRIPTION "${name} for whichever MPI the compiler wrapper brings")
  set(pc_REQUIRES flopwatch-any-mpi)
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package.pc.in ${PROJECT_BINARY_DIR}/${name}.pc @ONLY)
  install(CODE "
    set(folder \"${CMAKE_INSTALL_LIBDIR}/pkgconfig\")
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    file(GLOB chosen \"\$ENV{DESTDIR}\${folder}/${name}-*.pc\")
    if(chosen MATCHES \";\")
      set(chosen \"${PROJECT_BINARY_DIR}/${name}.pc\")
    endif()
    file(REMOVE \"\$ENV{DESTDIR}\${folder}/${name}.pc\")
    file(INSTALL DESTINATION \"\${folder}\" TYPE FILE RENAME ${name}.pc FILES \"\${chosen}\")")
endfunction()
