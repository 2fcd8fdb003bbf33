// What gets worse as the run goes on.
#include "analysis/rules.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/over_time.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// The spans of the first and the last quarter of the stepping.
struct EarlyAndLate {
  explicit EarlyAndLate(const Profile& its_profile) : profile{its_profile} {
    const std::vector<std::size_t> all = spans_within_steps(profile);
    if (all.size() < 2) return;
    const std::ptrdiff_t quarter = (std::ssize(all) + 3) / 4;
    early.assign(all.begin(), all.begin() + quarter);
    late.assign(all.end() - quarter, all.end());
  }

  Growth growth_of(const SpanSeries& series) const {
    const double now = mean_per_step(profile, late, series.sum);
    return {series.name, now - mean_per_step(profile, early, series.sum), now, series.stage};
  }

  std::vector<Growth> growths_of(const std::vector<SpanSeries>& list) const {
    std::vector<Growth> growths(list.size());
    std::ranges::transform(list, growths.begin(), [this](auto& each) { return growth_of(each); });
    return growths;
  }

  std::string steps_in(const std::vector<std::size_t>& spans) const {
    const std::vector<SpanPlace> places = places_of_spans(profile);
    const SpanPlace& last = places[spans.back()];
    return formatted("steps {:.0f}-{:.0f}", places[spans.front()].first_step,
                     std::max(last.first_step + last.steps - 1, places[spans.front()].first_step));
  }

  // The rank that has far more of it than the mean at the end, if there is one.
  void name_rank(Finding& finding, const std::vector<SpanSeries>& list,
                 const Growth& growth) const {
    const auto series = std::ranges::find_if(list, [&](const SpanSeries& each) {
      return each.name == growth.name && each.stage == growth.stage;
    });
    const Spread spread = profile.spans.spread(*series, late.back());
    if (finding.ranks.size() > 0 || !(spread.max > 1.4 * profile.spans.mean(*series, late.back())))
      return;
    finding.ranks.add(spread.max_rank, spread.max_rank);
    print(finding.evidence, " Rank {} has most of that.", spread.max_rank);
  }

  // All ranks wait for the one that has no core.
  double share_with_core(const std::vector<std::size_t>& spans) const {
    const SpanSeries* const no_core = profile.spans.figure(part::no_core);
    double without = 0;
    double seconds = 0;
    for (const std::size_t span : spans) {
      without += no_core != nullptr ? profile.spans.spread(*no_core, span).max : 0;
      seconds += profile.spans.mean(span_figure::time, span);
    }
    return known_or(1 - without / seconds, 1);
  }

  const Profile& profile;
  std::vector<std::size_t> early;
  std::vector<std::size_t> late;
};

// Time in MPI is mostly waiting for what grows on another rank, so that is looked for first.
const Growth* growth_to_name(std::vector<Growth>& all, double whole) {
  const auto in_mpi = std::ranges::stable_partition(
      all, [](const Growth& each) { return !each.name.starts_with("MPI_"); });
  const double waiting =
      std::accumulate(in_mpi.begin(), in_mpi.end(), 0.0,
                      [](double sum, const Growth& each) { return sum + known_or(each.more, 0); });
  const Growth* const own =
      innermost_growth({all.begin(), in_mpi.begin()}, std::max(whole - waiting, whole / 10));
  return own != nullptr ? own : innermost_growth(in_mpi, whole);
}

std::string advice_on_event(const EarlyAndLate& change, const SpanSeries& event) {
  const auto rise = [&](const std::vector<double>& sums) {
    return mean_per_step(change.profile, change.late, sums) /
           mean_per_step(change.profile, change.early, sums);
  };
  const double needed = std::sqrt(rise(event.sum));
  if (rise(event.count) > needed)
    return "It is called ever more often in a step. If it is part of a solver, that needs more "
           "iterations: look at the size of the step, and at how old the preconditioner is.";
  if (rise(event.flops) > needed)
    return "Each call does more flops. If the problem is not meant to grow, see what it loops "
           "over.";
  return {};
}

void name_what_slows(Finding& finding, const EarlyAndLate& change) {
  const Spans& spans = change.profile.spans;
  const SpanSeries* const time = spans.figure(span_figure::time);
  if (change.late.empty() || time == nullptr) return;
  const SpanSeries* const no_core = spans.figure(part::no_core);
  const double whole = change.growth_of(*time).more;
  const double on_core = whole - (no_core != nullptr ? change.growth_of(*no_core).more : 0);
  const auto tell_of = [&](const Growth& growth, const char* kind) {
    print(finding.evidence, " From {} to {}, {} {} goes from {} to {} a step{}.",
          change.steps_in(change.early), change.steps_in(change.late), kind, quote(growth.name),
          say::duration(growth.seconds - growth.more), say::duration(growth.seconds),
          change.profile.ranks() > 1 ? ", as a mean over ranks" : "");
  };
  std::vector<Growth> events = change.growths_of(spans.events);
  std::vector<Growth> functions = change.growths_of(spans.functions);
  const Growth* const function = growth_to_name(functions, on_core);
  const Growth* event = growth_to_name(events, whole);
  if (event != nullptr && function != nullptr && event->name.starts_with("MPI_") &&
      !function->name.starts_with("MPI_"))
    event = nullptr;
  if (event != nullptr) {
    tell_of(*event, "event");
    change.name_rank(finding, spans.events, *event);
    finding.stage = event->stage;
    finding.event = event->name;
    const auto series = std::ranges::find_if(spans.events, [&](const SpanSeries& each) {
      return each.name == event->name && each.stage == event->stage;
    });
    if (std::string advice = advice_on_event(change, *series); !advice.empty())
      finding.advice = std::move(advice);
  }
  if (function == nullptr || function->name == finding.event) return;
  tell_of(*function, "function");
  change.name_rank(finding, spans.functions, *function);
  finding.function = function->name;
}

// Even the quickest of the last steps must be slow, so that checkpoints do not count.
Result slowing_down(const RunContext& context) {
  const Steps& steps = context.profile.steps;
  const std::vector<double> times = step_times(steps);
  if (times.size() < 7) return std::nullopt;
  const double early = median({times.begin(), times.begin() + (std::ssize(times) + 3) / 4});
  const double late = *std::min_element(
      times.end() - std::max<std::ptrdiff_t>(std::ssize(times) / 8, 3), times.end());
  const EarlyAndLate change{context.profile};
  if (!(late > 1.5 * early && late * change.share_with_core(change.late) >
                                  1.5 * early * change.share_with_core(change.early)))
    return std::nullopt;

  // A jump at the end of inferred steps is more likely another phase that uses the same call.
  const double midway =
      median({times.begin() + std::ssize(times) / 2, times.end() - std::ssize(times) / 4});
  if (steps.are_inferred() && midway - early < (late - early) / 10) return std::nullopt;

  const auto [first, last] = first_and_last_step(steps);
  double lost = 0;
  for (std::size_t i = 0; i < times.size(); ++i)
    lost += (std::min(times[i], std::max(last, late)) - first) *
            static_cast<double>(StepRange{i + 1, steps.width, steps.least}.count);
  if (!(lost > 0.05 && last > first)) return std::nullopt;
  Finding finding{
      lost,
      formatted("Steps get slower: the last take {} times as long as the first.",
                say::number(last / first)),
      formatted("Over {}, a step goes from {} to {}.", steps_in_words(steps), say::duration(first),
                say::duration(last)),
      "Look for what grows with the steps: a list that is searched or copied, data that is never "
      "removed, or a solver that needs more iterations. The format 'steps' has each span."};
  name_what_slows(finding, change);
  return finding;
}

// From the lowest level in one part of the run to that in a later one.
struct Rise {
  std::size_t from;
  std::size_t to;
  double bytes;
};

// The start is left out, where memory is allocated once. After that, even the lowest level must
// rise from each part to the next, so that buffers which come and go do not count.
template <class Level>
std::optional<Rise> lasting_rise(std::span<const std::size_t> spans, Level level) {
  constexpr std::size_t parts = 4;
  constexpr double fewest_bytes = 16e6;
  spans = spans.subspan(spans.size() / 4);
  if (spans.size() < parts) return std::nullopt;
  std::array<std::size_t, parts> lowest{};
  for (std::size_t i = 0; i < parts; ++i) {
    const std::size_t first = i * spans.size() / parts;
    lowest[i] =
        std::ranges::min(spans.subspan(first, (i + 1) * spans.size() / parts - first), {}, level);
  }
  const Rise rise{lowest.front(), lowest.back(), level(lowest.back()) - level(lowest.front())};
  for (std::size_t i = 1; i < parts; ++i) {
    if (!(level(lowest[i]) - level(lowest[i - 1]) > rise.bytes / 10)) return std::nullopt;
  }
  if (!(rise.bytes > std::max(fewest_bytes, level(rise.from) / 50))) return std::nullopt;
  return rise;
}

// Without the set-up, and the last, in which the program frees its memory.
std::vector<std::size_t> spans_of_all_ranks(const Profile& profile) {
  if (std::vector<std::size_t> within = spans_within_steps(profile); within.size() >= 8)
    return within;
  const Spans& spans = profile.spans;
  const std::vector<SpanPlace> places = places_of_spans(profile);
  std::vector<std::size_t> all;
  for (std::size_t span = 1; span + 1 < spans.size(); ++span) {
    if (profile.steps.most > 1 && places[span].first_step < 1) continue;
    if (spans.ranks[span + 1] == spans.ranks[1] && spans.mean(span_figure::time, span) > 0)
      all.push_back(span);
  }
  return all;
}

// The rank's host, if it is known, or else the fullest.
std::string when_memory_runs_out(const Profile& profile, Rank rank, double greatest_rate,
                                 double mean_rate, double seconds_per_step) {
  if (profile.hosts.empty()) return {};
  const auto placement = std::ranges::find(profile.placements, rank, &Placement::rank);
  const Host& host = *std::ranges::max_element(profile.hosts, {}, [&](const Host& each) {
    return std::pair{placement != profile.placements.end() && placement->host == each.name,
                     known_or(each.peak_resident / each.memory_limit(), 0)};
  });
  const double seconds = std::max(host.memory_limit() - host.peak_resident, 0.0) /
                         std::max(greatest_rate, mean_rate * host.ranks);
  if (!std::isfinite(seconds)) return {};
  return formatted(
      " At that rate, {} would reach its limit of {} after another {}{}.", quote(host.name),
      say::bytes(host.memory_limit()), say::long_time(seconds),
      is_known(seconds_per_step)
          ? formatted(", or {} steps", say::number(std::round(seconds / seconds_per_step)))
          : "");
}

void name_what_grows(Finding& finding, const RunContext& context, double bytes) {
  std::map<std::string_view, std::int64_t> kept;
  for (const StageProfile& stage : context.profile.stages) {
    for (const ObjectCount& count : stage.objects)
      kept[count.class_name] += count.created - count.destroyed;
  }
  const auto most = std::ranges::max_element(kept, {}, [](auto& each) { return each.second; });
  if (most != kept.end() &&
      most->second >=
          std::max<std::int64_t>(context.profile.steps.least / 2, 20) * context.profile.ranks())
    print(finding.evidence, " {} objects of class {} were never destroyed.",
          say::whole(most->second), quote(most->first));

  std::vector<Row> events;
  for (const StageContext& stage : context.stages)
    events.insert(events.end(), stage.events.begin(), stage.events.end());
  const auto change = [](const Row& row) {
    return row.calls() >= 4 ? row[metric::resident_change].max : 0;
  };
  const Row* const event = innermost_of_the_worst(events, change);
  if (event == nullptr || change(*event) < bytes / 2) return;
  finding.stage = event->stage_name();
  finding.event = event->event_name();
  finding.metric = metric::resident_change;
  print(finding.evidence, " It rises by {} in {}.", say::bytes(change(*event)), say::place(*event));
  finding.advice = "Free what that event allocates, or reuse it from one call to the next.";
}

// A leak on a rank that is not the largest shows only in the mean.
Result memory_growth(const RunContext& context) {
  const Profile& profile = context.profile;
  const Spans& spans = profile.spans;
  const SpanSeries* const memory = spans.figure(span_figure::private_memory);
  if (memory == nullptr) return std::nullopt;
  const auto greatest = [&](std::size_t span) { return spans.spread(*memory, span).max; };
  const auto mean = [&](std::size_t span) { return spans.mean(*memory, span); };
  const std::vector<std::size_t> judged = spans_of_all_ranks(profile);
  const std::optional<Rise> of_greatest = lasting_rise(judged, greatest);
  const std::optional<Rise> rise = of_greatest ? of_greatest : lasting_rise(judged, mean);
  if (!rise) return std::nullopt;
  const double of_mean = mean(rise->to) - mean(rise->from);
  // What was allocated once may be touched only little by little.
  if (spans.mean(span_figure::allocated, rise->to) -
          spans.mean(span_figure::allocated, rise->from) <
      of_mean / 4)
    return std::nullopt;

  const std::vector<SpanPlace> places = places_of_spans(profile);
  const double seconds = places[rise->to + 1].start - places[rise->from + 1].start;
  const double steps = places[rise->to + 1].first_step - places[rise->from + 1].first_step;
  const bool is_of_one_rank = of_greatest && of_mean < 0.75 * rise->bytes;
  const Rank rank = spans.spread(*memory, judged.back()).max_rank;
  const auto level = [&](std::size_t span) { return of_greatest ? greatest(span) : mean(span); };
  Finding finding{
      unknown,
      formatted("Memory grows by {} {}{}, and does not fall back.",
                say::bytes(rise->bytes / (steps >= 1 ? steps : seconds)),
                steps >= 1 ? "a step" : "a second",
                is_of_one_rank         ? formatted(" on rank {}", rank)
                : profile.ranks() == 1 ? ""
                                       : " for each rank"),
      formatted("Without shared and mapped pages, it goes from {} to {}{}.{}",
                say::bytes(level(judged.front())), say::bytes(level(judged.back())),
                steps >= 1 ? ", in a run of " + steps_in_words(profile.steps) : "",
                when_memory_runs_out(profile, rank, rise->bytes / seconds, of_mean / seconds,
                                     steps >= 1 ? seconds / steps : unknown)),
      "Look for what is allocated again and again and never freed, or for a list that only grows. "
      "-log_view_memory shows in which event it rises, and a heap profiler in which line."};
  finding.metric = metric::peak_resident;
  if (is_of_one_rank) finding.ranks.add(rank, rank);
  name_what_grows(finding, context, rise->bytes);
  return finding;
}

}  // namespace

Rules steps_rules() {
  return {{"slowing-down", slowing_down, Priority::by_stake, from::everything},
          {"memory-growth", memory_growth, Priority::always}};
}

}  // namespace flopwatch::impl::rules
