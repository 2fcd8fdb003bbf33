#include "analysis/functions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/code_places.hpp"
#include "analysis/setup.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "profile/stack_index.hpp"

namespace flopwatch::impl {
namespace {

class FunctionTally {
 public:
  explicit FunctionTally(const Stacks& stacks) : stacks_{stacks}, tallies_(stacks.scopes.size()) {
    const std::vector<double> inclusive = stacks.inclusive_seconds();
    const std::vector<bool> of_others = stacks.are_of_other_threads();
    for (std::uint32_t i = 0; i < stacks.nodes.size(); ++i) {
      const StackNode& node = stacks.nodes[i];
      all_seconds_ += node.own.seconds;
      add_own(node, of_others[i]);
      if (!is_recursive(node)) add_inclusive(node, inclusive[i], of_others[i]);
    }
  }

  FunctionRow row_of(std::uint32_t number) const {
    const Tally& tally = tallies_[number];
    const Scope& scope = stacks_.scopes[number];
    const double ranks = stacks_.ranks;
    FunctionRow row{&scope,
                    scope.binary != no_position ? stacks_.binaries[scope.binary].name() : "",
                    {scope.file, scope.line},
                    tally.own.seconds / ranks,
                    tally.inclusive / ranks,
                    tally.own.asleep / ranks,
                    tally.of_others.seconds / ranks,
                    tally.own.samples + tally.of_others.samples,
                    0,
                    spread_of(tally),
                    nullptr,
                    {},
                    {}};
    // The time of MPI's calls is measured, and only where they came from is sampled.
    if (row.samples > 0 && scope.kind != ScopeKind::mpi) {
      const double share = row.of_all_threads() * ranks / all_seconds_;
      row.error = 1.96 * row.of_all_threads() * std::sqrt(std::fmax(1 - share, 0) / row.samples);
    }
    const auto by_time = [](const auto& entry) { return entry.second; };
    if (const auto most = std::ranges::max_element(tally.sleeps, {}, by_time);
        most != tally.sleeps.end())
      row.sleeps_in = &stacks_.scopes[most->first];
    for (const auto& [line, seconds] : tally.lines)
      row.lines.push_back({line.first, line.second, seconds / ranks});
    for (const auto& [call, seconds] : tally.callers) {
      const auto& [caller, line] = call;
      row.callers.push_back({&stacks_.scopes[caller], {line.first, line.second, seconds / ranks}});
    }
    std::ranges::stable_sort(row.lines, std::greater{}, &SourceLine::seconds);
    std::ranges::stable_sort(row.callers, std::greater{},
                             [](const Caller& caller) { return caller.site.seconds; });
    if (!row.lines.empty()) row.place = row.lines.front();
    return row;
  }

 private:
  using Line = std::pair<std::string_view, std::int32_t>;

  struct Tally {
    SampledTime own;
    SampledTime of_others;
    double inclusive = 0;
    std::map<Line, double> lines;
    std::map<std::pair<std::uint32_t, Line>, double> callers;
    std::map<std::uint32_t, double> sleeps;
    std::map<std::uint32_t, double> hosts;  // itself, and the functions that it was inlined into
  };

  Line line_of(const StackNode& node) const {
    const CodeLocation& at = node.location;
    return {at.file.empty() ? stacks_.scope_of(node).file : at.file, at.line};
  }

  bool is_recursive(const StackNode& node) const {
    for (std::uint32_t up = node.parent; up != no_position; up = stacks_.nodes[up].parent) {
      if (stacks_.nodes[up].scope == node.scope) return true;
    }
    return false;
  }

  void add_own(const StackNode& node, bool is_of_others) {
    Tally& tally = tallies_[node.scope];
    (is_of_others ? tally.of_others : tally.own).add(node.own);
    if (node.location.line > 0 && node.own.seconds > 0)
      tally.lines[line_of(node)] += node.own.seconds;
    if (node.own.asleep > 0) add_sleep(node);
    const StackNode* host = &node;
    while (host->location.is_inlined && host->parent != no_position)
      host = &stacks_.nodes[host->parent];
    if (!is_of_others) tally.hosts[host->scope] += node.own.seconds;
  }

  void add_sleep(const StackNode& node) {
    for (std::uint32_t up = node.parent; up != no_position; up = stacks_.nodes[up].parent) {
      const Scope& caller = stacks_.scope_of(stacks_.nodes[up]);
      const bool is_named = caller.kind == ScopeKind::function || caller.kind == ScopeKind::python;
      if (is_named && caller.binary != stacks_.scope_of(node).binary)
        return void(tallies_[node.scope].sleeps[stacks_.nodes[up].scope] += node.own.asleep);
    }
  }

  void add_inclusive(const StackNode& node, double seconds, bool is_of_others) {
    Tally& tally = tallies_[node.scope];
    if (!is_of_others) tally.inclusive += seconds;
    if (node.parent == no_position || seconds == 0) return;
    const StackNode& caller = stacks_.nodes[node.parent];
    if (stacks_.scope_of(caller).is_code())
      tally.callers[{caller.scope, line_of(caller)}] += seconds;
  }

  // Spreads are kept for whole symbols. One holds for a function that is nearly all of it.
  std::optional<Spread> spread_of(const Tally& tally) const {
    for (const auto& [number, seconds] : tally.hosts) {
      const Scope& host = stacks_.scopes[number];
      if (seconds == 0 || host.ranks == 0 ||
          seconds < 0.9 * std::max(tally.own.seconds, host.seconds.sum) ||
          host.seconds.sum < 0.9 * seconds)
        continue;
      Spread spread = host.seconds;
      for (double* figure : {&spread.min, &spread.max, &spread.sum})
        *figure *= tally.own.seconds / host.seconds.sum;
      if (host.ranks < stacks_.ranks)
        std::tie(spread.min, spread.min_rank) = std::pair{0, unknown_rank};
      return spread;
    }
    return std::nullopt;
  }

  const Stacks& stacks_;
  std::vector<Tally> tallies_;
  double all_seconds_ = 0;
};

}  // namespace

std::string SourceLine::text() const {
  if (file.empty() || line == 0) return {};
  return formatted("{}:{}", printable(file.substr(file.rfind('/') + 1)), line);
}

std::vector<FunctionRow> functions_of(const Stacks& stacks) {
  const FunctionTally tally{stacks};
  std::vector<FunctionRow> rows;
  for (std::uint32_t i = 0; i < stacks.scopes.size(); ++i) {
    if (stacks.scopes[i].is_code()) rows.push_back(tally.row_of(i));
  }
  std::erase_if(rows, [](const FunctionRow& row) {
    const bool is_a_gap = row.scope->kind == ScopeKind::gap;
    return row.of_all_threads() == 0 && (is_a_gap || (row.inclusive == 0 && row.callers.empty()));
  });
  std::ranges::stable_sort(rows, std::greater{}, [](const FunctionRow& row) {
    return std::pair{row.of_all_threads(), row.inclusive};
  });
  return rows;
}

Coverage coverage_of(const Stacks& stacks) {
  const std::vector<double> inclusive = stacks.inclusive_seconds();
  Coverage coverage;
  double all = 0;
  for (std::size_t i = 0; i < stacks.nodes.size(); ++i) {
    const StackNode& node = stacks.nodes[i];
    const Scope& scope = stacks.scope_of(node);
    all += node.own.seconds;
    coverage.samples += node.own.samples;
    if (!scope.is_code()) coverage.unsampled += node.own.seconds;
    if (scope.kind == ScopeKind::gap && scope.name == scope::truncated().name)
      coverage.truncated += inclusive[i];
  }
  for (double* share : {&coverage.unsampled, &coverage.truncated})
    *share = all > 0 ? *share / all : 0;
  return coverage;
}

Stacks by_function(const Stacks& stacks) {
  Stacks merged{stacks.ranks, stacks.rate, stacks.remarks, {}, {}, {}, {}};
  StackIndex index{merged};
  std::vector<std::uint32_t> places;
  places.reserve(stacks.nodes.size());
  for (const StackNode& node : stacks.nodes) {
    const std::uint32_t parent = node.parent != no_position ? places[node.parent] : no_position;
    const std::uint32_t scope = index.scope(stacks, node.scope);
    const bool repeats = parent != no_position && merged.nodes[parent].scope == scope &&
                         merged.scopes[scope].kind == ScopeKind::unnamed;
    places.push_back(repeats ? parent : index.node(parent, scope));
    index.time_of(places.back()).add(node.own);
  }
  return merged;
}

std::vector<FunctionSeries> line_up_functions(std::span<const Profile> profiles) {
  if (!std::ranges::all_of(profiles, has_enough_samples, &Profile::stacks)) return {};
  const auto add = [](Estimate& sum, double seconds, double error) {
    sum = {sum.seconds + seconds, std::hypot(sum.error, error)};
  };
  std::vector<FunctionSeries> all;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    const Stacks& stacks = profiles[i].stacks;
    const auto callers = telling_callers(stacks);
    const bool has_threads = threads_of(profiles[i]) > 1;
    for (const FunctionRow& row : functions_of(stacks)) {
      if (row.of_all_threads() == 0) continue;
      const auto [place, is_new] = places.try_emplace(row.scope->name, all.size());
      const std::vector<Estimate> zeros(profiles.size());
      if (is_new) all.push_back({row.scope->name, std::string{row.library}, zeros, zeros});
      FunctionSeries& series = all[place->second];
      const double asleep = has_threads ? row.asleep : 0;
      const double slowest = (row.over_ranks ? row.over_ranks->max : row.own) - asleep;
      add(series.of_all_threads[i], row.of_all_threads(), row.error);
      add(series.of_slowest_main_thread[i], slowest,
          row.error * std::sqrt(stacks.ranks * std::max(slowest, 0.0) / row.of_all_threads()));
      if (const auto caller = callers.find(row.scope); caller != callers.end())
        series.caller = caller->second->name;
      series.only_waits = row.scope->kind == ScopeKind::mpi || row.scope->kind == ScopeKind::gap ||
                          is_openmp_runtime(row.library) || asleep > row.of_all_threads() / 2;
    }
  }
  return all;
}

Estimate mean_of(std::span<const Estimate> times, std::size_t first, std::size_t last) {
  const auto runs = static_cast<double>(last - first);
  Estimate mean;
  for (const Estimate& time : times.subspan(first, last - first))
    mean = {mean.seconds + time.seconds / runs, std::hypot(mean.error, time.error / runs)};
  return mean;
}

}  // namespace flopwatch::impl
