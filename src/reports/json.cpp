#include "reports/json.hpp"

#include <algorithm>
#include <vector>

#include "profile/exit_status_field.hpp"
#include "profile/json_text.hpp"
#include "reports/json_states.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {
namespace {

bool is_blank(double value) { return value == 0 && !std::signbit(value); }

bool is_blank_in_bins(const Cell& cell, MetricId id) {
  return std::all_of(cell.bins.begin(), cell.bins.end(),
                     [id](const Bin& bin) { return is_blank(bin.sums[id]); });
}

bool is_blank(const Cell& cell, MetricId id) {
  const Spread spread = cell[id];
  return is_blank(spread.min) && is_blank(spread.max) && is_blank(spread.sum) &&
         spread == cell.zero() && is_blank_in_bins(cell, id);
}

// Writes the cells of one list. All get the same standard metrics, so that the list reads as a
// table, but only their own counters, of which there may be thousands.
class CellWriter {
 public:
  CellWriter(JsonWriter& json, const Profile& profile)
      : json_{json}, profile_{profile}, used_(profile.metrics.size()) {
    for (const MetricId id : {metric::count, metric::time, metric::flops}) {
      if (profile.knows(id)) used_[id] = true;
    }
  }

  void expect(const Cell& cell) {
    for (MetricId id = 0; id < std::min(used_.size(), cell.spreads.size()); ++id) {
      if (!used_[id]) used_[id] = !is_blank(cell, id);
    }
  }

  void write(const Cell& cell) {
    json_.key("ranks").value(cell.ranks);
    if (cell.ranks == 0) return;
    by_metric([&](MetricId id) { return id < metric::first_counter || !is_blank(cell, id); },
              [&](MetricId id) { json_.object([&] { write(cell[id], cell.ranks); }); });
    json_.key("per_rank").object([&] { write_bins(cell); });
  }

 private:
  // The program's counters are kept apart, since they may have any name.
  template <class Wanted, class Write>
  void by_metric(Wanted wanted, Write write_value) {
    const auto write_all = [&](MetricId first, std::size_t last) {
      for (MetricId id = first; id < std::min(last, used_.size()); ++id) {
        if (!used_[id] || !wanted(id)) continue;
        json_.key(profile_.metrics[id].name);
        write_value(id);
      }
    };
    write_all(0, metric::first_counter);
    if (used_.size() > metric::first_counter)
      json_.key("counters").object([&] { write_all(metric::first_counter, used_.size()); });
  }

  void write(const Spread& spread, std::int32_t ranks) {
    json_.key("min").value(spread.min);
    json_.key("mean").value(spread.sum / ranks);
    json_.key("max").value(spread.max);
    json_.key("sum").value(spread.sum);
    json_.key("min_rank").value(spread.min_rank != unknown_rank ? spread.min_rank : unknown);
    json_.key("max_rank").value(spread.max_rank != unknown_rank ? spread.max_rank : unknown);
  }

  void write_bins(const Cell& cell) {
    const auto column = [&](auto figure) {
      json_.list(cell.bins, [&](const Bin& bin) { json_.value(figure(bin)); });
    };
    json_.key("rank");
    column([](const Bin& bin) { return bin.first_rank; });
    if (profile_.bin_width > 1) {
      json_.key("ranks");
      column([](const Bin& bin) { return bin.ranks; });
    }
    by_metric([&](MetricId id) { return !is_blank_in_bins(cell, id); },
              [&](MetricId id) { column([id](const Bin& bin) { return bin.sums[id]; }); });
  }

  JsonWriter& json_;
  const Profile& profile_;
  std::vector<bool> used_;
};

void write_run(JsonWriter& json, const Run& run) {
  if (!run.job.empty() || run.exit_status) {
    const ExitStatusField status = exit_status_field(run.exit_status);
    json.key("job").value(run.job);
    json.key("exit_status").verbatim({status.data(), status.size()});
  }
  if (!run.early_end.empty()) json.key("early_end").value(run.early_end);
  json.key("program").value(run.program);
  json.key("architecture").value(run.architecture);
  json.key("host").value(run.host);
  json.key("user").value(run.user);
  json.key("date").value(run.date);
  json.key("producer").value(run.producer);
  json.key("version").value(run.version);
  json.key("read_from").value(run.read_from);
  json.key("build").value(run.build);
  json.key("clock").value(run.clock);
  json.key("seconds_per_clock_read").value(run.seconds_per_clock_read);
  json.key("seconds_per_pair").value(run.seconds_per_pair);
  json.key("job_size").value(run.job_size);
  json.key("counts_mpi").value(run.counts_mpi);
  json.key("synchronised").value(run.synchronised);
  json.key("debug_build").value(run.debug_build);
  json.key("waits_for_gpu").value(run.waits_for_gpu);
  json.key("threshold").value(run.threshold);
  json.key("options").objects(run.options, [&](const Option& option) {
    json.key("name").value(option.name);
    json.key("value").value(option.value);
    json.key("source").value(option.source);
  });
}

void write_names(JsonWriter& json, const Profile& profile) {
  MetricId id = 0;
  json.key("metrics").objects(profile.metrics, [&](const Metric& each) {
    json.key("name").value(each.name);
    json.key("unit").value(each.unit);
    json.key("counter").value(id++ >= metric::first_counter);
    json.key("known").value(each.known);
  });
  json.key("event_names").objects(profile.events, [&](const EventInfo& event) {
    json.key("name").value(event.name);
    json.key("class").value(event.class_name);
  });
}

void write_stages(JsonWriter& json, const Profile& profile) {
  CellWriter cells{json, profile};
  for (const StageProfile& stage : profile.stages) cells.expect(stage.total);
  json.key("stages").objects(profile.stages, [&](const StageProfile& stage) {
    json.key("name").value(stage.name);
    json.key("visible").value(stage.visible);
    json.key("object_counts").objects(stage.objects, [&](const ObjectCount& count) {
      json.key("class").value(count.class_name);
      json.key("created").value(count.created);
      json.key("destroyed").value(count.destroyed);
    });
    cells.write(stage.total);
  });
}

void write_events(JsonWriter& json, const Profile& profile) {
  CellWriter cells{json, profile};
  for (const StageProfile& stage : profile.stages) {
    for (const auto& [event, cell] : stage.events) cells.expect(cell);
  }
  json.key("events").list(profile.stages, [&](const StageProfile& stage) {
    for (const auto& row : stage.events) {
      json.object([&] {
        json.key("stage").value(stage.name);
        json.key("name").value(profile.events[row.first].name);
        cells.write(row.second);
      });
    }
  });
}

void write_tree(JsonWriter& json, const Profile& profile) {
  CellWriter cells{json, profile};
  for (const TreeNode& node : profile.tree) cells.expect(node.cell);
  std::uint32_t id = 0;
  json.key("tree").objects(profile.tree, [&](const TreeNode& node) {
    json.key("id").value(id++);
    json.key("parent").value(node.parent != no_parent ? node.parent : unknown);
    json.key("kind").value(node_kind_names[static_cast<std::size_t>(node.kind)]);
    if (node.kind != NodeKind::other_threads)
      json.key("name").value(node.kind == NodeKind::event ? profile.events[node.name].name
                                                          : profile.stages[node.name].name);
    cells.write(node.cell);
  });
}

void write_remarks(JsonWriter& json, const Profile& profile) {
  json.key("open_events").objects(profile.open_events, [&](const OpenEvent& open) {
    json.key("rank").value(open.rank);
    json.key("thread").value(open.thread);
    json.key("stage").value(open.stage);
    json.key("name").value(open.event);
    json.key("seconds").value(open.seconds);
  });
  json.key("misuses").objects(profile.misuses, [&](const Misuse& misuse) {
    json.key("what").value(misuse.what);
    json.key("times").value(misuse.times);
    json.key("ranks").value(misuse.ranks);
    json.key("first_rank").value(misuse.first_rank);
  });
  json.key("metadata").objects(profile.metadata, [&](const Metadata& entry) {
    json.key("key").value(entry.key);
    json.key("value").value(entry.value);
    json.key("differs").value(entry.differs);
  });
  json.key("sampled_values").objects(profile.gauges, [&](const Gauge& gauge) {
    json.key("name").value(gauge.name);
    json.key("count").value(gauge.samples.count);
    json.key("sum").value(gauge.samples.sum);
    json.key("min").value(gauge.samples.min);
    json.key("max").value(gauge.samples.max);
    json.key("squared_deviations").value(gauge.samples.squared_deviations);
  });
}

}  // namespace

std::string json_report(const Profile& profile) {
  return JsonWriter::document([&](JsonWriter& json) {
    json.key("format").value(json_format_name);
    json.key("version").value(json_format_version);
    if (!profile.states.empty()) write_states(json, profile.states);
    json.key("run").object([&] { write_run(json, profile.run); });
    json.key("bin_width").value(profile.bin_width);
    write_names(json, profile);
    CellWriter cells{json, profile};
    cells.expect(profile.total);
    json.key("total").object([&] { cells.write(profile.total); });
    write_stages(json, profile);
    write_events(json, profile);
    write_tree(json, profile);
    write_remarks(json, profile);
  });
}

}  // namespace flopwatch::impl
