# Static, so that a program that compiles the module for itself gets nothing of this compiler's.
add_library(flopwatch_fortran STATIC glue.c)
add_library(flopwatch::fortran ALIAS flopwatch_fortran)
target_link_libraries(flopwatch_fortran PUBLIC flopwatch)
target_compile_options(flopwatch_fortran PRIVATE $<$<CONFIG:>:-O2>)
set_target_properties(flopwatch_fortran PROPERTIES EXPORT_NAME fortran UNITY_BUILD OFF)

set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/flopwatch/fortran)
install(FILES flopwatch.f90 DESTINATION ${installed_modules})

if(FLOPWATCH_FORTRAN AND CMAKE_Fortran_COMPILER_LOADED)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
  target_sources(flopwatch_fortran PRIVATE flopwatch.f90)
  set_target_properties(flopwatch_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
  # -frecursive keeps local variables on the stack, where threads do not share them.
  target_compile_options(flopwatch_fortran PRIVATE
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-frecursive>")
  target_include_directories(flopwatch_fortran INTERFACE
    $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>)
  install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})
else()
  message(STATUS "flopwatch: the Fortran module is installed only as source")
endif()

set(targets flopwatch_fortran)
set(libs -lflopwatch_fortran)
if(TARGET flopwatch_any_mpi AND flopwatch_mpi_abi)
  target_compile_definitions(flopwatch_fortran PRIVATE FLOPWATCH_LOADS_MPI_LAYER)
  target_include_directories(flopwatch_fortran PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(flopwatch_fortran PUBLIC flopwatch_any_mpi)
  target_link_options(flopwatch_fortran INTERFACE LINKER:-u,flopwatch_fortran_start)
  add_dependencies(flopwatch_fortran flopwatch_mpi_layer)
  set(libs "-Wl,-u,flopwatch_fortran_start ${libs} -lflopwatch_any_mpi")
endif()
if(TARGET flopwatch_any_mpi)
  list(APPEND targets flopwatch_any_mpi)
endif()
flopwatch_install_targets(flopwatch-fortran ${targets})
flopwatch_install_pkg_config(flopwatch-fortran REQUIRES flopwatch LIBS ${libs}
  CFLAGS "-I\${includedir}/flopwatch/fortran" DESCRIPTION "flopwatch for Fortran, with MPI counting")
