# The library itself knows no MPI: the headers do, when the package defines FLOPWATCH_PETSC_MPI.
add_library(flopwatch_petsclog handlers.c options.c system.c)
add_library(flopwatch::petsclog ALIAS flopwatch_petsclog)
flopwatch_installed_library(flopwatch_petsclog ${PROJECT_SOURCE_DIR}/src/exports.map)
set_target_properties(flopwatch_petsclog PROPERTIES EXPORT_NAME petsclog C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
target_compile_definitions(flopwatch_petsclog PRIVATE _GNU_SOURCE)
target_link_libraries(flopwatch_petsclog PUBLIC flopwatch)

# A folder of their own keeps the headers from hiding a real PETSc's.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/flopwatch/petsc)
target_include_directories(flopwatch_petsclog PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${headers}>)
install(DIRECTORY include/ DESTINATION ${headers})
flopwatch_install_targets(flopwatch-petsclog flopwatch_petsclog)

set(cflags "-I\${includedir}/flopwatch/petsc")
set(libs -lflopwatch_petsclog)
if(flopwatch_mpi_abi)
  # Once installed, the package's own file adds the layer that fits the project's MPI.
  target_link_libraries(flopwatch_petsclog INTERFACE $<BUILD_INTERFACE:flopwatch_mpi>)
  target_compile_definitions(flopwatch_petsclog INTERFACE $<BUILD_INTERFACE:FLOPWATCH_PETSC_MPI>)
endif()

set(description "PETSc's logging names, without PETSc")
if(NOT flopwatch_mpi_abis)
  flopwatch_install_pkg_config(flopwatch-petsclog DESCRIPTION ${description} REQUIRES flopwatch
                               CFLAGS ${cflags} LIBS ${libs})
  return()
endif()
string(APPEND cflags " -DFLOPWATCH_PETSC_MPI -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX")
foreach(abi IN LISTS flopwatch_mpi_abis)
  get_property(includes TARGET flopwatch_mpi_library_${abi} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  get_property(mpi TARGET flopwatch_mpi_library_${abi} PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(layer GLOBAL PROPERTY flopwatch_mpi_${abi}_link_flags)
  list(REMOVE_DUPLICATES includes)
  list(TRANSFORM includes PREPEND -I)
  string(JOIN " " its_cflags ${cflags} ${includes})
  # Not through Requires, since MPI itself must come after the layer.
  string(JOIN " " its_libs ${libs} ${layer} ${mpi})
  flopwatch_install_pkg_config(flopwatch-petsclog-${abi} DESCRIPTION ${description} REQUIRES flopwatch
                               CFLAGS ${its_cflags} LIBS ${its_libs})
endforeach()
flopwatch_install_pkg_config_for_any_mpi(flopwatch-petsclog CFLAGS ${cflags} LIBS ${libs})
