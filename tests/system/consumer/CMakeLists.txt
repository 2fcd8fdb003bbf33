# A project of a user's, in one language only.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGE})

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(flopwatch GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(flopwatch)
else()
  find_package(flopwatch 0.1 REQUIRED ${COMPONENTS})
endif()

if(LANGUAGE STREQUAL "Fortran")
  add_executable(app app.f90)
  target_link_libraries(app PRIVATE flopwatch::fortran)
  return()
endif()

set_source_files_properties(app.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(app app.c)
target_link_libraries(app PRIVATE flopwatch::flopwatch)

set_source_files_properties(petsc_app.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(petsc_app petsc_app.c)
target_link_libraries(petsc_app PRIVATE flopwatch::petsclog)

set_source_files_properties(library.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(perfstubs_app library.c)
target_compile_definitions(perfstubs_app PRIVATE WITH_MAIN WORK=work)
target_link_libraries(perfstubs_app PRIVATE flopwatch::perfstubs)

if(TARGET flopwatch::mpi)
  find_package(MPI REQUIRED COMPONENTS ${LANGUAGE})
  add_executable(mpi_app app.c)
  target_compile_definitions(mpi_app PRIVATE WITH_MPI)
  target_link_libraries(mpi_app PRIVATE MPI::MPI_${LANGUAGE} flopwatch::mpi)
endif()
