#include "profile/spans.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace flopwatch::impl {
namespace {

using SeriesList = std::vector<SpanSeries>;
using SeriesKey = std::pair<std::string, std::string>;
using SeriesKeys = std::set<SeriesKey>;
// From the narrowest spans to a single one.
using SpanTables = std::vector<SpanTable>;

constexpr std::array series_lists{&SpanTable::figures, &SpanTable::events, &SpanTable::functions};

SeriesKey key_of(const SpanSeries& series) { return {series.stage, series.name}; }

// Each value goes to the span that `place` gives it. The extremes are exact only for one rank.
template <class Place>
SpanTable regrouped(SpanTable table, Place place) {
  const auto regroup = [&](auto& values, auto combine) {
    std::size_t kept = 0;
    for (std::size_t span = 0; span < values.size(); ++span) {
      const bool is_first = place(span) == kept;
      values[place(span)] = is_first ? values[span] : combine(values[place(span)], values[span]);
      kept = place(span) + 1;
    }
    values.erase(values.begin() + static_cast<std::ptrdiff_t>(kept), values.end());
  };
  constexpr auto earlier = [](auto a, auto /*b*/) { return a; };
  regroup(table.ranks, earlier);
  for (const auto list : series_lists) {
    for (SpanSeries& series : table.*list) {
      const bool is_level =
          list == &SpanTable::figures &&
          (series.name == span_figure::resident || series.name == span_figure::private_memory ||
           series.name == span_figure::allocated);
      for (auto* values : {&series.sum, &series.min, &series.max})
        regroup(*values,
                [=](double a, double b) { return is_level ? b : rounded_to_nanoseconds(a + b); });
      for (auto* values : {&series.count, &series.flops}) regroup(*values, std::plus{});
      regroup(series.max_rank, earlier);
    }
  }
  table.width *= 2;
  return table;
}

SpanTable twice_as_wide(SpanTable table) {
  return regrouped(std::move(table), [](std::size_t span) { return (span + 1) / 2; });
}

SpanTables tables_of(Spans&& spans) {
  SpanTables tables = std::move(spans.wider);
  tables.insert(tables.begin(), std::move(static_cast<SpanTable&>(spans)));
  if (tables.size() > 1) return tables;
  while (tables.back().size() > 2) tables.push_back(twice_as_wide(tables.back()));
  tables.push_back(regrouped(tables.back(), [](std::size_t /*span*/) { return std::size_t{0}; }));
  return tables;
}

// The last but one holds for any greater width too.
const SpanTable& table_at(const SpanTables& tables, std::int64_t width) {
  return *std::find_if(tables.begin(), tables.end() - 2,
                       [=](const SpanTable& table) { return table.width >= width; });
}

// A series of one side of a merge, which may lack it.
struct SeriesOfSide {
  double at(std::vector<double> SpanSeries::*values, std::size_t span) const {
    return series != nullptr && span < (series->*values).size() ? (series->*values)[span] : 0;
  }
  Spread spread(std::size_t span) const {
    return series != nullptr ? table.spread(*series, span) : uniform_spread(0, table.first_rank);
  }

  const SpanTable& table;
  const SpanSeries* series;
};

SpanSeries joined(const SeriesOfSide& a, const SeriesOfSide& b) {
  const SpanSeries& any = a.series != nullptr ? *a.series : *b.series;
  SpanSeries series{any.stage, any.name, {}};
  for (std::size_t span = 0; span < std::max(a.table.size(), b.table.size()); ++span) {
    const Spread spread = span >= a.table.size()   ? b.spread(span)
                          : span >= b.table.size() ? a.spread(span)
                                                   : joined(a.spread(span), b.spread(span));
    series.sum.push_back(rounded_to_nanoseconds(spread.sum));
    series.min.push_back(spread.min);
    series.max.push_back(spread.max);
    series.max_rank.push_back(std::max(spread.max_rank, 0));
    if (any.count.empty()) continue;
    for (const auto values : {&SpanSeries::count, &SpanSeries::flops})
      (series.*values).push_back(a.at(values, span) + b.at(values, span));
  }
  return series;
}

// A figure that one side lacks is unknown. An event or a function took no time there.
SpanTable joined(const SpanTable& a, const SpanTable& b, std::int64_t width) {
  SpanTable table{width, a.first_rank, a.ranks, {}, {}, {}};
  table.ranks.resize(std::max(a.size(), b.size()));
  for (std::size_t span = 0; span < b.size(); ++span) table.ranks[span] += b.ranks[span];
  for (const auto list : series_lists) {
    std::map<SeriesKey, const SpanSeries*> of_b;
    for (const SpanSeries& series : b.*list) of_b.emplace(key_of(series), &series);
    for (const SpanSeries& series : a.*list) {
      const auto other = of_b.extract(key_of(series));
      if (other || list != &SpanTable::figures)
        (table.*list).push_back(joined({a, &series}, {b, other ? other.mapped() : nullptr}));
    }
    for (const SpanSeries& series : b.*list) {
      if (list != &SpanTable::figures && of_b.contains(key_of(series)))
        (table.*list).push_back(joined({a, nullptr}, {b, &series}));
    }
  }
  return table;
}

SeriesKeys longest_of(const SeriesList& list, std::size_t most) {
  std::multimap<double, const SpanSeries*, std::greater<>> by_time;
  for (const SpanSeries& series : list) {
    if (!series.name.empty()) by_time.emplace(known_or(series.total(), 0), &series);
  }
  SeriesKeys keys;
  for (const auto& [seconds, series] : by_time) {
    if (keys.size() < most) keys.insert(key_of(*series));
  }
  return keys;
}

// The others' time is unknown, since they may run inside each other.
void keep_events(SpanTable& table, const SeriesKeys& kept) {
  const std::vector<double> zeros(table.size());
  SpanSeries others{"", "", std::vector(table.size(), unknown), {}, {}, {}, zeros, zeros};
  const auto dropped = std::erase_if(table.events, [&](const SpanSeries& series) {
    if (kept.contains(key_of(series))) return false;
    for (std::size_t span = 0; span < table.size(); ++span) {
      others.count[span] += series.count[span];
      others.flops[span] += series.flops[span];
    }
    return true;
  });
  if (dropped > 0) table.events.push_back(std::move(others));
}

void keep_longest(SpanTables& tables, const SeriesKeys& events) {
  const SeriesKeys functions = longest_of(tables.back().functions, SpanTable::max_functions);
  for (SpanTable& table : tables) {
    keep_events(table, events);
    std::erase_if(table.functions,
                  [&](const SpanSeries& series) { return !functions.contains(key_of(series)); });
  }
}

bool has_too_many_spans(const SpanTable& table) {
  return table.size() > SpanTable::most_spans(table.events.size()) + 1;
}

// An event that a side has not listed may be among its others, and then cannot be listed whole.
SeriesKeys events_to_list(const SpanTable& both, std::initializer_list<const SpanTable*> sides) {
  SeriesList whole = both.events;
  for (const SpanTable* side : sides) {
    const SeriesKeys listed = longest_of(side->events, SIZE_MAX);
    if (listed.size() < side->events.size())
      std::erase_if(whole, [&](const SpanSeries& each) { return !listed.contains(key_of(each)); });
  }
  return longest_of(whole, SpanTable::max_events);
}

}  // namespace

double SpanSeries::total() const { return std::accumulate(sum.begin(), sum.end(), 0.0); }

std::size_t SpanTable::most_spans(std::size_t events) {
  constexpr std::size_t most_rows = 4096;
  return std::clamp<std::size_t>(std::bit_floor(most_rows / std::max<std::size_t>(events, 1)), 16,
                                 64);
}

const SpanSeries* SpanTable::figure(std::string_view name) const {
  const auto found = std::ranges::find(figures, name, &SpanSeries::name);
  return found != figures.end() ? &*found : nullptr;
}

Spread SpanTable::spread(const SpanSeries& series, std::size_t span) const {
  if (series.max.empty()) return uniform_spread(series.sum[span], first_rank);
  return {series.min[span], series.max[span], series.sum[span], unknown_rank,
          series.max_rank[span]};
}

bool SpanTable::is_consistent() const {
  return std::ranges::count(ranks, 0) == 0 && std::ranges::all_of(series_lists, [this](auto list) {
           return std::ranges::all_of(this->*list, [&](const SpanSeries& series) {
             const std::size_t extremes = series.max.empty() ? 0 : size();
             const std::size_t of_event = list == &SpanTable::events ? size() : 0;
             return series.sum.size() == size() && series.min.size() == extremes &&
                    series.max.size() == extremes && series.max_rank.size() == extremes &&
                    series.count.size() == of_event && series.flops.size() == of_event;
           });
         });
}

void limit_spans(Spans& spans) {
  SpanTable& table = spans;
  SpanTables one{std::move(table)};
  keep_longest(one, longest_of(one.front().events, SpanTable::max_events));
  for (table = std::move(one.front()); has_too_many_spans(table);) {
    table = twice_as_wide(std::move(table));
    for (std::size_t span = 1; span < spans.ends.size(); ++span)
      spans.ends[(span + 1) / 2] = spans.ends[span];
    if (!spans.ends.empty()) spans.ends.resize(table.size());
  }
}

void join_part(Spans& into, Spans& from) {
  if (into.size() == 0) std::swap(into, from);
  if (from.size() == 0) return;
  const bool are_steps = into.are_steps || from.are_steps;
  const auto take = [=](Spans& side) {
    const bool is_alike = side.are_steps == are_steps;
    SpanTables tables = tables_of(std::move(side));
    if (is_alike) return tables;
    tables.back().width = 1;
    return SpanTables(2, tables.back());
  };
  const SpanTables a = take(into);
  const SpanTables b = take(from);

  SpanTables tables;
  std::int64_t width = std::max(a.front().width, b.front().width);
  for (; tables.empty() || tables.back().size() > 2; width *= 2)
    tables.push_back(joined(table_at(a, width), table_at(b, width), width));
  tables.push_back(joined(a.back(), b.back(), width));
  keep_longest(tables, events_to_list(tables.back(), {&a.back(), &b.back()}));
  std::erase_if(tables, has_too_many_spans);

  into = {std::move(tables.front()), are_steps, {}, {}};
  into.wider.assign(std::move_iterator{tables.begin() + 1}, std::move_iterator{tables.end()});
}

void keep_rank_of_part(Spans& part, Rank /*rank*/) { part = {}; }

}  // namespace flopwatch::impl
