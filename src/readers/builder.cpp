#include "readers/builder.hpp"

#include <bit>

#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

void cover(Cell& cell, std::int32_t ranks) {
  if (cell.empty()) return;
  Cell covered;
  covered.ranks = ranks;
  Values& values = covered.bins.emplace_back(Bin{0, ranks, {}}).sums;
  cell.for_each([&](MetricId id, const Spread& spread) {
    const double own = ranks > 1 ? spread.sum : known_or(spread.max, spread.sum);
    values.set(id, own);
    covered.set(id, ranks > 1 ? spread : Spread{own, own, known_or(spread.sum, own), 0, 0});
  });
  cell = std::move(covered);
}

// The extremes of a sum are unknown.
void add_to_row(Cell& row, const Cell& node) {
  if (row.empty()) return void(row = node);
  node.for_each([&](MetricId id, const Spread& spread) {
    row.set(id, spread_of_sum(row[id].sum + spread.sum));
  });
}

}  // namespace

Builder::Builder(std::string_view read_from) {
  profile.run.producer = "PETSc";
  profile.run.read_from = read_from;
  profile.metrics = standard_metrics();
  for (Metric& each : profile.metrics) each.known = false;
}

void Builder::holds(std::initializer_list<MetricId> ids) {
  for (const MetricId id : ids) profile.metrics[id].known = true;
}

std::uint32_t Builder::stage_named(std::string_view name) {
  const auto [entry, is_new] = stages_.try_emplace(std::string{name}, stages_.size());
  if (is_new) profile.stages.emplace_back().name = name;
  return entry->second;
}

std::uint32_t Builder::event_named(std::string_view name) {
  const auto [entry, is_new] = events_.try_emplace(std::string{name}, events_.size());
  if (is_new) profile.events.push_back({entry->first, ""});
  return entry->second;
}

StageProfile& Builder::new_stage(std::string_view name) {
  std::string unique{name};
  while (stages_.contains(unique))
    unique =
        std::string{name} + " (" + std::to_string(++repeats_[{std::string{name}, "\n"}] + 1) + ')';
  return profile.stages[stage_named(unique)];
}

Cell& Builder::new_row(StageProfile& stage, std::string_view event) {
  for (std::string unique{event};;) {
    const auto [row, is_new] = stage.events.try_emplace(event_named(unique));
    if (is_new) return row->second;
    unique = std::string{event} + " (" +
             std::to_string(++repeats_[{stage.name, std::string{event}}] + 1) + ')';
  }
}

void Builder::cover_ranks(std::int32_t ranks) {
  profile.bin_width = static_cast<std::int32_t>(std::bit_ceil(static_cast<std::uint32_t>(ranks)));
  cover(profile.total, ranks);
  for (StageProfile& stage : profile.stages) {
    cover(stage.total, ranks);
    for (auto& [event, cell] : stage.events) cover(cell, ranks);
  }
  for (TreeNode& node : profile.tree) cover(node.cell, ranks);
}

void Builder::tabulate_tree() {
  std::vector<std::vector<std::uint32_t>> children(profile.tree.size());
  for (std::uint32_t i = 0; i < profile.tree.size(); ++i) {
    if (profile.tree[i].parent != no_parent) children[profile.tree[i].parent].push_back(i);
  }
  StageProfile& stage = profile.stages.front();
  stage.total = profile.tree.front().cell;

  // A recursive call is part of the outermost one.
  std::vector<bool> is_open(profile.events.size());
  const auto visit = [&](const auto& self, std::uint32_t place) -> void {
    const TreeNode& node = profile.tree[place];
    const bool is_outermost = node.kind == NodeKind::event && !is_open[node.name];
    if (is_outermost) add_to_row(stage.events[node.name], node.cell);
    if (is_outermost) is_open[node.name] = true;
    for (const std::uint32_t child : children[place]) self(self, child);
    if (is_outermost) is_open[node.name] = false;
  };
  visit(visit, 0);
}

void set_version(Run& run, std::string_view text) {
  run.producer = take(text, "flopwatch") ? "flopwatch" : "PETSc";
  for (const std::string_view words :
       {"PETSc", "Petsc", "Release Version", "Development GIT revision:"}) {
    text = trimmed(text);
    take(text, words);
  }
  text = trimmed(text);
  run.version = text.substr(0, text.find_first_of(", "));
}

}  // namespace flopwatch::impl
