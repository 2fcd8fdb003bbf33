#include "reports/json_cells.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace flopwatch::impl {
namespace {

using MetricIds = std::vector<MetricId>;

double rank_or_unknown(Rank rank) { return rank != unknown_rank ? rank : unknown; }

// `ids` are in order. The program's counters are kept apart, since they may have any name.
template <class Write>
void write_by_metric(JsonWriter& json, const Profile& profile, const MetricIds& ids,
                     Write write_value) {
  const auto write_all = [&](auto first, auto last) {
    std::for_each(first, last, [&](MetricId id) {
      json.key(profile.metrics[id].name);
      write_value(id);
    });
  };
  const auto counters = std::lower_bound(ids.begin(), ids.end(), MetricId{metric::first_counter});
  write_all(ids.begin(), counters);
  if (profile.metrics.size() > metric::first_counter)
    json.key("counters").object([&] { write_all(counters, ids.end()); });
}

void write_spread(JsonWriter& json, const Spread& spread, std::int32_t ranks) {
  json.member("min", spread.min);
  json.member("mean", spread.sum / ranks);
  json.member("max", spread.max);
  json.member("sum", spread.sum);
  json.member("min_rank", rank_or_unknown(spread.min_rank));
  json.member("max_rank", rank_or_unknown(spread.max_rank));
}

void write_brief_spread(JsonWriter& json, const Cell& cell, MetricId id) {
  const Spread spread = cell[id];
  if (spread == uniform_spread(spread.max, cell.first_rank(), cell.ranks))
    return json.value(spread.max);
  json.list(std::array{spread.min, spread.max, spread.sum, rank_or_unknown(spread.min_rank),
                       rank_or_unknown(spread.max_rank)},
            [&](double part) { json.value(part); });
}

// Of a metric that most nodes lack, only the others are listed.
void write_metric_column(JsonWriter& json, const std::vector<TreeNode>& tree, MetricId id,
                         const std::vector<std::uint32_t>& nodes) {
  if (2 * nodes.size() >= tree.size()) {
    return json.key("spreads").list(
        tree, [&](const TreeNode& node) { write_brief_spread(json, node.cell, id); });
  }
  json.key("nodes").list(nodes, [&](std::uint32_t node) { json.value(node); });
  json.key("spreads").list(
      nodes, [&](std::uint32_t node) { write_brief_spread(json, tree[node].cell, id); });
}

}  // namespace

StandardMetrics usual_metrics(const Profile& profile) {
  StandardMetrics usual;
  for (const MetricId id : {metric::count, metric::time, metric::flops})
    usual[id] = profile.knows(id);
  return usual;
}

StandardMetrics metrics_in(const Cell& cell) {
  StandardMetrics present;
  cell.for_each([&](MetricId id, const Spread& /*spread*/) {
    if (id < present.size()) present[id] = true;
  });
  return present;
}

MetricIds write_spreads(JsonWriter& json, const Profile& profile, const Cell& cell,
                        const StandardMetrics& always) {
  json.key("ranks").value(cell.ranks);
  if (cell.ranks == 0) return {};

  const StandardMetrics standard = always | metrics_in(cell);
  MetricIds ids;
  ids.reserve(standard.count());
  for (MetricId id = 0; id < standard.size(); ++id) {
    if (standard[id]) ids.push_back(id);
  }
  cell.for_each([&](MetricId id, const Spread& /*spread*/) {
    if (id >= metric::first_counter) ids.push_back(id);
  });
  write_by_metric(json, profile, ids, [&](MetricId id) {
    json.object([&] { write_spread(json, cell[id], cell.ranks); });
  });
  return ids;
}

void write_per_rank(JsonWriter& json, const Profile& profile, const Cell& cell,
                    std::int32_t bin_width, MetricIds ids) {
  std::erase_if(ids, [&](MetricId id) {
    return std::all_of(cell.bins.begin(), cell.bins.end(),
                       [id](const Bin& bin) { return bin.sums[id] == 0; });
  });
  json.key("per_rank").object([&] {
    json.key("rank").list(cell.bins, [&](const Bin& bin) { json.value(bin.first_rank); });
    if (bin_width > 1)
      json.key("ranks").list(cell.bins, [&](const Bin& bin) { json.value(bin.ranks); });
    write_by_metric(json, profile, ids, [&](MetricId id) {
      json.list(cell.bins, [&](const Bin& bin) { json.value(bin.sums[id]); });
    });
  });
}

void write_tree_columns(JsonWriter& json, const Profile& profile) {
  const std::vector<TreeNode>& tree = profile.tree;
  const auto column = [&](std::string_view key, auto figure) {
    json.key(key).list(tree, [&](const TreeNode& node) { json.value(figure(node)); });
  };
  column("parent",
         [](const TreeNode& node) { return node.parent != no_parent ? node.parent : unknown; });
  column("kind", [](const TreeNode& node) { return static_cast<int>(node.kind); });
  column("name", [](const TreeNode& node) { return node.name; });
  column("ranks", [](const TreeNode& node) { return node.cell.ranks; });
  column("first_rank", [](const TreeNode& node) { return node.cell.first_rank(); });

  std::map<MetricId, std::vector<std::uint32_t>> nodes_with;
  for (std::uint32_t node = 0; node < tree.size(); ++node) {
    tree[node].cell.for_each(
        [&](MetricId id, const Spread& /*spread*/) { nodes_with[id].push_back(node); });
  }
  MetricIds ids;
  for (const auto& [id, nodes] : nodes_with) {
    if (id < profile.metrics.size()) ids.push_back(id);
  }
  write_by_metric(json, profile, ids, [&](MetricId id) {
    json.object([&] { write_metric_column(json, tree, id, nodes_with[id]); });
  });
}

}  // namespace flopwatch::impl
