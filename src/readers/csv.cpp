#include <fmt/ranges.h>

#include <array>
#include <map>
#include <set>

#include "profile/formatted.hpp"
#include "readers/builder.hpp"
#include "readers/csv_cells.hpp"
#include "readers/reading.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::array<std::pair<std::string_view, MetricId>, 6> csv_metrics{
    {{"Count", metric::count},
     {"Time", metric::time},
     {"Num Messages", metric::messages},
     {"Message Length", metric::message_bytes},
     {"Num Reductions", metric::reductions},
     {"FLOP", metric::flops}}};

constexpr std::size_t annotation_columns = 2 * std::size_t{annotation_slots};

// Undoes what flopwatch does to keep a name from being taken for a formula or for the summary.
std::string_view plain_name(std::string_view name) {
  const std::string_view after_quote =
      name.starts_with('\'') ? trimmed_left(name.substr(1), " ") : "";
  if (!after_quote.empty() && has("=+-@", after_quote.substr(0, 1))) name.remove_prefix(1);
  return name == "summary (event)" ? "summary" : trimmed(name);
}

class CsvReader {
 public:
  CsvReader(const Line& heading, const ReadOptions& options)
      : options_{options},
        separator_{csv_separator(heading.text)},
        number_{separator_},
        heading_{csv_cells(heading.text, separator_)} {
    for (std::string& title : heading_) title = std::string{trimmed(title)};
    const auto required = [&](std::string_view title) {
      if (const auto place = column(title)) return *place;
      throw ReadError{formatted("the CSV has no column '{}'", title), heading.number};
    };
    stage_ = required("Stage Name");
    event_ = required("Event Name");
    rank_ = required("Rank");
    required("Time");
    for (const auto& [title, id] : csv_metrics) {
      if (const auto place = column(title)) figures_.emplace_back(*place, id);
    }
    first_dof_ = column("dof0");
    if (is_digits(heading_.back())) stated_ranks_ = count_from(heading_.back());
  }

  void add(const Line& line) {
    CsvCells cells = csv_cells(line.text, separator_);
    if (cells.empty()) return;
    try {
      rejoin_names(cells);
      add_row(cells);
    } catch (const std::invalid_argument& problem) {
      report_damage(
          ReadError{formatted("{}: {}", problem.what(), quote_briefly(line.text)), line.number},
          options_, builder_.profile);
    }
  }

  Profile finish(std::uint64_t last_line) {
    if (ranks_.empty()) throw ReadError{"the CSV has no rows after its heading", last_line};
    check_completeness(last_line);
    Profile& profile = builder_.profile;
    std::map<Rank, Values> totals;
    for (const Rank rank : ranks_) totals[rank];
    for (Rows& rows : stages_) {
      StageProfile& stage = builder_.new_stage(plain_name(rows.name));
      for (const auto& [rank, values] : rows.summary) totals[rank].add(values);
      stage.total = cell_of(std::move(rows.summary), metric::time);
      for (auto& [name, by_rank] : rows.events) {
        Cell cell = cell_of(std::move(by_rank), column("Count") ? metric::count : metric::time);
        if (cell.ranks > 0) builder_.new_row(stage, plain_name(name)) = std::move(cell);
      }
    }
    std::vector<Bin> bins;
    for (auto& [rank, values] : totals) {
      values.set(metric::flop_rate,
                 values[metric::time] > 0 ? values[metric::flops] / values[metric::time] : 0);
      bins.push_back({rank, 1, std::move(values)});
    }
    profile.total = Cell::of_bins(std::move(bins));
    profile.run.job_size = profile.ranks();
    for (const auto& [place, id] : figures_) builder_.holds({id});
    builder_.holds({metric::flop_rate, metric::annotated});
    for (MetricId id = metric::first_dof; id < metric::first_counter; ++id) builder_.holds({id});
    return std::move(profile);
  }

 private:
  using ByRank = std::map<Rank, Values>;

  struct Rows {
    std::string name;
    ByRank summary;
    std::vector<std::pair<std::string, ByRank>> events;
    std::unordered_map<std::string, std::size_t> places;
  };

  std::optional<std::size_t> column(std::string_view title) const {
    const auto found = std::find(heading_.begin(), heading_.end(), title);
    return found != heading_.end()
               ? std::optional{static_cast<std::size_t>(found - heading_.begin())}
               : std::nullopt;
  }

  // PETSc does not quote the commas in names. A stage's summary comes first, and shows its name.
  void rejoin_names(CsvCells& cells) const {
    if (stage_ != 0 || event_ != 1 || !first_dof_) return;
    const std::size_t figures =
        *first_dof_ - 2 +
        (cells.size() >= *first_dof_ + annotation_columns ? annotation_columns : 0);
    if (cells.size() <= figures + 2) return;
    const auto names_end = cells.end() - static_cast<std::ptrdiff_t>(figures);
    const auto joined = [&](auto first, auto last) {
      return formatted("{}", fmt::join(first, last, std::string_view{&separator_, 1}));
    };
    auto event = names_end - 1;
    if (*event != "summary") {
      while (event != cells.begin() + 1 && !places_.contains(joined(cells.begin(), event))) --event;
    }
    CsvCells mended{joined(cells.begin(), event), joined(event, names_end)};
    mended.insert(mended.end(), names_end, cells.end());
    cells = std::move(mended);
  }

  double figure_in(const CsvCells& cells, std::size_t place) {
    if (place >= cells.size()) throw std::invalid_argument{"this row has too few cells"};
    const auto figure = number_(cells[place]);
    if (!figure)
      throw std::invalid_argument{formatted("{} under {} is not a plain number",
                                            quote_briefly(cells[place]),
                                            quote(place < heading_.size() ? heading_[place] : ""))};
    return *figure;
  }

  Values values_in(const CsvCells& cells) {
    Values values;
    values.set(metric::count, unknown);
    for (const auto& [place, id] : figures_) {
      const double figure = figure_in(cells, place);
      if (id == metric::count && figure != std::trunc(figure))
        throw std::invalid_argument{"the count is not a whole number"};
      values.set(id, figure);
    }
    // A rank that never registered the event has zeros there.
    if (first_dof_ && cells.size() >= *first_dof_ + annotation_columns &&
        values[metric::count] != 0) {
      values.set(metric::annotated, 1);
      for (MetricId slot = 0; slot < annotation_columns; ++slot)
        values.set(metric::first_dof + slot, figure_in(cells, *first_dof_ + slot));
    }
    return values;
  }

  void add_row(const CsvCells& cells) {
    Values values = values_in(cells);
    const double rank = figure_in(cells, rank_);
    if (std::max(stage_, event_) >= cells.size())
      throw std::invalid_argument{"this row has too few cells"};
    if (rank < 0 || rank > INT32_MAX || rank != std::trunc(rank))
      throw std::invalid_argument{"the rank is not a whole number"};

    const auto [stage, is_new] = places_.try_emplace(cells[stage_], stages_.size());
    if (is_new) stages_.emplace_back().name = cells[stage_];
    Rows& rows = stages_[stage->second];
    ByRank* by_rank = &rows.summary;
    if (trimmed(cells[event_]) == "summary") {
      values.set(metric::count, unknown);  // it is always printed as 1
    } else {
      const auto [event, is_new_event] = rows.places.try_emplace(cells[event_], rows.events.size());
      if (is_new_event) rows.events.emplace_back(cells[event_], ByRank{});
      by_rank = &rows.events[event->second].second;
    }
    ranks_.insert(static_cast<Rank>(rank));
    if (!by_rank->try_emplace(static_cast<Rank>(rank), std::move(values)).second)
      throw std::invalid_argument{"this stage, event and rank have a row already"};
  }

  // Every rank writes every row.
  void check_completeness(std::uint64_t last_line) {
    const auto missing = [&](const std::string& what) {
      report_damage(ReadError{"the CSV is cut off, or rows were deleted: " + what, last_line},
                    options_, builder_.profile);
    };
    if (stated_ranks_ && std::ssize(ranks_) != *stated_ranks_)
      return missing(
          formatted("its heading says {} ranks, and it has {}", *stated_ranks_, ranks_.size()));
    for (const Rows& rows : stages_) {
      if (rows.summary.size() != ranks_.size())
        return missing(
            formatted("stage {} lacks the summary of some ranks", quote_briefly(rows.name)));
      for (const auto& [name, by_rank] : rows.events) {
        if (by_rank.size() != ranks_.size())
          return missing(formatted("{} in stage {} lacks some ranks", quote_briefly(name),
                                   quote_briefly(rows.name)));
      }
    }
    // PETSc lists every event in every stage, also with a count of 0. flopwatch has no such rows.
    const auto is_idle = [](const auto& event) {
      return std::all_of(event.second.begin(), event.second.end(),
                         [](const auto& row) { return row.second[metric::count] == 0; });
    };
    const auto& first = stages_.front().events;
    if (stages_.back().events.size() < first.size() &&
        std::any_of(first.begin(), first.end(), is_idle))
      report_gap(
          ReadError{"the CSV seems cut short: its last stage lacks events that the first has",
                    last_line},
          options_, builder_.profile);
  }

  // Of the ranks on which `sign_of_life` is not zero.
  static Cell cell_of(ByRank&& by_rank, MetricId sign_of_life) {
    std::vector<Bin> bins;
    for (auto& [rank, values] : by_rank) {
      if (values[sign_of_life] != 0) bins.push_back({rank, 1, std::move(values)});
    }
    return Cell::of_bins(std::move(bins));
  }

  const ReadOptions& options_;
  char separator_;
  CsvNumbers number_;
  CsvCells heading_;
  std::size_t stage_ = 0;
  std::size_t event_ = 0;
  std::size_t rank_ = 0;
  std::vector<std::pair<std::size_t, MetricId>> figures_;
  std::optional<std::size_t> first_dof_;
  std::optional<std::int32_t> stated_ranks_;

  std::vector<Rows> stages_;
  std::unordered_map<std::string, std::size_t> places_;
  std::set<Rank> ranks_;
  Builder builder_{"CSV"};
};

}  // namespace

Profile read_csv(const Excerpt& log, const ReadOptions& options) {
  const std::vector<Line> lines = log.lines();
  if (lines.empty()) throw ReadError{"it is empty"};
  CsvReader reader{lines.front(), options};
  std::for_each(lines.begin() + 1, lines.end(), [&](const Line& line) { reader.add(line); });
  Profile profile = reader.finish(lines.back().number);
  if (log.seems_cut_off)
    options.warn(
        ReadError{"the last row has no line end, so it may be cut off", lines.back().number});
  return profile;
}

}  // namespace flopwatch::impl
