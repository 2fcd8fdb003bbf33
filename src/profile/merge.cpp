#include "profile/merge.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "profile/tree_index.hpp"
#include "profile/unite.hpp"

namespace flopwatch::impl {
namespace {

constexpr auto keep_first = [](const auto& /*first*/, const auto& /*second*/) {};

bool are_unchanged(const Positions& positions) {
  std::uint32_t old = 0;
  return std::all_of(positions.begin(), positions.end(),
                     [&](std::uint32_t now) { return now == old++; });
}

Positions unknown_metrics(const Profile& profile) {
  Positions ids;
  for (MetricId id = 0; id < profile.metrics.size(); ++id) {
    if (!profile.knows(id)) ids.push_back(id);
  }
  return ids;
}

// Afterwards, the ids in the cells of both are positions in the first one's list. What only one of
// them lacks becomes unknown in that one's cells.
void join_metrics(Profile& first, Profile& second) {
  const Positions first_lacks = unknown_metrics(first);
  Positions second_lacks = unknown_metrics(second);
  const Positions ids =
      unite(first.metrics, second.metrics, &Metric::name, keep_first, metric::first_counter);
  if (!are_unchanged(ids)) for_each_cell(second, [&](Cell& cell) { cell.renumber_metrics(ids); });
  for (MetricId& id : second_lacks) id = ids[id];

  const auto move_to_cells = [&](Profile& profile, const Positions& lacks, const Positions& other) {
    for (const MetricId id : lacks) {
      if (std::find(other.begin(), other.end(), id) != other.end()) continue;
      for_each_cell(profile, [id](Cell& cell) { cell.set_unknown(id); });
      first.metrics[id].known = true;
    }
  };
  move_to_cells(first, first_lacks, second_lacks);
  move_to_cells(second, second_lacks, first_lacks);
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

void join_stages(StageProfile& into, StageProfile& from) {
  into.visible = into.visible && from.visible;
  into.total.join(std::move(from.total));
  auto next = into.events.begin();  // ranks mostly have the same rows
  for (auto& [event, cell] : from.events) {
    if (next == into.events.end() || next->first != event)
      next = into.events.try_emplace(next, event);
    (next++)->second.join(std::move(cell));
  }
  unite(into.objects, from.objects, &ObjectCount::class_name,
        [](ObjectCount& a, const ObjectCount& b) {
          a.created += b.created;
          a.destroyed += b.destroyed;
        });
}

void join_trees(std::vector<TreeNode>& into, std::vector<TreeNode>& from, const Positions& stages,
                const Positions& events) {
  std::optional<TreeIndex> index;  // not needed while both have the same nodes in the same order
  Positions places;
  places.reserve(from.size());
  for (TreeNode& node : from) {
    const std::uint32_t parent = node.parent == no_parent ? no_parent : places[node.parent];
    const std::uint32_t name = (node.kind == NodeKind::event ? events : stages)[node.name];
    auto place = static_cast<std::uint32_t>(places.size());
    if (place >= into.size() || into[place].parent != parent || into[place].kind != node.kind ||
        into[place].name != name) {
      if (!index) index.emplace(into);
      place = index->reach(parent, node.kind, name);
    }
    places.push_back(place);
    into[place].cell.join(std::move(node.cell));
  }
}

void join_runs(Run& into, const Run& from) {
  if (into.exit_status.value_or(0) == 0 && from.exit_status.value_or(0) != 0)
    into.exit_status = from.exit_status;
  into.is_cut_short = into.is_cut_short || from.is_cut_short;
  if (into.signal.empty()) into.signal = from.signal;
}

}  // namespace

Profile merge(Profile first, Profile second, const Budget& budget) {
  if (second.ranks() == 0) return first;
  if (first.ranks() == 0) return second;

  join_metrics(first, second);
  if (first.bin_width > 1) note_time_outside_mpi(second);
  if (second.bin_width > 1) note_time_outside_mpi(first);
  const Positions events = unite(first.events, second.events, &EventInfo::name, keep_first);
  if (!are_unchanged(events)) {
    for (StageProfile& stage : second.stages) renumber_events(stage, events);
  }

  const Positions stages = unite(first.stages, second.stages, &StageProfile::name, join_stages);
  join_trees(first.tree, second.tree, stages, events);
  first.total.join(std::move(second.total));
  join_runs(first.run, second.run);
  Profile::for_each_part([&](std::string_view /*key*/, auto part, const Form& /*form*/) {
    join_part(first.*part, second.*part);
  });
  std::move(second.states.begin(), second.states.end(), std::back_inserter(first.states));

  first.bin_width = std::max(first.bin_width, second.bin_width);
  first.tree_is_summed = first.tree_is_summed || second.tree_is_summed;
  fit_to_budget(first, budget);
  return first;
}

}  // namespace flopwatch::impl
