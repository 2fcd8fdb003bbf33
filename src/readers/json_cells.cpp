#include "readers/json_cells.hpp"

#include "readers/json_fields.hpp"

namespace flopwatch::impl {
namespace {

// Calls set(row, item) for a column that must have an item for each row.
template <class Rows, class Set>
void read_column(const JsonValue& column, Rows& rows, const std::string& rows_are, Set set) {
  auto row = rows.begin();
  column.for_each_item([&](const JsonValue& item) {
    if (row == rows.end()) column.refuse("is longer than the list of " + rows_are);
    set(*row++, item);
  });
  if (row != rows.end()) column.refuse("is shorter than the list of " + rows_are);
}

Spread brief_spread_in(const JsonValue& from, const Cell& cell) {
  if (!from.is_list()) return uniform_spread(from.number(), cell.first_rank(), cell.ranks);
  std::vector<JsonValue> parts;
  from.for_each_item([&](const JsonValue& part) { parts.push_back(part); });
  Spread spread;
  auto part = parts.begin();
  for_each_field(spread, [&](std::string_view key, auto& field, const Form& form) {
    if (part == parts.end()) from.refuse("has no " + quote(key));
    FieldReader{}.value(*part++, field, form);
  });
  return spread;
}

void read_metric_column(const JsonValue& column, MetricId id, std::vector<TreeNode>& tree) {
  const auto set = [id](Cell& cell, const JsonValue& item) {
    if (cell.ranks == 0) return;
    const Spread spread = brief_spread_in(item, cell);
    cell.bins.front().sums.set(id, spread.sum);
    cell.set(id, spread);
  };
  const auto nodes = column.find("nodes");
  if (!nodes) {
    return read_column(column["spreads"], tree, "nodes",
                       [&](TreeNode& node, const JsonValue& item) { set(node.cell, item); });
  }
  std::vector<Cell*> cells;
  nodes->for_each_item([&](const JsonValue& node) {
    const auto place = node.whole<std::int64_t>(0, std::ssize(tree) - 1);
    cells.push_back(&tree[static_cast<std::size_t>(place)].cell);
  });
  read_column(column["spreads"], cells, "nodes",
              [&](Cell* cell, const JsonValue& item) { set(*cell, item); });
}

}  // namespace

template <class Visit>
void CellReader::for_each_metric(const JsonValue& from, Visit visit) const {
  const auto visit_known = [&](const JsonValue& object, const NameIndex& index) {
    object.for_each_member([&](std::string_view key, const JsonValue& value) {
      if (const auto id = index.find(bytes_of_json_string(key))) visit(*id, value);
    });
  };
  visit_known(from, metrics);
  if (const auto own = from.find("counters")) visit_known(*own, counters);
}

std::vector<Bin> CellReader::bins_in(const JsonValue& from, std::int32_t ranks,
                                     std::int32_t width) const {
  std::vector<Bin> bins;
  from["rank"].for_each_item([&](const JsonValue& rank) {
    const Rank first = rank.whole();
    if (!bins.empty() && first / width <= bins.back().first_rank / width)
      rank.refuse("is out of order");
    bins.push_back({first, 1, {}});
  });
  if (const auto sizes = from.find("ranks"))
    read_column(*sizes, bins, "ranks",
                [&](Bin& bin, const JsonValue& item) { bin.ranks = item.whole(1, width); });

  std::int64_t covered = 0;
  for (const Bin& bin : bins) covered += bin.ranks;
  if (covered != ranks) from.refuse("does not cover as many ranks as it should");
  for_each_metric(from, [&](MetricId id, const JsonValue& column) {
    read_column(column, bins, "ranks",
                [id](Bin& bin, const JsonValue& item) { bin.sums.set(id, item.number()); });
  });
  return bins;
}

Cell CellReader::cell_in(const JsonValue& row, std::int32_t bin_width) const {
  Cell cell;
  cell.ranks = row["ranks"].whole(0, profile_.ranks() > 0 ? profile_.ranks() : INT32_MAX);
  if (cell.ranks == 0) return cell;
  // A snapshot's long list has the figures of its one rank only as spreads.
  const bool has_bins = cell.ranks > 1 || row.find("per_rank");
  cell.bins = has_bins ? bins_in(row["per_rank"], cell.ranks, bin_width)
                       : std::vector{Bin{row["count"]["min_rank"].whole(), 1, {}}};
  for_each_metric(row, [&](MetricId id, const JsonValue& from) {
    Spread spread;
    FieldReader{}.fields(from, spread);
    cell.set(id, spread);
    if (!has_bins) cell.bins.front().sums.set(id, spread.sum);
  });
  return cell;
}

std::vector<TreeNode> CellReader::tree_in(const JsonValue& columns) const {
  std::vector<TreeNode> tree;
  columns["parent"].for_each_item([&](const JsonValue& item) {
    const std::int64_t parent =
        item.is_null() ? no_parent : item.whole<std::int64_t>(0, std::ssize(tree) - 1);
    tree.emplace_back().parent = static_cast<std::uint32_t>(parent);
  });
  const auto column = [&](std::string_view key, auto set) {
    read_column(columns[key], tree, "nodes", set);
  };
  column("kind", [](TreeNode& node, const JsonValue& item) {
    node.kind = static_cast<NodeKind>(item.whole<std::int64_t>(0, std::ssize(node_kind_names) - 1));
  });
  column("name", [&](TreeNode& node, const JsonValue& item) {
    const std::int64_t names =
        node.kind == NodeKind::event ? std::ssize(profile_.events) : std::ssize(profile_.stages);
    node.name = static_cast<std::uint32_t>(item.whole<std::int64_t>(0, names - 1));
  });
  column("ranks", [&](TreeNode& node, const JsonValue& item) {
    node.cell.ranks = item.whole(0, std::min(profile_.ranks(), profile_.tree_bin_width()));
  });
  column("first_rank", [](TreeNode& node, const JsonValue& item) {
    if (node.cell.ranks > 0) node.cell.bins.push_back({item.whole(), node.cell.ranks, {}});
  });
  for_each_metric(columns,
                  [&](MetricId id, const JsonValue& from) { read_metric_column(from, id, tree); });
  return tree;
}

}  // namespace flopwatch::impl
