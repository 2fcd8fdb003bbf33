// Lining up the rows of several profiles by name.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/row.hpp"

namespace flopwatch::impl {

struct Series {
  enum class Kind { run, stage, event };

  Kind kind;
  std::string stage;
  std::string event;
  std::vector<std::optional<Row>> rows;  // by profile

  // Over the profiles from `first` up to `last` that have the row.
  template <class Figure>
  double median_of(Figure figure, std::size_t first, std::size_t last) const {
    std::vector<double> values;
    for (std::size_t i = first; i < last; ++i) {
      if (rows[i]) values.push_back(std::invoke(figure, *rows[i]));
    }
    return median(std::move(values));
  }
};

// The run comes first, and each stage before its events. They point into the profiles.
// Throws std::invalid_argument if only some of those know their stages.
std::vector<Series> line_up(std::span<const Profile> profiles);

// How the runs were set up differently, apart from their ranks, as printable sentences.
std::vector<std::string> differences_in_setup(std::span<const Profile> profiles);

}  // namespace flopwatch::impl
