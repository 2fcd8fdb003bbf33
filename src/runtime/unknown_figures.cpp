#include "runtime/unknown_figures.hpp"

#include <initializer_list>

namespace flopwatch::impl {
namespace {

void withhold(Cell& cell, std::initializer_list<MetricId> metrics) {
  for (const MetricId id : metrics) cell.set_unknown(id);
}

}  // namespace

void withhold_times(Profile& snapshot, const std::set<EventId>& events) {
  if (events.empty()) return;
  const auto is_withheld = [&](std::uint32_t event) {
    return events.contains(static_cast<EventId>(event));
  };
  for (StageProfile& stage : snapshot.stages) {
    for (auto& [event, cell] : stage.events) {
      if (is_withheld(event)) withhold(cell, {metric::time, metric::thread_time});
    }
  }
  std::set<std::string_view> names;
  for (const EventId event : events) {
    if (position(event) < snapshot.events.size())
      names.insert(snapshot.events[position(event)].name);
  }
  for (SpanSeries& series : snapshot.spans.events) {
    if (names.contains(series.name)) series.sum.assign(series.sum.size(), unknown);
  }
  for (TreeNode& node : snapshot.tree) {
    if (node.kind == NodeKind::event && is_withheld(node.name) && node.cell[metric::flops].sum > 0)
      withhold(node.cell, {metric::flops});
  }
}

void withhold_received_bytes(Profile& snapshot) {
  withhold(snapshot.total, {metric::received_bytes, metric::message_bytes});
  for_each_cell(snapshot, [](Cell& cell) {
    if (cell[metric::receives].sum > 0) cell.set_unknown(metric::received_bytes);
  });
}

}  // namespace flopwatch::impl
