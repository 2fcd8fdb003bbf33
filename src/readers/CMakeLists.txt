# Not part of libflopwatch, which lives in other people's processes.
add_library(flopwatch_readers STATIC
  builder.cpp
  collector.cpp
  csv.cpp
  csv_cells.cpp
  decoration.cpp
  event_row.cpp
  flame_graph.cpp
  json.cpp
  json_cells.cpp
  json_states.cpp
  landmarks.cpp
  line_reader.cpp
  live_folder.cpp
  path.cpp
  printed.cpp
  rank_merge.cpp
  read.cpp
  reading.cpp
  source.cpp
  stand_ins.cpp
  text.cpp
  text_figures.cpp
  text_heading.cpp
  text_trailer.cpp
  xml.cpp)
flopwatch_library_code(flopwatch_readers)
target_link_libraries(flopwatch_readers PRIVATE
  fmt::fmt-header-only Iconv::Iconv pugixml::pugixml simdjson::simdjson ZLIB::ZLIB)
