set(CMAKE_UNITY_BUILD OFF)
find_package(OpenMP QUIET COMPONENTS CXX)

add_executable(alone alone.cpp)
target_link_libraries(alone PRIVATE flopwatch::flopwatch Threads::Threads)

add_executable(signalled signalled.cpp)
target_link_libraries(signalled PRIVATE flopwatch::flopwatch Threads::Threads ${CMAKE_DL_LIBS})
add_library(failing_disk MODULE failing_disk.c)
add_library(killing_launcher MODULE killing_launcher.c)

add_executable(tour tour.c)
target_link_libraries(tour PRIVATE flopwatch::flopwatch Threads::Threads)
add_library(failing_calls MODULE failing_calls.c)

add_executable(counted_pairs counted_pairs.c)
target_compile_options(counted_pairs PRIVATE -O2)
target_link_libraries(counted_pairs PRIVATE flopwatch::flopwatch Threads::Threads)

add_executable(tiny_events tiny_events.c)
target_link_libraries(tiny_events PRIVATE flopwatch::flopwatch Threads::Threads)

add_executable(stepped stepped.c)
target_link_libraries(stepped PRIVATE flopwatch::flopwatch)

add_executable(timed timed.cpp)
target_link_libraries(timed PRIVATE flopwatch::flopwatch Threads::Threads)
add_library(skewed_clock MODULE skewed_clock.c)
target_link_libraries(skewed_clock PRIVATE ${CMAKE_DL_LIBS})

add_executable(sampled sampled.cpp)
target_link_libraries(sampled PRIVATE flopwatch::flopwatch Threads::Threads)
add_executable(restless unmodified/restless.cpp)
target_compile_options(restless PRIVATE -O2)
target_link_libraries(restless PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_executable(static_lifetime static_lifetime.cpp)
target_link_libraries(static_lifetime PRIVATE flopwatch::flopwatch)

add_executable(random_calls random_calls.c)
target_link_libraries(random_calls PRIVATE flopwatch::petsclog)

add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE flopwatch::flopwatch)
add_executable(plugin_host plugin_host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

add_executable(forwarded forwarded.cpp)
target_link_libraries(forwarded PRIVATE flopwatch::flopwatch flopwatch::perfstubs Threads::Threads)
add_executable(perfstubs_client perfstubs_client.cpp)
target_link_libraries(perfstubs_client PRIVATE flopwatch::perfstubs Threads::Threads)
foreach(tool printing_tool least_tool tau_like_tool tool_with_tasks)
  add_library(${tool} MODULE printing_tool.c)
  target_include_directories(${tool} PRIVATE ${PROJECT_SOURCE_DIR}/bindings/perfstubs/include)
endforeach()
target_compile_definitions(least_tool PRIVATE TIMERS_ONLY)
target_compile_definitions(tau_like_tool PRIVATE LIKE_TAU)
target_compile_definitions(tool_with_tasks PRIVATE WITH_TASKS)
if(flopwatch_has_nvtx)
  add_library(nvtx_tool MODULE nvtx_tool.c)
  target_include_directories(nvtx_tool SYSTEM PRIVATE ${FLOPWATCH_NVTX_INCLUDE_DIR})
endif()

# ThreadSanitizer cannot see how the system's OpenMP library synchronises.
if(OpenMP_CXX_FOUND AND NOT FLOPWATCH_SANITIZE MATCHES thread)
  add_executable(openmp openmp.cpp)
  target_link_libraries(openmp PRIVATE flopwatch::flopwatch OpenMP::OpenMP_CXX)
endif()

if(TARGET flopwatch::mpi)
  add_executable(ranks ranks.cpp)
  target_compile_definitions(ranks PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(ranks PRIVATE flopwatch::mpi Threads::Threads)

  add_executable(mpi_tour tour.c)
  target_compile_definitions(mpi_tour PRIVATE WITH_MPI)
  target_link_libraries(mpi_tour PRIVATE flopwatch::mpi Threads::Threads)

  add_executable(doomed doomed.c)
  target_compile_definitions(doomed PRIVATE MARKED)
  target_link_libraries(doomed PRIVATE flopwatch::mpi)

  foreach(name answer awkward dying)
    add_executable(linked_${name} unmodified/${name}.c)
    target_link_libraries(linked_${name} PRIVATE flopwatch::mpi)
  endforeach()

  add_executable(petsc_on_some_ranks petsc_on_some_ranks.c)
  target_link_libraries(petsc_on_some_ranks PRIVATE flopwatch::petsclog)

  add_executable(after_finalize after_finalize.c)
  target_link_libraries(after_finalize PRIVATE flopwatch::mpi)

  add_executable(tangled tangled.c)
  target_compile_definitions(tangled PRIVATE MARKED)
  target_link_libraries(tangled PRIVATE flopwatch::mpi)

  add_executable(with_mpe with_mpe.cpp)
  target_include_directories(with_mpe PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src/generated)
  target_compile_definitions(with_mpe PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(with_mpe PRIVATE flopwatch::mpi)

  add_library(spy MODULE spy.c)
  target_link_libraries(spy PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})

  add_executable(without_layer without_layer.c)
  target_link_libraries(without_layer PRIVATE flopwatch::flopwatch MPI::MPI_C)

  # Scripts build these for real. Here they only meet the warnings and the linter.
  add_library(built_by_scripts OBJECT ../system/consumer/app.c ../system/consumer/library.c
              mixed/driver.cpp mixed/threads.c unmodified/helpers.c unmodified/hot.c unmodified/hot_plugin.c
              unmodified/polling.c unmodified/traffic.c unmodified/usage.c unmodified/waits.c unmodified/random_traffic.c
              unmodified/file_calls.c unmodified/output.c unmodified/regions.c
              unmodified/counted_calls.c unmodified/kokkos_on_a_gpu.c unmodified/surroundings.c
              ${PROJECT_SOURCE_DIR}/bench/perfstubs.c ${PROJECT_SOURCE_DIR}/bench/unmodified_calls.c
              ${PROJECT_SOURCE_DIR}/bench/mpi_calls.c ${PROJECT_SOURCE_DIR}/bench/pairs.c
              ${PROJECT_SOURCE_DIR}/bench/long_timeline.c ${PROJECT_SOURCE_DIR}/bench/long_run.c
              ${PROJECT_SOURCE_DIR}/bench/many_events.c ${PROJECT_SOURCE_DIR}/bench/sized.c
              ${PROJECT_SOURCE_DIR}/bench/costly.c ${PROJECT_SOURCE_DIR}/bench/wrapped_calls.c
              ${PROJECT_SOURCE_DIR}/bench/known_lengths.c)
  target_compile_options(built_by_scripts PRIVATE -Wno-unknown-pragmas)
  target_compile_definitions(built_by_scripts PRIVATE WITH_MPI WORK=work)
  target_link_libraries(built_by_scripts PRIVATE flopwatch::mpi flopwatch::perfstubs)
endif()
