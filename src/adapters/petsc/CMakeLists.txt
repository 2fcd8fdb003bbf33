# The bridge is named after the PETSc that it is for, so that several can share a prefix. It is not
# linked with that PETSc, and takes every symbol from the one that the program has loaded.
set(PETSC_DIR "$ENV{PETSC_DIR}" CACHE PATH "Where PETSc is, if pkg-config does not know")
set(PETSC_ARCH "$ENV{PETSC_ARCH}" CACHE STRING "Its folder there, for a PETSc that is not installed")

if(NOT FLOPWATCH_PETSC)
  message(STATUS "flopwatch: the PETSc bridge is left out (FLOPWATCH_PETSC is OFF)")
  return()
endif()
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND PETSC_DIR)
  set(ENV{PKG_CONFIG_PATH} "${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
endif()
if(PKG_CONFIG_FOUND)
  unset(FLOPWATCH_PETSC_FOUND CACHE) # so that a new PETSC_DIR counts
  pkg_search_module(FLOPWATCH_PETSC QUIET PETSc>=3.20 petsc>=3.20)
endif()
if(NOT FLOPWATCH_PETSC_FOUND)
  message(STATUS "flopwatch: the PETSc bridge is left out (set PETSC_DIR to a PETSc 3.20 or later)")
  return()
endif()

# A PETSc that was built through mpicc does not say where mpi.h is.
add_library(flopwatch_petsc_headers INTERFACE IMPORTED)
target_include_directories(flopwatch_petsc_headers INTERFACE ${FLOPWATCH_PETSC_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(flopwatch_petsc_headers INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX
  ${MPI_C_COMPILE_DEFINITIONS})

function(flopwatch_petsc_defines result macro)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/flopwatch_petsc.c)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  file(WRITE ${probe} "#include <petsc/private/loghandlerimpl.h>\n#ifndef ${macro}\n#error\n#endif\n")
  try_compile(flopwatch_probe_matches ${CMAKE_CURRENT_BINARY_DIR} ${probe} LINK_LIBRARIES flopwatch_petsc_headers)
  set(${result} ${flopwatch_probe_matches} PARENT_SCOPE)
endfunction()

flopwatch_petsc_defines(usable PETSC_USE_LOG)
if(NOT usable)
  message(STATUS "flopwatch: the PETSc bridge is left out (that PETSc has no logging, or needs "
                 "another MPI: set MPI_HOME to it)")
  return()
endif()
flopwatch_petsc_defines(has_no_mpi PETSC_HAVE_MPIUNI)
if(has_no_mpi)
  set(abi serial)
else()
  include(${PROJECT_SOURCE_DIR}/cmake/flopwatch-mpi-abi.cmake)
  flopwatch_detect_mpi_abi(abi flopwatch_petsc_headers)
endif()
flopwatch_petsc_defines(is_thread_safe PETSC_HAVE_THREADSAFETY)
if(is_thread_safe) # its totals are then thread-local
  string(APPEND abi _threadsafe)
endif()
string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${FLOPWATCH_PETSC_VERSION})
message(STATUS "flopwatch: building the bridge for PETSc ${release} (${abi})")

add_library(flopwatch_petsc_bridge SHARED attach.cpp bridge.cpp ../../system/diversion.cpp
            ../../system/loaded_object.cpp)
flopwatch_tool_library(flopwatch_petsc_bridge)
target_link_libraries(flopwatch_petsc_bridge PRIVATE flopwatch_petsc_headers)
target_compile_options(flopwatch_petsc_bridge PRIVATE -ftls-model=global-dynamic) # for PETSc's own
target_link_options(flopwatch_petsc_bridge PRIVATE LINKER:-z,now)
set_target_properties(flopwatch_petsc_bridge PROPERTIES OUTPUT_NAME flopwatch_petsc_${release}_${abi})
