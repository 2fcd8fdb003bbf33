set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Sets `result` to whether the program `source` builds, with the INCLUDES and LIBRARIES that follow.
# A search can find what this compiler cannot use, as when it has a system root of its own.
function(flopwatch_probe result source)
  cmake_parse_arguments(PARSE_ARGV 2 with "" "" "INCLUDES;LIBRARIES")
  set(file ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/flopwatch_probe.cpp)
  file(WRITE ${file} "${source}\n")
  try_compile(flopwatch_probe_builds ${CMAKE_CURRENT_BINARY_DIR} ${file}
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${with_INCLUDES}" LINK_LIBRARIES ${with_LIBRARIES}
              COMPILE_DEFINITIONS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
  set(${result} ${flopwatch_probe_builds} PARENT_SCOPE)
endfunction()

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

include(${CMAKE_CURRENT_LIST_DIR}/FindMpis.cmake)

# MPE is built for one MPI, and is linked into the program along with the layer's entry points.
set(flopwatch_has_mpe FALSE)
if(FLOPWATCH_MPE AND flopwatch_mpi_abi)
  find_path(MPE_INCLUDE_DIR mpe_log.h HINTS ${MPE_HOME}/include ${MPI_C_INCLUDE_DIRS})
  find_library(MPE_LIBRARY mpe HINTS ${MPE_HOME}/lib ${MPE_INCLUDE_DIR}/../lib)
  if(MPE_INCLUDE_DIR AND MPE_LIBRARY)
    flopwatch_probe(flopwatch_has_mpe
      "#include <mpi.h>\n#include <mpe_log.h>\nint main() { return MPE_Init_log(); }"
      INCLUDES ${MPE_INCLUDE_DIR} LIBRARIES ${MPE_LIBRARY} MPI::MPI_C Threads::Threads)
  endif()
endif()
if(flopwatch_has_mpe)
  message(STATUS "flopwatch: -log_mpe uses ${MPE_LIBRARY}")
else()
  message(STATUS "flopwatch: -log_mpe is left out (it takes FLOPWATCH_MPE, and in MPE_HOME an MPE built for this MPI)")
endif()

# NVTX is only headers. They come with the CUDA toolkit, but need nothing of it.
find_program(FLOPWATCH_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
             PATHS /usr/local/cuda PATH_SUFFIXES bin)
cmake_path(GET FLOPWATCH_NVCC PARENT_PATH nvcc_folder)
set(flopwatch_cuda_search HINTS ${CUDAToolkit_ROOT} ${nvcc_folder}/..
    PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
set(flopwatch_has_nvtx FALSE)
if(FLOPWATCH_NVTX)
  find_path(FLOPWATCH_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h ${flopwatch_cuda_search})
endif()
if(FLOPWATCH_NVTX AND FLOPWATCH_NVTX_INCLUDE_DIR)
  flopwatch_probe(flopwatch_has_nvtx "#include <nvtx3/nvToolsExt.h>\nint main() { return nvtxRangePop(); }"
                  INCLUDES ${FLOPWATCH_NVTX_INCLUDE_DIR} LIBRARIES ${CMAKE_DL_LIBS})
endif()
if(NOT flopwatch_has_nvtx)
  message(STATUS "flopwatch: -log_nvtx is left out (it takes FLOPWATCH_NVTX, and in "
                 "FLOPWATCH_NVTX_INCLUDE_DIR the folder that holds nvtx3/)")
endif()
