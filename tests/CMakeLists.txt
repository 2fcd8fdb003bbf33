# unit/      one process and a fake clock, through the internals
# api/       the public calls, through the libraries as users link them
# python/    the Python package, from inside
# programs/  whole programs, which the Python tests in system/ run and read

option(FLOPWATCH_UNIT_TESTS "Also run the tests that do not depend on which MPI is used" ON)
set(FLOPWATCH_TEST_COMMAND "" CACHE FILEPATH "Another build's command, to read what this one records")

find_package(GTest CONFIG QUIET)
if(NOT TARGET GTest::gmock)
  message(STATUS "flopwatch: the tests are left out, since GoogleTest with GoogleMock was not found")
  return()
endif()

# The tests' own code needs no speed, and compiles in a third of the time like this.
add_compile_options(-O0)
set(CMAKE_UNITY_BUILD ON) # for clang-tidy too, which takes as long over GoogleTest as the compiler
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)

set(results ${PROJECT_BINARY_DIR}/results) # for scripts/check_skips.py

function(flopwatch_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT GTEST_OUTPUT=xml:${results}/${name}.xml)
endfunction()

if(FLOPWATCH_UNIT_TESTS)
  add_executable(unit_tests
    unit/analysis_report_test.cpp
    unit/clock_alignment_test.cpp
    unit/clock_test.cpp
    unit/comparison_test.cpp
    unit/events_test.cpp
    unit/exchange_test.cpp
    unit/file_thread_test.cpp
    unit/files_test.cpp
    unit/findings_test.cpp
    unit/gate_test.cpp
    unit/gpu_test.cpp
    unit/history_test.cpp
    unit/host_guard_test.cpp
    unit/io_test.cpp
    unit/layout_test.cpp
    unit/live_test.cpp
    unit/machine_code_test.cpp
    unit/merge_test.cpp
    unit/model_test.cpp
    unit/mpi_events_test.cpp
    unit/openmp_test.cpp
    unit/options_test.cpp
    unit/other_handlers_test.cpp
    unit/page_figures_test.cpp
    unit/pauses_test.cpp
    unit/roll_call_test.cpp
    unit/sampling_test.cpp
    unit/stages_test.cpp
    unit/steps_test.cpp
    unit/switches_test.cpp
    unit/system_test.cpp
    unit/text_report_test.cpp
    unit/threads_test.cpp
    unit/timing_budget_test.cpp
    unit/traffic_test.cpp
    unit/tree_test.cpp
    unit/unwinding_test.cpp
    unit/waits_test.cpp)
  target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src/generated)
  target_compile_definitions(unit_tests PRIVATE FLOPWATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit_tests PRIVATE flopwatch_objects flopwatch_reports GTest::gmock_main)
  flopwatch_add_test(unit unit_tests)

  if(TARGET flopwatch_readers)
    target_sources(unit_tests PRIVATE
      unit/csv_reader_test.cpp
      unit/finding_logs_test.cpp
      unit/saved_profile_test.cpp
      unit/spans_test.cpp
      unit/text_reader_test.cpp
      unit/timeline_test.cpp)
    target_link_libraries(unit_tests PRIVATE flopwatch_readers flopwatch_timeline)
  endif()

  add_executable(api_tests api/api_test.cpp api/concurrency_test.cpp api/handlers_test.cpp
                           api/stress_test.cpp)
  target_link_libraries(api_tests PRIVATE flopwatch::flopwatch GTest::gmock_main)
  flopwatch_add_test(api api_tests)

  find_path(FLOPWATCH_CUDA_INCLUDE_DIR cuda.h ${flopwatch_cuda_search})
  if(FLOPWATCH_CUDA_INCLUDE_DIR)
    add_library(simulated_cuda SHARED api/simulated_cuda.cpp)
    target_include_directories(simulated_cuda SYSTEM PRIVATE ${FLOPWATCH_CUDA_INCLUDE_DIR})
    set_target_properties(simulated_cuda PROPERTIES
      OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/simulated)
    add_executable(gpu_tests api/gpu_test.cpp)
    target_link_libraries(gpu_tests PRIVATE flopwatch::flopwatch simulated_cuda GTest::gmock_main)
    flopwatch_add_test(gpu gpu_tests)
  else()
    message(STATUS "flopwatch: the tests against a simulated GPU are left out, since cuda.h was not found")
  endif()

  # It takes only MPI's header and constants, so it also runs where the layer is not built.
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    add_executable(requests_tests unit/requests_test.cpp ${PROJECT_SOURCE_DIR}/src/adapters/mpi/requests.cpp)
    target_include_directories(requests_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src/generated)
    target_compile_definitions(requests_tests PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_link_libraries(requests_tests PRIVATE flopwatch::flopwatch MPI::MPI_C GTest::gtest_main)
    flopwatch_add_test(requests requests_tests)
  endif()

  add_executable(petsc_names_tests api/petsc_names_test.cpp)
  target_compile_definitions(petsc_names_tests PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(petsc_names_tests PRIVATE flopwatch::petsclog GTest::gmock)
endif()

if(TARGET flopwatch::mpi)
  add_executable(mpi_tests api/mpi_main.cpp api/mpi_collectives_test.cpp api/mpi_messages_test.cpp)
  target_compile_definitions(mpi_tests PRIVATE $<TARGET_PROPERTY:flopwatch_mpi,COMPILE_DEFINITIONS>)
  target_link_libraries(mpi_tests PRIVATE flopwatch::mpi GTest::gtest)
endif()

add_subdirectory(programs)

find_program(FLOPWATCH_NODE node)
find_program(FLOPWATCH_CHROMIUM NAMES chromium chromium-browser google-chrome)
if(NOT FLOPWATCH_NODE OR NOT FLOPWATCH_CHROMIUM OR NOT EXISTS ${PROJECT_SOURCE_DIR}/node_modules)
  message(STATUS "flopwatch: the tests in a browser are left out; `make test` installs what they need")
elseif(TARGET flopwatch_command AND TARGET poisson AND FLOPWATCH_UNIT_TESTS AND NOT FLOPWATCH_SANITIZE)
  foreach(name page viewers)
    flopwatch_add_test(${name} ${CMAKE_COMMAND} -E env FLOPWATCH_BUILD=${PROJECT_BINARY_DIR}
      MPIEXEC=${MPIEXEC_EXECUTABLE} CHROMIUM=${FLOPWATCH_CHROMIUM}
      ${FLOPWATCH_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser/${name}.test.js)
  endforeach()
  find_program(FLOPWATCH_FIREFOX NAMES firefox-esr firefox)
  if(FLOPWATCH_FIREFOX)
    flopwatch_add_test(page_in_firefox ${CMAKE_COMMAND} -E env FLOPWATCH_BUILD=${PROJECT_BINARY_DIR}
      MPIEXEC=${MPIEXEC_EXECUTABLE} FIREFOX=${FLOPWATCH_FIREFOX}
      ${FLOPWATCH_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser/page.test.js)
  endif()
endif()

# A Python that is first on the path may lack the system's packages.
find_program(FLOPWATCH_PYTEST NAMES pytest-3 pytest)
if(NOT FLOPWATCH_PYTEST)
  message(STATUS "flopwatch: the tests of whole programs are left out, since pytest was not found")
  return()
endif()

if(NOT FLOPWATCH_UNIT_TESTS)
  set(selection -m "not without_mpi")
endif()

function(flopwatch_add_system_tests)
  foreach(name IN LISTS ARGN)
    flopwatch_add_test(${name} ${FLOPWATCH_PYTEST} -q -rs -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/system/test_${name}.py
      --build=${PROJECT_BINARY_DIR} --mpiexec=${MPIEXEC_EXECUTABLE} --mpicc=${MPI_C_COMPILER}
      --sanitize=${FLOPWATCH_SANITIZE} --command=${FLOPWATCH_TEST_COMMAND}
      --junitxml=${results}/${name}.xml ${selection})
  endforeach()
endfunction()

if(FLOPWATCH_UNIT_TESTS)
  flopwatch_add_system_tests(formats forwarding host output perfstubs petsc)
endif()
if(FLOPWATCH_UNIT_TESTS AND NOT FLOPWATCH_SANITIZE)
  flopwatch_add_system_tests(layout)
endif()
if(BUILD_SHARED_LIBS AND NOT FLOPWATCH_SANITIZE) # a sanitizer has its own allocator
  flopwatch_add_system_tests(failures)
  if(FLOPWATCH_UNIT_TESTS AND CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    flopwatch_add_system_tests(instructions)
  endif()
endif()
if(TARGET flopwatch_command AND FLOPWATCH_UNIT_TESTS)
  flopwatch_add_system_tests(clinic command comparing corpus jobs top)
endif()
if((TARGET flopwatch_command OR FLOPWATCH_TEST_COMMAND) AND FLOPWATCH_UNIT_TESTS)
  flopwatch_add_system_tests(live overhead sampling_linked timeline)
endif()
if(TARGET flopwatch_command AND TARGET flopwatch::mpi)
  flopwatch_add_system_tests(live_job timeline_job)
endif()
# The system's own programs cannot take libraries with a sanitizer.
if(TARGET flopwatch_command AND TARGET flopwatch_run AND TARGET flopwatch::mpi AND NOT FLOPWATCH_SANITIZE)
  flopwatch_add_system_tests(dying io mixed mpi_calls run run_mpi run_petsc sampling slurm steps system waits)
  if(FLOPWATCH_UNIT_TESTS)
    flopwatch_add_system_tests(manual openmp spool)
  endif()
endif()
if(TARGET flopwatch::mpi)
  flopwatch_add_system_tests(job)
  if(TARGET poisson)
    flopwatch_add_system_tests(poisson)
  endif()
  if(BUILD_SHARED_LIBS AND NOT FLOPWATCH_SANITIZE)
    flopwatch_add_system_tests(installed)
    if(FLOPWATCH_UNIT_TESTS)
      flopwatch_add_system_tests(other_builds)
    endif()
    if(CMAKE_Fortran_COMPILER_LOADED AND TARGET flopwatch_command)
      flopwatch_add_system_tests(fortran)
      if(FLOPWATCH_UNIT_TESTS)
        flopwatch_add_system_tests(docs python)
      endif()
    endif()
  endif()
endif()

# The longest start first.
foreach(name python other_builds dying)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endforeach()
