add_executable(slow_calls slow_calls.cpp)
target_link_libraries(slow_calls PRIVATE flopwatch::flopwatch)

if(TARGET flopwatch::mpi)
  add_executable(poisson poisson/main.cpp poisson/solver.cpp poisson/strip.cpp)
  target_compile_definitions(poisson PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(poisson PRIVATE flopwatch::mpi)
endif()
