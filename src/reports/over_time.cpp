#include "reports/over_time.hpp"

#include <algorithm>
#include <stdexcept>

#include "analysis/account.hpp"
#include "analysis/over_time.hpp"
#include "analysis/row.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"

namespace flopwatch::impl {
namespace {

// Neighbours share a bar if there is not room for all. With too few, there is no line.
std::string line_of_bars(std::string_view label, const std::vector<double>& values,
                         std::string (*words)(double), const Style& style,
                         std::pair<double, double> ends = {unknown, unknown}) {
  constexpr std::size_t room_for_words = 42;
  if (values.size() < 4 || !is_known(median(values))) return {};
  const std::size_t count = std::min(
      {values.size(), std::size_t{32}, std::max(style.width, 8 + room_for_words) - room_for_words});
  std::vector<double> bars(count);
  for (std::size_t bar = 0; bar < count; ++bar) {
    const std::size_t first = bar * values.size() / count;
    const auto shared = std::span{values}.subspan(first, (bar + 1) * values.size() / count - first);
    for (const double value : shared) bars[bar] += value / static_cast<double>(shared.size());
  }
  const auto known = [](const auto& first, const auto& last) {
    return *std::find_if(first, last, is_known);
  };
  return formatted("  {:<15}{:>8} {} {}\n", label,
                   words(known_or(ends.first, known(values.begin(), values.end()))),
                   style.small_bars(bars),
                   words(known_or(ends.second, known(values.rbegin(), values.rend()))));
}

// Of the spans between the first and the last.
template <class Value>
std::vector<double> inner_spans(const Spans& spans, std::string_view figure, Value value) {
  std::vector<double> values;
  const SpanSeries* const series = spans.figure(figure);
  for (std::size_t span = 1; series != nullptr && span + 1 < spans.size(); ++span)
    values.push_back(value(*series, span));
  return values;
}

std::string sentences_on_steps(const Profile& profile) {
  const Steps& steps = profile.steps;
  if (steps.most < 2) return {};
  std::string text =
      formatted("{}: {} each.", steps_in_words(steps), say::duration(mean_step(steps)));
  if (steps.slowest.empty()) return text;
  const SlowStep& slowest = steps.slowest.front();
  if (!(slowest.seconds > std::max(3 * usual_step(steps), run_seconds(profile) / 100))) return text;
  const std::string difference = what_was_different(slowest, profile);
  return formatted("{} The slowest is step {}, with {}{}{}.", text, say::whole(slowest.step),
                   say::duration(slowest.seconds), difference.empty() ? "" : ": ", difference);
}

std::string csv_number(double value) {
  if (!is_known(value)) return ",";
  return value == std::round(value) ? formatted(",{:.0f}", value) : formatted(",{}", value);
}

std::string csv_spread(const Spans& spans, const SpanSeries* series, std::size_t span) {
  const Spread spread = series != nullptr ? spans.spread(*series, span) : unknown_spread;
  if (!is_known(spread.sum)) return ",,,";
  return csv_number(spread.min) + csv_number(spread.max) + csv_number(spread.max_rank);
}

constexpr std::array summed_figures{span_figure::flops,         span_figure::messages,
                                    span_figure::message_bytes, span_figure::collectives,
                                    span_figure::file_calls,    span_figure::file_bytes};
constexpr std::array parts_of_spans{part::start_up,       part::compute, part::mpi,
                                    part::mpi_wait,       part::io,      part::thread_wait,
                                    part::beside_threads, part::no_core, part::blocked};

std::string csv_heading() {
  std::string heading =
      "first_step,steps,start,stage,event,count,time,flops,time_min,time_max,time_max_rank,span,"
      "inferred,ranks,span_time,resident,resident_min,resident_max,resident_max_rank";
  for (const std::string_view name : summed_figures) print(heading, ",span_{}", name);
  for (const std::string_view name : parts_of_spans) print(heading, ",{}", name);
  return heading + '\n';
}

// The cells that all rows of a span share, after those of the event.
std::string csv_of_span(const Profile& profile, std::size_t span) {
  const Spans& spans = profile.spans;
  const auto mean = [&](std::string_view name) {
    return csv_number(rounded_to_nanoseconds(spans.mean(name, span)));
  };
  std::string cells =
      formatted(",{},{:d},{}", span, profile.steps.are_inferred(), spans.ranks[span]) +
      mean(span_figure::time) + mean(span_figure::resident) +
      csv_spread(spans, spans.figure(span_figure::resident), span);
  for (const std::string_view name : summed_figures)
    cells += csv_number(spans.figure(name) != nullptr ? spans.figure(name)->sum[span] : unknown);
  for (const std::string_view name : parts_of_spans) cells += mean(name);
  return cells + '\n';
}

}  // namespace

std::string over_time_text(const Profile& profile, const Style& style) {
  const Spans& spans = profile.spans;
  const auto share = [&](const SpanSeries& series, std::size_t span) {
    return spans.mean(series, span) / spans.mean(span_figure::time, span);
  };
  const auto greatest = [&](const SpanSeries& series, std::size_t span) {
    return spans.spread(series, span).max;
  };
  std::string out;
  if (const std::string steps = sentences_on_steps(profile); !steps.empty()) {
    out = wrapped("  " + steps, style.width, 2) +
          line_of_bars("Time per step", step_times(profile.steps), say::duration, style,
                       first_and_last_step(profile.steps));
  } else {
    out = line_of_bars("Computing", inner_spans(spans, part::compute, share), say::share, style);
  }
  out += line_of_bars(profile.ranks() > 1 ? "Largest memory" : "Memory",
                      inner_spans(spans, span_figure::resident, greatest), say::bytes, style);
  return out.empty() ? out : '\n' + out;
}

std::string what_was_different(const SlowStep& step, const Profile& profile) {
  const std::vector<ShownPart> parts = parts_to_show(false);
  std::vector<std::string> clauses;
  std::string_view named;
  for (const StepExcess& excess : step.excesses) {
    const auto shown = std::ranges::find(parts, excess.name, &ShownPart::name);
    const bool is_part = excess.kind == StepExcess::Kind::part;
    if (excess.name == named || (is_part && (shown == parts.end() || excess.name == part::compute)))
      continue;
    if (!is_part) named = excess.name;
    clauses.push_back(formatted("{} more {}", say::duration(excess.seconds),
                                is_part ? std::string{shown->label} : "in " + quote(excess.name)));
  }
  if (clauses.empty()) return {};
  return say::list(clauses) + (profile.ranks() > 1 ? formatted(", on rank {}", step.rank) : "");
}

void write_steps(JsonWriter& json, const Steps& steps) {
  const auto [first, last] = first_and_last_step(steps);
  json.key("source").value(step_source_names[static_cast<std::size_t>(steps.source)]);
  json.key("inferred").value(steps.are_inferred());
  json.key("least").value(steps.least);
  json.key("most").value(steps.most);
  json.key("seconds_per_step").value(mean_step(steps));
  json.key("first_seconds").value(first);
  json.key("last_seconds").value(last);
  json.key("slowest").objects(steps.slowest, [&](const SlowStep& step) {
    json.key("step").value(step.step);
    json.key("seconds").value(step.seconds);
    json.key("rank").value(step.rank);
    json.key("excesses").objects(step.excesses, [&](const StepExcess& excess) {
      json.key("kind").value(StepExcess::kind_names[static_cast<std::size_t>(excess.kind)]);
      json.key("name").value(excess.name);
      json.key("seconds").value(excess.seconds);
    });
  });
}

// A span in which no event ran gets one row without any.
std::string steps_report(const Profile& profile) {
  const Spans& spans = profile.spans;
  if (spans.size() == 0)
    throw std::invalid_argument{
        "the profile has no figures over time; they take flopwatch's -log_system, and cannot be "
        "had for one rank of a job"};
  std::string out = csv_heading();
  const std::vector<SpanPlace> places = places_of_spans(profile);
  for (std::size_t span = 0; span < spans.size(); ++span) {
    const SpanPlace& place = places[span];
    const double first = std::round(place.first_step);
    const std::string start =
        formatted("{:.0f},{:.0f}{}", first, std::round(place.first_step + place.steps) - first,
                  csv_number(rounded_to_nanoseconds(place.start)));
    const std::string shared = csv_of_span(profile, span);
    const std::size_t length = out.size();
    for (const SpanSeries& event : spans.events) {
      if (event.count[span] == 0 && event.flops[span] == 0 && !(event.sum[span] > 0)) continue;
      constexpr std::string_view others = "(other events)";
      print(out, "{},{},{},{:.0f}{}{}{}{}", start, csv_cell(event.stage),
            event.name.empty() ? std::string{others} : csv_cell(apart_from({others}, event.name)),
            event.count[span], csv_number(rounded_to_nanoseconds(spans.mean(event, span))),
            csv_number(event.flops[span]), csv_spread(spans, &event, span), shared);
    }
    if (out.size() == length && (place.seconds > 0 || place.steps > 0))
      print(out, "{},,,0,0,0,,,{}", start, shared);
  }
  return out;
}

}  // namespace flopwatch::impl
