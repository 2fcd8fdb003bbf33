# Built by the preset `fuzz`, and run by `make fuzz`.
foreach(reader input text csv flame_graph xml json)
  add_executable(fuzz_${reader} reader.cpp)
  flopwatch_library_code(fuzz_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE flopwatch_readers flopwatch_reports)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  if(NOT reader STREQUAL input)
    target_compile_definitions(fuzz_${reader} PRIVATE READER=read_${reader})
  endif()
endforeach()

add_executable(fuzz_timeline timeline.cpp)
flopwatch_library_code(fuzz_timeline)
target_link_libraries(fuzz_timeline PRIVATE flopwatch_timeline flopwatch_reports)
target_link_options(fuzz_timeline PRIVATE -fsanitize=fuzzer)

set(sampling ${PROJECT_SOURCE_DIR}/src/features/sampling)
add_executable(fuzz_unwind_table unwind_table.cpp ${sampling}/unwind_table.cpp ${sampling}/process_memory.cpp)
flopwatch_library_code(fuzz_unwind_table)
target_link_options(fuzz_unwind_table PRIVATE -fsanitize=fuzzer)

add_custom_target(fuzzers DEPENDS fuzz_input fuzz_text fuzz_csv fuzz_flame_graph fuzz_xml fuzz_json fuzz_timeline
                                  fuzz_unwind_table)
