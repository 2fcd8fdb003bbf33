# The other benchmarks are compiled against an installation. This one needs the library's insides.
add_executable(simulated_job EXCLUDE_FROM_ALL simulated_job.cpp)
target_include_directories(simulated_job PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests/unit)
target_link_libraries(simulated_job PRIVATE flopwatch_objects flopwatch_reports)
