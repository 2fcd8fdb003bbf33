# Reading and converting, which the tests link too.
add_library(flopwatch_timeline STATIC
  caveats.cpp
  chrome.cpp
  folder.cpp
  job_index.cpp
  rank_clock.cpp
  rank_file.cpp
  record_reader.cpp
  replay.cpp
  scratch_file.cpp
  transfer_matcher.cpp)
flopwatch_library_code(flopwatch_timeline)
target_link_libraries(flopwatch_timeline PRIVATE fmt::fmt-header-only)

target_compile_definitions(flopwatch_timeline PUBLIC FLOPWATCH_HAS_OTF2=$<BOOL:${flopwatch_has_otf2}>)
if(flopwatch_has_otf2)
  target_sources(flopwatch_timeline PRIVATE otf2.cpp otf2_definitions.cpp)
  target_link_libraries(flopwatch_timeline PRIVATE PkgConfig::OTF2)
endif()

target_sources(flopwatch_command PRIVATE convert.cpp streamed_output.cpp subcommand.cpp)
target_link_libraries(flopwatch_command PRIVATE flopwatch_timeline ZLIB::ZLIB)
