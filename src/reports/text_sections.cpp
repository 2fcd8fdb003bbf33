// The sections of the text report that PETSc's does not have.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "profile/printable.hpp"
#include "reports/layout.hpp"
#include "reports/text_parts.hpp"

namespace flopwatch::impl::text {
namespace {

bool any_has_threads(const Profile& profile) {
  const auto has_threads = [](const Cell& cell) { return cell[metric::threads].max > 1; };
  return std::any_of(profile.stages.begin(), profile.stages.end(), [&](const StageProfile& stage) {
    return has_threads(stage.total) ||
           std::any_of(stage.events.begin(), stage.events.end(),
                       [&](const auto& event) { return has_threads(event.second); });
  });
}

}  // namespace

void add_balance(std::string& out, const Profile& profile) {
  const bool threads = any_has_threads(profile);
  const bool mpi = profile.run.counts_mpi;
  if (profile.ranks() <= 1 && !threads && !mpi) return;
  const bool sync = profile.run.synchronised && profile.knows(metric::sync_time);

  Table::Row headings{"Ranks", "Min time", "Mean time", "Max time", "Slowest rank"};
  if (mpi) headings.emplace_back("In MPI");
  if (sync) headings.emplace_back("Sync time");
  if (threads) headings.insert(headings.end(), {"Threads", "Thread time"});
  const std::string of_all = formatted(" of {}", profile.ranks());
  const Table table = by_stage_and_event(profile, headings, [&](const Cell& cell) {
    const Spread time = cell[metric::time];
    if (time.max_rank == unknown_rank) return Table::Row{};
    Table::Row row;
    row.reserve(headings.size() + 1);  // with the name
    row.push_back(std::to_string(cell.ranks) + of_all);
    for (const double each : {time.min, quotient(time.sum, cell.ranks), time.max})
      row.push_back(seconds(each));
    row.push_back(std::to_string(time.max_rank));
    if (mpi) row.push_back(percentage(cell[metric::mpi_time].sum, time.sum));
    if (sync) {
      row.push_back(seconds(quotient(cell[metric::sync_time].sum, cell.ranks)));
    }
    if (threads) {
      row.push_back(amount(cell[metric::threads].max));
      row.push_back(seconds(quotient(cell[metric::thread_time].sum, cell.ranks)));
    }
    return row;
  });
  add_section(out, "Balance and waiting (seconds, over the ranks that ran each):", table);
}

void add_other_threads(std::string& out, const Profile& profile) {
  const auto columns = [](const Cell& cell) {
    const double by_others = cell[metric::other_threads_flops].sum;
    if (!(by_others > 0)) return Table::Row{};
    const double flops = cell[metric::flops].sum;
    return Table::Row{amount(flops), percentage(by_others, flops)};
  };
  add_section(out, "Flops that other threads did during the main thread's events (over all ranks):",
              by_stage_and_event(profile, {"Flops", "By other threads"}, columns));
}

void add_traffic(std::string& out, const Profile& profile) {
  const auto columns = [](const Cell& cell) {
    constexpr std::array ids{metric::sends,          metric::sent_bytes, metric::receives,
                             metric::received_bytes, metric::reductions, metric::reduction_bytes};
    Table::Row row;
    if (std::any_of(ids.begin(), ids.end(), [&](MetricId id) { return cell[id].sum > 0; })) {
      for (const MetricId id : ids) row.push_back(amount(cell[id].sum));
    }
    return row;
  };
  if (!profile.knows(metric::sends) || columns(profile.total).empty()) return;
  add_section(out, "MPI traffic (summed over ranks):",
              by_stage_and_event(profile,
                                 {"Sends", "Bytes sent", "Receives", "Bytes received", "Reductions",
                                  "Bytes reduced"},
                                 columns));
}

// There may be thousands of both counters and rows, so one pass fills all the tables.
void add_counters(std::string& out, const Profile& profile) {
  if (profile.metrics.size() <= metric::first_counter) return;
  const Table::Row headings{"Total", "Max of a rank", "Per second"};
  std::map<MetricId, StageTable> tables;
  for_each_listed_row(
      profile, [&](const StageProfile& stage, const EventInfo* event, const Cell& cell) {
        cell.for_each([&](MetricId id, const Spread& spread) {
          if (id < metric::first_counter || spread.sum == 0) return;
          const double rate = quotient(spread.sum, cell[metric::time].max);
          tables.try_emplace(id, headings)
              .first->second.add(stage, event,
                                 {amount(spread.sum), amount(spread.max), figures("{:.4e}", rate)});
        });
      });
  for (MetricId id = metric::first_counter; id < profile.metrics.size(); ++id) {
    if (profile.total[id].sum == 0) continue;
    const Metric& counter = profile.metrics[id];
    const std::string unit = counter.unit.empty() ? "" : ' ' + printable(counter.unit);
    print(out, "\nCounter {}: {}{} in all\n", quote(counter.name), amount(profile.total[id].sum),
          unit);
    if (const auto rows = tables.find(id); rows != tables.end()) out += rows->second.table.text();
  }
}

void add_gauges(std::string& out, const Profile& profile) {
  Table table{{"Name", "Samples", "Min", "Mean", "Max", "Deviation", "Total"}};
  for (const auto& [name, samples] : profile.gauges) {
    const double deviation = std::sqrt(quotient(samples.squared_deviations, samples.count));
    table.add({printable(name), amount(samples.count), amount(samples.min),
               formatted("{:.6g}", samples.mean()), amount(samples.max),
               formatted("{:.3g}", deviation), amount(samples.sum)});
  }
  add_section(out, "Sampled values (over all threads and ranks):", table);
}

void add_unfinished(std::string& out, const Profile& profile) {
  const auto columns = [](const Cell& cell) {
    const Spread open = cell[metric::open];
    if (open.sum == 0) return Table::Row{};
    return Table::Row{amount(open.sum), std::to_string(open.max_rank)};
  };
  add_section(out, "Unfinished events (still open; the time and work so far are counted above):",
              by_stage_and_event(profile, {"Open calls", "First on rank"}, columns));
}

void add_misuse(std::string& out, const Profile& profile) {
  if (!profile.misuses.empty()) out += "\nMisuse that was repaired:\n";
  for (const Misuse& misuse : profile.misuses) {
    print(out, "  {}", counted(static_cast<double>(misuse.times), "time"));
    if (misuse.ranks > 1) {
      print(out, " on {} ranks, first on rank {}", misuse.ranks, misuse.first_rank);
    } else if (profile.ranks() > 1) {
      print(out, " on rank {}", misuse.first_rank);
    }
    print(out, ": {}\n", printable(misuse.what));
  }
}

void add_metadata(std::string& out, const Profile& profile) {
  if (!profile.metadata.empty()) out += "\nMetadata:\n";
  for (const Metadata& entry : profile.metadata) {
    print(out, "  {}: {}{}\n", printable(entry.key), printable(entry.value),
          entry.differs ? " (differs between ranks)" : "");
  }
}

}  // namespace flopwatch::impl::text
