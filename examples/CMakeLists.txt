add_executable(slow_calls slow_calls.cpp)
target_link_libraries(slow_calls PRIVATE flopwatch::flopwatch)

if(TARGET flopwatch::mpi)
  add_executable(poisson poisson/main.cpp poisson/solver.cpp poisson/strip.cpp)
  target_compile_definitions(poisson PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(poisson PRIVATE flopwatch::mpi)
endif()

# nvcc is called directly: making CUDA a language of the project would slow every configuration,
# and end it where nvcc does not like the host's compiler.
if(FLOPWATCH_NVCC AND NOT FLOPWATCH_SANITIZE)
  cmake_path(GET FLOPWATCH_NVCC PARENT_PATH nvcc_folder)
  find_library(FLOPWATCH_CUDART cudart_static HINTS ${nvcc_folder}/.. PATH_SUFFIXES lib64 lib)
  set(nvcc ${FLOPWATCH_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++17 -O2 -Xcompiler -fPIC)
  execute_process(COMMAND ${nvcc} -x cu -E /dev/null RESULT_VARIABLE nvcc_fails OUTPUT_QUIET ERROR_QUIET)
endif()
if(FLOPWATCH_CUDART AND nvcc_fails EQUAL 0)
  add_custom_command(OUTPUT gpu_time.o DEPENDS gpu_time.cu DEPFILE gpu_time.d
    COMMAND ${nvcc} -I${PROJECT_SOURCE_DIR}/include -MD -MF gpu_time.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu_time.cu -o gpu_time.o)
  add_executable(gpu_time gpu_time.o)
  set_target_properties(gpu_time PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(gpu_time PRIVATE flopwatch::flopwatch ${FLOPWATCH_CUDART} ${CMAKE_DL_LIBS} Threads::Threads rt)
else()
  message(STATUS "flopwatch: the CUDA example is left out (no nvcc works with this compiler and its settings)")
endif()
