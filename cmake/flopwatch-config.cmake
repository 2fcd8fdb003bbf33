# find_package(flopwatch [COMPONENTS mpi fortran petsclog perfstubs])
#
#   flopwatch::flopwatch  the core
#   flopwatch::mpi        the core and the MPI layer, if one is installed for the project's MPI
#   flopwatch::fortran    the Fortran module, which counts MPI calls if the program makes any
#   flopwatch::petsclog   PETSc's logging names, with the MPI layer if that is available
#   flopwatch::perfstubs  the PerfStubs client, which needs nothing else

if(CMAKE_VERSION VERSION_LESS 3.18)
  set(flopwatch_FOUND FALSE)
  set(flopwatch_NOT_FOUND_MESSAGE "flopwatch's package needs CMake 3.18 or later")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-fortran-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-perfstubs-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-mpi-abi.cmake)

# Sets `layer` to the file of the layer that fits the project's MPI, or `problem` to why none does.
function(flopwatch_find_mpi_layer layer mpi_target problem)
  file(GLOB installed ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/flopwatch-mpi-*-targets.cmake)
  if(NOT installed)
    set(${problem} "this flopwatch was built without MPI" PARENT_SCOPE)
    return()
  endif()
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  else()
    set(${problem} "it is for C and C++; flopwatch::fortran counts MPI calls by itself" PARENT_SCOPE)
    return()
  endif()
  find_package(MPI QUIET COMPONENTS ${language})
  if(NOT TARGET MPI::MPI_${language})
    set(${problem} "no MPI was found for ${language}" PARENT_SCOPE)
    return()
  endif()
  flopwatch_detect_mpi_abi(abi MPI::MPI_${language})
  set(file ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/flopwatch-mpi-${abi}-targets.cmake)
  if(NOT EXISTS ${file})
    set(${problem} "flopwatch has no MPI layer for the project's MPI (${abi}); build and install \
flopwatch once more with that MPI, into the same prefix" PARENT_SCOPE)
    return()
  endif()
  set(${layer} ${file} PARENT_SCOPE)
  set(${mpi_target} MPI::MPI_${language} PARENT_SCOPE)
endfunction()

if(NOT TARGET flopwatch::mpi)
  set(flopwatch_mpi_layer "")
  flopwatch_find_mpi_layer(flopwatch_mpi_layer flopwatch_mpi_target flopwatch_mpi_problem)
  if(flopwatch_mpi_layer)
    include(${flopwatch_mpi_layer})
    set_property(TARGET flopwatch::mpi APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${flopwatch_mpi_target})
    set_property(TARGET flopwatch::mpi_layer APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${flopwatch_mpi_target})
  elseif(NOT flopwatch_FIND_QUIETLY)
    message(STATUS "flopwatch::mpi is not available: ${flopwatch_mpi_problem}")
  endif()
endif()

if(NOT TARGET flopwatch::petsclog)
  include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-petsclog-targets.cmake)
  if(TARGET flopwatch::mpi)
    set_property(TARGET flopwatch::petsclog APPEND PROPERTY INTERFACE_LINK_LIBRARIES flopwatch::mpi)
    set_property(TARGET flopwatch::petsclog APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS FLOPWATCH_PETSC_MPI)
  endif()
endif()

foreach(flopwatch_component IN LISTS flopwatch_FIND_COMPONENTS)
  if(TARGET flopwatch::${flopwatch_component})
    set(flopwatch_${flopwatch_component}_FOUND TRUE)
  elseif(flopwatch_FIND_REQUIRED_${flopwatch_component})
    set(flopwatch_FOUND FALSE)
    set(flopwatch_NOT_FOUND_MESSAGE
        "no component '${flopwatch_component}'. ${flopwatch_${flopwatch_component}_problem}")
  endif()
endforeach()
