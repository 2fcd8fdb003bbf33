#include "features/steps/span_builder.hpp"

#include <algorithm>
#include <map>

namespace flopwatch::impl::over_time {
namespace {

class SpanBuilder {
 public:
  SpanBuilder(const SpanEnds& ends, const Reading& last, const Profile& profile,
              const Logger& logger)
      : ends_{ends},
        profile_{profile},
        logger_{logger},
        seconds_per_tick_{logger.clock().seconds_per_tick()} {
    for (const auto& reading : ends.readings) readings_.push_back(reading.get());
    readings_.push_back(&last);
  }

  Spans build(Rank rank) && {
    spans_.are_steps = ends_.are_steps;
    spans_.width = ends_.width;
    spans_.first_rank = rank;
    spans_.ranks.assign(readings_.size(), 1);
    for (const Reading* reading : readings_) spans_.ends.push_back(reading->when);
    add_figures();
    add_account();
    add_events();
    add_functions();
    limit_spans(spans_);
    return std::move(spans_);
  }

 private:
  const Reading& before(std::size_t span) const {
    return span > 0 ? *readings_[span - 1] : *ends_.at_start;
  }

  // It is left out unless it is known in some span.
  template <class Figure>
  void add_figure(std::string_view name, Figure figure) {
    SpanSeries series{"", std::string{name}, {}};
    for (std::size_t span = 0; span < readings_.size(); ++span)
      series.sum.push_back(rounded_to_nanoseconds(figure(span)));
    if (std::ranges::any_of(series.sum, is_known)) spans_.figures.push_back(std::move(series));
  }

  void add_work(std::string_view name, std::initializer_list<MetricId> ids) {
    add_figure(name, [&](std::size_t span) {
      double sum = 0;
      for (const MetricId id : ids)
        sum += profile_.knows(id) ? readings_[span]->work[id] - before(span).work[id] : unknown;
      return sum;
    });
  }

  double seconds_between(const Reading& from, const Reading& to) const {
    return static_cast<double>(elapsed(from.when, to.when)) * seconds_per_tick_;
  }

  void add_figures() {
    add_figure(span_figure::time,
               [&](std::size_t span) { return seconds_between(before(span), *readings_[span]); });
    add_work(span_figure::flops, {metric::flops});
    add_work(span_figure::messages, {metric::sends});
    add_work(span_figure::message_bytes, {metric::sent_bytes});
    add_work(span_figure::collectives, {metric::reductions});
    add_work(span_figure::file_calls, {metric::reads, metric::writes});
    add_work(span_figure::file_bytes, {metric::read_bytes, metric::written_bytes});
    add_figure(span_figure::resident,
               [&](std::size_t span) { return readings_[span]->usage.resident; });
    add_figure(span_figure::private_memory,
               [&](std::size_t span) { return readings_[span]->usage.private_memory; });
    add_figure(span_figure::allocated,
               [&](std::size_t span) { return readings_[span]->usage.allocated; });
  }

  void add_account() {
    const Reading& started = *ends_.after_start_up;
    add_figure(part::start_up, [&](std::size_t span) {
      return span == 0 ? seconds_between(*ends_.at_start, started) : 0;
    });
    std::vector<std::vector<AccountPart>> accounts;
    accounts.reserve(readings_.size());
    for (const Reading* from = &started; const Reading* to : readings_)
      accounts.push_back(account_between(*std::exchange(from, to), *to, seconds_per_tick_));
    for (std::size_t place = 0; place < accounts.front().size(); ++place) {
      const std::string_view name = accounts.front()[place].name;
      if ((name != part::io || profile_.knows(metric::io_time)) &&
          (name != part::thread_wait || profile_.knows(metric::thread_wait_time)))
        add_figure(name, [&](std::size_t span) { return accounts[span][place].seconds; });
    }
  }

  // The totals are the profile's own, so that the spans add up to those while threads go on.
  void add_event(std::string stage, std::string name, std::size_t row, const Values& total) {
    const std::array all{total[metric::count], total[metric::time], total[metric::flops]};
    SpanSeries series{std::move(stage), std::move(name), {}};
    std::array<double, 3> earlier{};
    for (const Reading* reading : readings_) {
      const RowTotals read = reading->row(row);
      std::array so_far{read.count, rounded_to_nanoseconds(read.ticks * seconds_per_tick_),
                        read.flops};
      for (std::size_t i = 0; i < all.size(); ++i)
        so_far[i] = reading == readings_.back() ? all[i]
                                                : std::min(std::max(so_far[i], earlier[i]), all[i]);
      series.count.push_back(so_far[0] - earlier[0]);
      series.sum.push_back(rounded_to_nanoseconds(so_far[1] - earlier[1]));
      series.flops.push_back(so_far[2] - earlier[2]);
      earlier = so_far;
    }
    spans_.events.push_back(std::move(series));
  }

  void add_events() {
    Values of_later_sites;
    for (const Site* site : logger_.sites().all()) {
      if (position(site->stage) >= profile_.stages.size()) continue;
      const StageProfile& stage = profile_.stages[position(site->stage)];
      const auto row = stage.events.find(position(site->event));
      if (row == stage.events.end() || !has_run(row->second)) continue;
      if (site->number < Reading::max_rows) {
        add_event(stage.name, profile_.events[row->first].name, site->number, row->second.sums());
      } else {
        for (const MetricId id : {metric::count, metric::flops})
          of_later_sites.add(id, row->second[id].sum);
      }
    }
    if (!of_later_sites.empty()) add_event("", "", Reading::max_rows, of_later_sites);
  }

  void add_functions() {
    const Stacks& stacks = profile_.stacks;
    std::map<std::string_view, std::vector<double>> by_name;
    for (const auto& [ticks, node, seconds] : stacks.timed) {
      const Scope& scope = stacks.scope_of(stacks.nodes[node]);
      if (!scope.is_code() || scope.kind == ScopeKind::gap) continue;
      const auto end = std::lower_bound(spans_.ends.begin(), spans_.ends.end() - 1, ticks);
      by_name.try_emplace(scope.name, readings_.size())
          .first->second[static_cast<std::size_t>(end - spans_.ends.begin())] += seconds;
    }
    for (auto& [name, seconds] : by_name) {
      for (double& each : seconds) each = std::round(1e5 * each) / 1e5;
      spans_.functions.push_back({"", std::string{name}, std::move(seconds)});
    }
  }

  const SpanEnds& ends_;
  const Profile& profile_;
  const Logger& logger_;
  double seconds_per_tick_;
  std::vector<const Reading*> readings_;
  Spans spans_;
};

}  // namespace

void SpanEnds::add(std::shared_ptr<const Reading> reading) {
  const std::size_t most = Spans::most_spans(reading->rows.size());
  readings.push_back(std::move(reading));
  for (; readings.size() > most; width *= 2) {
    for (std::size_t span = 1; 2 * span < readings.size(); ++span)
      readings[span] = readings[2 * span];
    readings.resize((readings.size() + 1) / 2);
  }
}

Spans spans_of(const SpanEnds& ends, const Reading& last, const Profile& profile,
               const Logger& logger, Rank rank) {
  return SpanBuilder{ends, last, profile, logger}.build(rank);
}

}  // namespace flopwatch::impl::over_time
