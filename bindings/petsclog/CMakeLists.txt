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
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
  string(JOIN " " cflags ${cflags} -DFLOPWATCH_PETSC_MPI -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ${mpi_includes})
  # Not through Requires, since MPI itself must come after the layer.
  get_property(layer GLOBAL PROPERTY flopwatch_mpi_link_flags)
  string(JOIN " " libs ${libs} ${layer} ${MPI_C_LIBRARIES})
endif()
flopwatch_install_pkg_config(flopwatch-petsclog DESCRIPTION "PETSc's logging names, without PETSc"
                             REQUIRES flopwatch CFLAGS ${cflags} LIBS ${libs})
