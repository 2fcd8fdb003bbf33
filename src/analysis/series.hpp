// Lining up the rows of several profiles by name.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/row.hpp"

namespace flopwatch::impl {

// The run, a stage, or an event in a stage.
struct RowName {
  enum class Kind { run, stage, event };

  // "the run", "stage 'Solve'" or "'MatMult' in stage 'Solve'".
  std::string words() const;
  auto operator<=>(const RowName&) const = default;

  Kind kind = Kind::run;
  std::string stage;
  std::string event;
};

// The rows that --stage and --event choose. A stage's events come with it.
struct RowChoice {
  bool includes(const RowName& row) const;
  // Whether it is asked for itself, and so counts however small it is.
  bool names(const RowName& row) const;
  // A pattern that chooses none of the rows, with its option; or nothing.
  std::string unmatched(const std::vector<RowName>& rows) const;

  std::vector<std::string> stages;  // patterns
  std::vector<std::string> events;
};

// A figure of the old runs and of the new.
struct Shift {
  double before = 0;
  double after = 0;

  double difference() const { return after - before; }
  double fraction() const { return after == before ? 0 : after / before - 1; }
};

// The same for each run in which it is known.
struct Sides {
  Shift medians() const { return {median(before), median(after)}; }
  // Whether the runs of either side differ among themselves.
  bool vary() const;

  std::vector<double> before;
  std::vector<double> after;
};

enum class Presence { both, added, vanished };

struct Series : RowName {
  // Over the profiles from `first` up to `last` that have the row.
  template <class Figure>
  double median_of(Figure figure, std::size_t first, std::size_t last) const {
    std::vector<double> values;
    for (std::size_t i = first; i < last; ++i) {
      if (rows[i]) values.push_back(std::invoke(figure, *rows[i]));
    }
    return median(std::move(values));
  }

  // The first `split` profiles are the old ones.
  template <class Figure>
  Sides sides(std::size_t split, Figure figure, double without_the_row = unknown) const {
    Sides values;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double value = rows[i] ? std::invoke(figure, *rows[i]) : without_the_row;
      if (is_known(value)) (i < split ? values.before : values.after).push_back(value);
    }
    return values;
  }
  Presence presence(std::size_t split) const;

  std::vector<std::optional<Row>> rows;  // by profile
};

// The run comes first, and each stage before its events. They point into the profiles.
// Throws std::invalid_argument if only some of those know their stages.
std::vector<Series> line_up(std::span<const Profile> profiles);

}  // namespace flopwatch::impl
