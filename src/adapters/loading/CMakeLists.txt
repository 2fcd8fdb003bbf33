# Finds a process's MPI or PETSc at run time, and loads the adapter that fits.
add_library(flopwatch_loading OBJECT joint_scope.cpp library.cpp mpi_layer.cpp ../../system/loaded_object.cpp
  ../../system/descriptors.cpp ../../system/file_thread.cpp
  ../../system/deadline.cpp ../../system/processes.cpp ../../system/spool.cpp
  ../../system/environment.cpp ../../system/files.cpp ../../system/host_guard.cpp
  ../../system/skipping.cpp ../../system/streams.cpp ../../profile/flag.cpp)
flopwatch_library_code(flopwatch_loading)
target_link_libraries(flopwatch_loading PUBLIC ${CMAKE_DL_LIBS})
target_compile_definitions(flopwatch_loading PUBLIC FLOPWATCH_SOVERSION="${PROJECT_VERSION_MAJOR}")

# The same as a library, for Fortran and Python.
add_library(flopwatch_any_mpi SHARED any_mpi.cpp)
flopwatch_library_code(flopwatch_any_mpi)
flopwatch_installed_library(flopwatch_any_mpi ${PROJECT_SOURCE_DIR}/src/exports.map)
target_link_libraries(flopwatch_any_mpi PRIVATE flopwatch_loading)
set_target_properties(flopwatch_any_mpi PROPERTIES EXPORT_NAME any_mpi INSTALL_RPATH $ORIGIN)

# The same for C and C++, where a prefix has the layers of several MPIs.
add_library(flopwatch_any_mpi_entry STATIC any_mpi_entry.c)
flopwatch_library_code(flopwatch_any_mpi_entry)
install(TARGETS flopwatch_any_mpi_entry)
flopwatch_install_pkg_config(flopwatch-any-mpi REQUIRES flopwatch
  LIBS "-Wl,-u,flopwatch_any_mpi_start -lflopwatch_any_mpi_entry -lflopwatch_any_mpi"
  DESCRIPTION "flopwatch with MPI counting, for whichever MPI the program has")
