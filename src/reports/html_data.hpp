// What the kinds of page share.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/call_paths.hpp"
#include "analysis/series.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl::html {

// Beyond these, a page would be too slow to open.
inline constexpr std::size_t most_rows = 5000;
inline constexpr std::size_t most_paths = 50'000;

std::string page(std::string_view kind, const std::string& title,
                 const std::function<void(JsonWriter&)>& members);

// With no more digits than a page shows. JSON has no infinity, so that becomes 1e308.
double brief(double value);

void write_number(JsonWriter& json, std::string_view key, double value);
void write_numbers(JsonWriter& json, std::string_view key, std::span<const double> values);
void write_sentences(JsonWriter& json, std::string_view key,
                     const std::vector<std::string>& printable_ones);
void write_names(JsonWriter& json, Series::Kind kind, std::string_view stage,
                 std::string_view event);

// A tree is stored as columns, which takes a third of the room.
void write_shape(JsonWriter& json, const std::vector<CallPath>& paths);
template <class Figure>
void write_column(JsonWriter& json, std::string_view key, const std::vector<CallPath>& paths,
                  Figure figure) {
  json.key(key).list(paths, [&](const CallPath& path) { json.value(brief(figure(path))); });
}

}  // namespace flopwatch::impl::html
