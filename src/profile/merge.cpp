#include "profile/merge.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "profile/tree_index.hpp"

namespace flopwatch::impl {
namespace {

using Positions = std::vector<std::uint32_t>;

// Moves the items of `from` into `into`: one with a new name goes to the end, and one with a known
// name is given to `combine`. Returns where each went. The first `fixed` match by position.
template <class Item, class Combine>
Positions unite(std::vector<Item>& into, std::vector<Item>& from, std::string Item::*name,
                Combine combine, std::uint32_t fixed = 0) {
  std::uint32_t alike = fixed;  // ranks mostly have the same names in the same order
  for (; alike < std::min(into.size(), from.size()) && into[alike].*name == from[alike].*name;
       ++alike)
    combine(into[alike], from[alike]);

  // The index points into it, so it must not move.
  into.reserve(into.size() + from.size() - std::min<std::size_t>(alike, from.size()));
  std::unordered_map<std::string_view, std::uint32_t> index;
  for (std::uint32_t i = alike; i < into.size(); ++i) index.emplace(into[i].*name, i);

  Positions positions(from.size());
  std::iota(positions.begin(), positions.end(), 0);
  for (std::uint32_t i = alike; i < from.size(); ++i) {
    if (const auto known = index.find(from[i].*name); known != index.end()) {
      positions[i] = known->second;
      combine(into[known->second], from[i]);
    } else {
      positions[i] = static_cast<std::uint32_t>(into.size());
      into.push_back(std::move(from[i]));
    }
  }
  return positions;
}

bool are_unchanged(const Positions& positions) {
  std::uint32_t old = 0;
  return std::all_of(positions.begin(), positions.end(),
                     [&](std::uint32_t now) { return now == old++; });
}

template <class Visit>
void for_each_cell(Profile& profile, Visit visit) {
  visit(profile.total);
  for (StageProfile& stage : profile.stages) {
    visit(stage.total);
    for (auto& [event, cell] : stage.events) visit(cell);
  }
  for (TreeNode& node : profile.tree) visit(node.cell);
}

void renumber_metrics(Cell& cell, const Positions& positions) {
  if (cell.spreads.size() <= metric::first_counter) return;
  const Spread zero = cell.zero();
  std::vector<Spread> spreads;
  for (MetricId id = 0; id < cell.spreads.size(); ++id) {
    if (cell.spreads[id] == zero) continue;
    spreads.resize(std::max<std::size_t>(spreads.size(), positions[id] + 1), zero);
    spreads[positions[id]] = cell.spreads[id];
  }
  cell.spreads = std::move(spreads);
  for (Bin& bin : cell.bins) {
    Values sums;
    for (MetricId id = 0; id < bin.sums.size(); ++id) sums.set(positions[id], bin.sums[id]);
    bin.sums = std::move(sums);
  }
}

void renumber_events(StageProfile& stage, const Positions& positions) {
  EventCells events;
  while (!stage.events.empty()) {
    auto row = stage.events.extract(stage.events.begin());
    row.key() = positions[row.key()];
    events.insert(events.end(), std::move(row));
  }
  stage.events = std::move(events);
}

void join_cells(Cell& into, Cell& from) {
  if (from.ranks == 0) return;
  if (into.ranks == 0) return std::swap(into, from);

  into.spreads.resize(std::max(into.spreads.size(), from.spreads.size()), into.zero());
  for (MetricId id = 0; id < into.spreads.size(); ++id)
    into.spreads[id] = joined(into.spreads[id], from[id]);
  into.ranks += from.ranks;

  const auto middle = into.bins.insert(into.bins.end(), std::make_move_iterator(from.bins.begin()),
                                       std::make_move_iterator(from.bins.end()));
  const auto by_rank = [](const Bin& a, const Bin& b) { return a.first_rank < b.first_rank; };
  if (!std::is_sorted(into.bins.begin(), into.bins.end(), by_rank))
    std::inplace_merge(into.bins.begin(), middle, into.bins.end(), by_rank);
}

void join_stages(StageProfile& into, StageProfile& from) {
  into.visible = into.visible && from.visible;
  join_cells(into.total, from.total);
  auto next = into.events.begin();  // ranks mostly have the same rows
  for (auto& [event, cell] : from.events) {
    next = into.events.try_emplace(next, event);
    join_cells((next++)->second, cell);
  }
  unite(into.objects, from.objects, &ObjectCount::class_name,
        [](ObjectCount& a, const ObjectCount& b) {
          a.created += b.created;
          a.destroyed += b.destroyed;
        });
}

void join_trees(std::vector<TreeNode>& into, std::vector<TreeNode>& from, const Positions& stages,
                const Positions& events) {
  TreeIndex index{into};
  Positions places;
  places.reserve(from.size());
  for (TreeNode& node : from) {
    const std::uint32_t parent = node.parent == no_parent ? no_parent : places[node.parent];
    places.push_back(index.reach(parent, node.kind,
                                 (node.kind == NodeKind::event ? events : stages)[node.name]));
    join_cells(into[places.back()].cell, node.cell);
  }
}

void rebin(Cell& cell, std::int32_t width) {
  std::vector<Bin> bins;
  for (Bin& bin : cell.bins) {
    if (!bins.empty() && bins.back().first_rank / width == bin.first_rank / width) {
      bins.back().ranks += bin.ranks;
      bins.back().sums.add(bin.sums);
    } else {
      bins.push_back(std::move(bin));
    }
  }
  cell.bins = std::move(bins);
}

// To be called while each rank still has a bin of its own.
void note_time_outside_mpi(Profile& profile) {
  const auto note = [](Cell& cell) {
    std::optional<Spread> all;
    for (const Bin& bin : cell.bins) {
      const double time = std::max(bin.sums[metric::time] - bin.sums[metric::mpi_time], 0.0);
      const Spread own{time, time, time, bin.first_rank, bin.first_rank};
      all = all ? joined(*all, own) : own;
    }
    if (!all) return;
    cell.spreads.resize(std::max<std::size_t>(cell.spreads.size(), metric::time_outside_mpi + 1),
                        cell.zero());
    cell.spreads[metric::time_outside_mpi] = *all;
  };
  if (profile.bin_width > 1 || !profile.run.counts_mpi) return;
  note(profile.total);
  for (StageProfile& stage : profile.stages) {
    note(stage.total);
    for (auto& [event, cell] : stage.events) note(cell);
  }
}

// Finds the narrowest bins that fit. A part of a job never needs wider ones than the whole, and
// wider ones can be made from narrower, so the order of merging does not matter.
// Once single ranks are lost, fine bins would tell little more than coarse ones, in a far larger
// file.
void fit_bins(Profile& profile, std::size_t budget) {
  const std::size_t budget_of_binned_rows = std::max(budget, default_rank_budget) / 16;
  for (;; profile.bin_width *= 2) {
    std::size_t bins = 0;
    for_each_cell(profile, [&](Cell& cell) {
      if (profile.bin_width > 1) rebin(cell, profile.bin_width);
      bins += cell.bins.size();
    });
    std::size_t in_rows = bins;
    for (const TreeNode& node : profile.tree) in_rows -= node.cell.bins.size();
    const bool fits =
        bins <= budget && (profile.bin_width == 1 || in_rows <= budget_of_binned_rows);
    if (fits || profile.total.bins.size() == 1) return;
    note_time_outside_mpi(profile);
  }
}

void join_remarks(Profile& into, Profile& from) {
  if (into.run.exit_status.value_or(0) == 0 && from.run.exit_status.value_or(0) != 0)
    into.run.exit_status = from.run.exit_status;
  if (into.run.early_end.empty()) into.run.early_end = from.run.early_end;
  unite(into.metadata, from.metadata, &Metadata::key, [](Metadata& a, const Metadata& b) {
    a.differs = a.differs || b.differs || a.value != b.value;
  });
  unite(into.misuses, from.misuses, &Misuse::what, [](Misuse& a, const Misuse& b) {
    a.times += b.times;
    a.ranks += b.ranks;
    a.first_rank = std::min(a.first_rank, b.first_rank);
  });
  std::move(from.open_events.begin(), from.open_events.end(), std::back_inserter(into.open_events));
  std::move(from.states.begin(), from.states.end(), std::back_inserter(into.states));
  into.misuses.resize(std::min(into.misuses.size(), max_listed));
  into.open_events.resize(std::min(into.open_events.size(), max_listed));
}

}  // namespace

Profile merge(Profile first, Profile second, std::size_t rank_budget) {
  if (second.ranks() == 0) return first;
  if (first.ranks() == 0) return second;

  if (first.bin_width > 1) note_time_outside_mpi(second);
  if (second.bin_width > 1) note_time_outside_mpi(first);
  const auto keep_first = [](const auto&, const auto&) {};
  const Positions metrics =
      unite(first.metrics, second.metrics, &Metric::name, keep_first, metric::first_counter);
  const Positions events = unite(first.events, second.events, &EventInfo::name, keep_first);
  if (!are_unchanged(metrics))
    for_each_cell(second, [&](Cell& cell) { renumber_metrics(cell, metrics); });
  if (!are_unchanged(events)) {
    for (StageProfile& stage : second.stages) renumber_events(stage, events);
  }

  const Positions stages = unite(first.stages, second.stages, &StageProfile::name, join_stages);
  join_trees(first.tree, second.tree, stages, events);
  join_cells(first.total, second.total);
  first.bin_width = std::max(first.bin_width, second.bin_width);
  fit_bins(first, rank_budget);
  unite(first.gauges, second.gauges, &Gauge::name,
        [](Gauge& a, const Gauge& b) { a.samples.add(b.samples); });
  join_remarks(first, second);
  return first;
}

}  // namespace flopwatch::impl
