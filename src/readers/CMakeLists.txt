# Not part of libflopwatch, which lives in other people's processes.
add_library(flopwatch_readers STATIC
  builder.cpp
  csv.cpp
  csv_cells.cpp
  decoration.cpp
  event_row.cpp
  flame_graph.cpp
  json.cpp
  json_cells.cpp
  json_states.cpp
  line_reader.cpp
  live_folder.cpp
  log_collector.cpp
  log_scanner.cpp
  notebook.cpp
  path.cpp
  printed.cpp
  rank_file_search.cpp
  rank_merge.cpp
  read.cpp
  reading.cpp
  signatures.cpp
  source.cpp
  text.cpp
  text_figures.cpp
  text_heading.cpp
  text_trailer.cpp
  xml.cpp)
flopwatch_library_code(flopwatch_readers)
target_link_libraries(flopwatch_readers PRIVATE
  fmt::fmt-header-only Iconv::Iconv pugixml::pugixml simdjson::simdjson ZLIB::ZLIB)
