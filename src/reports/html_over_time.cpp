#include "reports/html_over_time.hpp"

#include <algorithm>

#include "analysis/account.hpp"
#include "analysis/over_time.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"
#include "reports/html_communication.hpp"
#include "reports/html_data.hpp"
#include "reports/over_time.hpp"

namespace flopwatch::impl::html {
namespace {

class SpanData {
 public:
  SpanData(const Profile& profile, std::size_t span, const SpanPlace& place)
      : spans_{profile.spans}, span_{span}, place_{place}, is_parallel_{profile.ranks() > 1} {}

  void write(JsonWriter& json, const std::vector<ShownPart>& parts) const {
    json.key("title").value(title());
    write_number(json, "start", place_.start);
    write_number(json, "per_step",
                 place_.steps > 0 && span_ > 0 && span_ + 1 < spans_.size()
                     ? place_.seconds / place_.steps
                     : unknown);
    const SpanSeries* const resident = spans_.figure(span_figure::resident);
    write_number(json, "memory", spans_.mean(span_figure::resident, span_));
    write_number(json, "most_memory",
                 resident != nullptr ? spans_.spread(*resident, span_).max : unknown);
    write_numbers(json, "shares", shares_of(parts));
    write_tables(json, {leading("Event", spans_.events), leading("Function", spans_.functions),
                        figures(parts)});
  }

 private:
  std::string title() const {
    std::string words = formatted("From {} to {}", say::duration(place_.start),
                                  say::duration(place_.start + place_.seconds));
    const auto first = std::llround(place_.first_step);
    const auto last = std::llround(place_.first_step + place_.steps) - 1;
    if (last < first) return words;
    return formatted("{}: {}{}", words, spans_.are_steps ? "" : "about ",
                     last > first ? formatted("steps {} to {}", say::whole(first), say::whole(last))
                                  : "step " + say::whole(first));
  }

  // A span's figure for MPI includes the waiting.
  std::vector<double> shares_of(const std::vector<ShownPart>& parts) const {
    const auto seconds = [&](std::string_view name) {
      return known_or(spans_.mean(name, span_), 0);
    };
    std::vector<double> shares;
    double rest = 1;
    for (const ShownPart& each : parts) {
      const double own =
          seconds(each.name) - (each.name == part::mpi ? seconds(part::mpi_wait) : 0);
      shares.push_back(each.name == part::rest ? rest
                                               : std::clamp(own / place_.seconds, 0.0, rest));
      rest -= shares.back();
    }
    return shares;
  }

  Table::Row headings(std::string name) const {
    if (!is_parallel_) return {std::move(name), ""};
    return {std::move(name), "Mean", "Least", "Most", "On rank"};
  }

  Table::Row row_of(std::string name, const SpanSeries& series, std::string (*words)(double),
                    double divisor = 1) const {
    const Spread spread = spans_.spread(series, span_);
    Table::Row row{std::move(name), words(spans_.mean(series, span_) / divisor)};
    if (is_parallel_)
      row.insert(row.end(), {words(spread.min / divisor), words(spread.max / divisor),
                             std::to_string(spread.max_rank)});
    return row;
  }

  TitledTable leading(const std::string& noun, const std::vector<SpanSeries>& list) const {
    constexpr std::size_t most = 10;
    std::vector<const SpanSeries*> all;
    for (const SpanSeries& series : list) {
      if (series.sum[span_] > 0) all.push_back(&series);
    }
    std::ranges::stable_sort(all, std::greater{}, [&](auto* series) { return series->sum[span_]; });
    const bool has_stages = std::ranges::any_of(
        all, [&](const SpanSeries* series) { return series->stage != all.front()->stage; });
    TitledTable table{noun + 's', 1, {headings(noun)}};
    for (const SpanSeries* series : std::span{all}.first(std::min(all.size(), most)))
      table.rows.push_back(row_of(
          shortened(printable(series->name + (has_stages ? " in " + series->stage : "")), 60),
          *series, say::duration));
    return table;
  }

  TitledTable figures(const std::vector<ShownPart>& parts) const {
    TitledTable table{"Each rank", 1, {headings("Figure")}};
    const auto add = [&](std::string_view name, std::string_view label,
                         std::string (*words)(double), double divisor = 1) {
      const SpanSeries* const series = spans_.figure(name);
      if (series != nullptr && series->sum[span_] > 0)
        table.rows.push_back(row_of(std::string{label}, *series, words, divisor));
    };
    for (const ShownPart& each : parts)
      add(each.name, each.name == part::mpi ? "in MPI" : each.label, say::duration);
    add(span_figure::resident, "resident memory", say::bytes);
    add(span_figure::flops, "flops a second", say::number, place_.seconds);
    add(span_figure::messages, "messages a second", say::number, place_.seconds);
    add(span_figure::message_bytes, "sent in a second", say::bytes, place_.seconds);
    add(span_figure::collectives, "collectives a second", say::number, place_.seconds);
    add(span_figure::file_calls, "reads and writes a second", say::number, place_.seconds);
    add(span_figure::file_bytes, "read and written in a second", say::bytes, place_.seconds);
    return table;
  }

  const Spans& spans_;
  std::size_t span_;
  SpanPlace place_;
  bool is_parallel_;
};

TitledTable slowest_steps(const Profile& profile) {
  TitledTable table{"The slowest steps", 3, {{"Step", "Time", "What was different"}}};
  for (const SlowStep& step : profile.steps.slowest)
    table.rows.push_back(
        {say::whole(step.step), say::duration(step.seconds), what_was_different(step, profile)});
  return table;
}

}  // namespace

void write_over_time(JsonWriter& json, const Profile& profile) {
  const Spans& spans = profile.spans;
  const std::vector<SpanPlace> places = places_of_spans(profile);
  std::vector<std::size_t> shown;
  for (std::size_t span = 0; span < places.size(); ++span) {
    if (places[span].seconds > 0) shown.push_back(span);
  }
  if (shown.size() < 3 && profile.steps.most < 2) return;
  std::vector<ShownPart> parts = parts_to_show(spans.figure(part::mpi_wait) != nullptr);
  std::erase_if(parts, [&](const ShownPart& each) {
    const SpanSeries* const series = spans.figure(each.name);
    return each.name != part::rest && !(series != nullptr && series->total() > 0);
  });
  json.key("over_time").object([&] {
    json.key("steps").value(profile.steps.most < 2
                                ? ""
                                : formatted("{}: {} each.", steps_in_words(profile.steps),
                                            say::duration(mean_step(profile.steps))));
    json.key("parts").objects(parts, [&](const ShownPart& each) {
      json.key("name").value(each.name);
      json.key("label").value(each.label);
    });
    json.key("spans").objects(shown, [&](std::size_t span) {
      SpanData{profile, span, places[span]}.write(json, parts);
    });
    write_tables(json, {slowest_steps(profile)});
  });
}

}  // namespace flopwatch::impl::html
