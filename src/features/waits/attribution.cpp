#include "features/waits/attribution.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/account.hpp"
#include "profile/costliest.hpp"
#include "profile/tree_index.hpp"
#include "record/logger.hpp"
#include "record/tree_reading.hpp"

namespace flopwatch::impl::waits {
namespace {

using SampledCalls = std::vector<const SampledCall*>;

// Finds the cells of a profile that include a node's time.
class CellFinder {
 public:
  explicit CellFinder(Profile& profile) : profile_{profile} {
    for (std::uint32_t i = 0; i < profile.tree.size(); ++i) {
      const TreeNode& node = profile.tree[i];
      tree_places_.emplace(node_key(node.parent, node.kind, node.name), i);
    }
  }

  std::set<Cell*> cells_of(const Node& innermost) const {
    std::vector<const NodeLabel*> path;
    for (const Node* node = &innermost; node != nullptr; node = node->parent)
      path.push_back(&node->label);
    std::set<Cell*> cells{&profile_.total};
    const auto stage = std::ranges::find_if(path, &NodeLabel::sets_stage);
    if (stage != path.end() && position((*stage)->credited) < profile_.stages.size())
      cells.insert(&profile_.stages[position((*stage)->credited)].total);
    for (const NodeLabel* label : path) add_row(label->counted_row(), cells);
    if (!profile_.tree.empty()) add_tree_nodes(path, cells);
    std::erase_if(cells, [](const Cell* cell) { return cell->ranks == 0; });
    return cells;
  }

 private:
  void add_row(const Site* row, std::set<Cell*>& cells) const {
    if (row == nullptr || position(row->stage) >= profile_.stages.size()) return;
    EventCells& events = profile_.stages[position(row->stage)].events;
    if (const auto cell = events.find(position(row->event)); cell != events.end())
      cells.insert(&cell->second);
  }

  void add_tree_nodes(const std::vector<const NodeLabel*>& path, std::set<Cell*>& cells) const {
    std::uint32_t place = 0;
    cells.insert(&profile_.tree[place].cell);
    for (std::size_t i = path.size(); i-- > 0;) {
      const NodeLabel& label = *path[i];
      if (label.is_event() ? !label.is_seen_as_paths() : label.role != NodeRole::stage) continue;
      const auto child = tree_places_.find(
          label.is_event() ? node_key(place, NodeKind::event, position(label.site->event))
                           : node_key(place, NodeKind::stage, position(label.stage)));
      if (child != tree_places_.end()) cells.insert(&profile_.tree[place = child->second].cell);
    }
  }

  Profile& profile_;
  std::unordered_map<std::uint64_t, std::uint32_t> tree_places_;
};

// The time and the waiting of some calls go to the communicators as they do in their sample.
void share_out(double seconds, const Values& estimate, const SampledCalls& calls,
               std::map<CommunicatorLabel, CommunicatorUse>& uses) {
  std::map<const CommunicatorLabel*, std::pair<double, double>> sampled;
  double all_seconds = 0;
  double all_waiting = 0;
  for (const SampledCall* call : calls) {
    sampled[call->label].first += call->weight * call->seconds;
    sampled[call->label].second += call->weight * call->waited;
    all_seconds += call->weight * call->seconds;
    all_waiting += call->weight * call->waited;
  }
  for (const auto& [label, sums] : sampled) {
    if (!(sums.first > 0)) continue;
    const double share = sums.first / all_seconds;
    CommunicatorUse& use =
        uses.try_emplace(*label, CommunicatorUse{label->name, label->origin, label->size})
            .first->second;
    use.seconds += seconds * share;
    const double waiting = std::min(
        estimate[metric::mpi_wait_time] * (all_waiting > 0 ? sums.second / all_waiting : share),
        seconds * share);
    use.waiting += waiting;
    if (estimate[metric::mpi_wait_time] + estimate[metric::mpi_transfer_time] > 0)
      use.transfer += seconds * share - waiting;
  }
}

// The stack samples that fell into sampled calls tell a function's call sites apart. Each site
// starts from one made-up sample with the function's mean, and all are scaled to its waiting.
void add_to_call_sites(Stacks& stacks, std::span<const SampledCall> calls,
                       const std::map<std::string_view, double>& waiting_by_function) {
  std::vector<std::pair<double, double>> seen(stacks.nodes.size());  // samples, and their shares
  for (const auto& [ticks, node, seconds] : stacks.timed) {
    const auto call = std::ranges::lower_bound(calls, ticks, {}, &SampledCall::to);
    if (call == calls.end() || call->from > ticks || !call->is_paired || !(call->seconds > 0))
      continue;
    seen[node].first += 1;
    seen[node].second += call->waited / call->seconds;
  }
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  std::map<std::string_view, std::vector<std::uint32_t>> sites;
  for (std::uint32_t i = 0; i < stacks.nodes.size(); ++i) {
    const Scope& scope = stacks.scope_of(stacks.nodes[i]);
    if (scope.kind == ScopeKind::mpi && !of_others[i]) sites[scope.name].push_back(i);
  }
  for (const auto& [function, waiting] : waiting_by_function) {
    double seconds = 0;
    for (const std::uint32_t site : sites[function]) seconds += stacks.nodes[site].own.seconds;
    if (!(waiting > 0 && seconds > 0)) continue;
    double sum = 0;
    for (const std::uint32_t site : sites[function]) {
      SampledTime& own = stacks.nodes[site].own;
      own.waiting = own.seconds * (seen[site].second + waiting / seconds) / (seen[site].first + 1);
      sum += own.waiting;
    }
    for (const std::uint32_t site : sites[function]) {
      SampledTime& own = stacks.nodes[site].own;
      own.waiting = std::min(rounded_to_nanoseconds(own.waiting * waiting / sum), own.seconds);
    }
  }
}

// The late time goes to the stacks as the samples that fell into it do.
void add_to_late_stacks(Stacks& stacks, std::span<const SampledCall> calls, double late_time,
                        double seconds_per_tick) {
  SampledCalls late;
  for (const SampledCall& call : calls) {
    if (call.late > 0) late.push_back(&call);
  }
  std::ranges::sort(late, {}, &SampledCall::late_until);
  std::map<std::uint32_t, std::pair<double, double>>
      seen;  // all samples, and the late ones' weights
  for (const auto& [ticks, node, seconds] : stacks.timed) {
    seen[node].first += 1;
    const auto call = std::ranges::lower_bound(late, ticks, {}, &SampledCall::late_until);
    if (call != late.end() &&
        static_cast<double>((*call)->late_until - ticks) * seconds_per_tick <= (*call)->late)
      seen[node].second += (*call)->weight;
  }
  double sum = 0;
  for (const auto& [node, samples] : seen) {
    SampledTime& own = stacks.nodes[node].own;
    sum += own.late = own.seconds * samples.second / samples.first;
  }
  for (const auto& [node, samples] : seen) {
    SampledTime& own = stacks.nodes[node].own;
    if (own.late > 0)
      own.late = std::min(rounded_to_nanoseconds(own.late * late_time / sum), own.seconds);
  }
}

// Each span's time in MPI is split as that of its sampled calls is. A span with few of those leans
// towards the whole run's split.
void add_to_spans(Spans& spans, std::span<const SampledCall> calls, const Values& total) {
  const SpanSeries* const in_mpi = spans.figure(part::mpi);
  if (in_mpi == nullptr || spans.ends.size() != spans.size()) return;
  std::vector<std::pair<double, double>> sampled(spans.size());  // seconds, and their waiting
  for (const SampledCall& call : calls) {
    if (!call.is_paired) continue;
    const auto end = std::lower_bound(spans.ends.begin(), spans.ends.end() - 1, call.to);
    auto& [seconds, waited] = sampled[static_cast<std::size_t>(end - spans.ends.begin())];
    seconds += call.weight * call.seconds;
    waited += call.weight * call.waited;
  }
  const double all = in_mpi->total();
  const double usual = all > 0 ? std::min(total[metric::mpi_wait_time] / all, 1.0) : 0;
  SpanSeries waiting{"", std::string{part::mpi_wait}, {}};
  for (std::size_t span = 0; span < spans.size(); ++span) {
    const auto [seconds, waited] = sampled[span];
    const double seen = std::min(seconds, in_mpi->sum[span]);
    waiting.sum.push_back(rounded_to_nanoseconds((seen > 0 ? seen * waited / seconds : 0) +
                                                 usual * (in_mpi->sum[span] - seen)));
  }
  spans.figures.push_back(std::move(waiting));
}

}  // namespace

void add_waiting(Profile& profile, const Recorder& main, std::span<const SampledCall> calls) {
  const Logger& logger = main.logger();
  const double seconds_per_tick = logger.clock().seconds_per_tick();
  std::unordered_map<const Node*, SampledCalls> by_node;
  for (const SampledCall& call : calls) by_node[call.node].push_back(&call);

  const CellFinder finder{profile};
  std::map<CommunicatorLabel, CommunicatorUse> uses;
  std::map<std::string_view, double> waiting_by_function;
  for (std::uint32_t number = 0, size = main.tree().size(); number < size; ++number) {
    const Node& node = main.tree()[number];
    if (node.label.role != NodeRole::mpi_event || node.is_flat) continue;
    const Values own = TreeReading{main, node}.entries().front().values;
    const CallTotals totals{
        logger.registry().events[node.label.site->event].name, own[metric::count],
        own[metric::time] * seconds_per_tick,
        own[metric::sent_bytes] + own[metric::received_bytes] + own[metric::reduction_bytes]};
    Values values;
    estimate_waiting(totals, by_node[&node]).for_each([&](MetricId id, double value) {
      values.set(id, rounded_to_nanoseconds(value));
    });
    for (Cell* cell : finder.cells_of(node)) cell->add(values);
    share_out(totals.seconds, values, by_node[&node], uses);
    waiting_by_function[totals.function] += values[metric::mpi_wait_time];
  }
  for (MetricId id = metric::mpi_wait_time; id <= metric::late_calls; ++id)
    profile.metrics[id].known = true;

  for (auto& [label, use] : uses) profile.communicators.push_back(std::move(use));
  keep_costliest(profile.communicators, max_listed_communicators);
  add_to_call_sites(profile.stacks, calls, waiting_by_function);
  add_to_spans(profile.spans, calls, profile.total.sums());
  add_to_late_stacks(profile.stacks, calls, profile.total[metric::late_time].sum, seconds_per_tick);
}

}  // namespace flopwatch::impl::waits
