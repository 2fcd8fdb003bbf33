set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Only {fmt}'s headers are used, so programs that link flopwatch need nothing of it.
if(NOT TARGET fmt::fmt-header-only)
  find_package(fmt 8.1 QUIET)
endif()
if(NOT TARGET fmt::fmt-header-only)
  message(STATUS "flopwatch: {fmt} is not installed, so it is fetched "
                 "(offline, set FETCHCONTENT_SOURCE_DIR_FMT to a copy of its source)")
  include(FetchContent)
  FetchContent_Declare(fmt GIT_REPOSITORY https://github.com/fmtlib/fmt.git
                       GIT_TAG a33701196adfad74917046096bf5a2aa0ab0bb50 # 9.1.0
                       SOURCE_SUBDIR include) # which has nothing to build
  FetchContent_MakeAvailable(fmt)
  add_library(fmt::fmt-header-only INTERFACE IMPORTED)
  target_include_directories(fmt::fmt-header-only INTERFACE ${fmt_SOURCE_DIR}/include)
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
endif()

set(flopwatch_mpi_abi "")
if(FLOPWATCH_MPI STREQUAL "AUTO")
  find_package(MPI 3.1 QUIET COMPONENTS C)
elseif(FLOPWATCH_MPI)
  find_package(MPI 3.1 REQUIRED COMPONENTS C)
endif()
if(FLOPWATCH_MPI AND MPI_C_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/flopwatch-mpi-abi.cmake)
  flopwatch_detect_mpi_abi(flopwatch_mpi_abi MPI::MPI_C)
  message(STATUS "flopwatch: building the MPI layer for ${flopwatch_mpi_abi}")
else()
  message(STATUS "flopwatch: the MPI layer is left out (FLOPWATCH_MPI is OFF, or no MPI was found)")
endif()
