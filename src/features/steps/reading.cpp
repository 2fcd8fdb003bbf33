#include "features/steps/reading.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "profile/numbers.hpp"
#include "runtime/option_spec.hpp"
#include "system/descriptors.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::over_time {
namespace {

struct ProcLine {
  double number(std::size_t place) const {
    const Words words = split(std::string_view{text.data(), length}, ' ');
    return place + 1 < words.size() ? number_from(words[place]).value_or(unknown) : unknown;
  }

  std::array<char, 128> text{};
  std::size_t length = 0;
};

struct NodeFlops {
  double own = 0;  // both are with the children
  double of_other_threads = 0;
};

std::vector<NodeFlops> flops_done_for(const Recorder& thread, std::uint32_t nodes) {
  std::vector<NodeFlops> flops(nodes);
  for (const auto& [node, values] : work_of_others_for(thread)) {
    if (node->number < nodes) flops[node->number].of_other_threads = values[metric::flops];
  }
  return flops;
}

void add_work(const Node& node, Ticks ticks, bool is_main, Reading& reading) {
  reading.work[metric::flops] += node.flops.get();
  node.amounts.for_each([&](MetricId id, double sum) {
    if (id < reading.work.size()) reading.work[id] += sum;
  });
  if (is_main && node.label.is_mpi()) reading.work[metric::mpi_time] += static_cast<double>(ticks);
}

// As the summary does, but with only three figures and no allocation for each node.
void add_thread(const Recorder& thread, const Summary& summary, Reading& reading) {
  const CallTree& tree = thread.tree();
  const Logger& logger = thread.logger();
  const bool is_main = thread.slot() == 0;
  std::vector<NodeFlops> flops = flops_done_for(thread, tree.size());
  std::vector<RowTotals> rows;
  Values tallies;
  for (auto number = static_cast<std::uint32_t>(flops.size()); number-- > 0;) {
    const Node& node = tree[number];
    const Ticks ticks = tree.ticks_of(node, logger.clock());
    if (!node.is_flat) add_work(node, ticks, is_main, reading);
    logger.tallies().add_to(node, tallies);
    const auto [own, of_others] =
        NodeFlops{flops[number].own + node.flops.get(), flops[number].of_other_threads};
    if (node.parent != nullptr) {
      flops[node.parent->number].own += own;
      flops[node.parent->number].of_other_threads += of_others;
    }
    if (!summary.counts(node)) continue;
    const std::size_t place = std::min(node.label.row->number, Reading::max_rows);
    if (place >= rows.size()) rows.resize(place + 1);
    rows[place].count += static_cast<double>(node.calls.get());
    rows[place].ticks += static_cast<double>(ticks);
    rows[place].flops += own + (node.label.row->main_only && !node.label.is_mpi() ? of_others : 0);
  }

  tallies.for_each([&](MetricId id, double sum) {
    if (is_main || !is_recorded_in_ticks(id)) reading.work[id] += sum;
  });
  reading.rows.resize(std::max(reading.rows.size(), rows.size()));
  for (std::size_t place = 0; place < rows.size(); ++place) {
    RowTotals& row = reading.rows[place];
    row = {row.count + rows[place].count, std::max(row.ticks, rows[place].ticks),
           row.flops + rows[place].flops};
  }
}

}  // namespace

// A kernel that keeps no figures of scheduling gives zeros.
ProcessUsage usage_from_kernel(const ProcessUsage* recent) {
  const pid_t main_thread = getpid();
  ProcessUsage usage = recent != nullptr ? *recent : ProcessUsage{};
  usage.cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  usage.main_cpu = seconds_on(cpu_clock_of(main_thread));
  if (recent != nullptr) return usage;

  const std::string path = "/proc/self/task/" + std::to_string(main_thread) + "/schedstat";
  ProcLine schedule;
  ProcLine pages;
  on_file_thread([&] {
    schedule.length = read_start(path.c_str(), schedule.text);
    return pages.length = read_start("/proc/self/statm", pages.text);
  });
  usage.main_no_core = schedule.number(0) > 0 ? 1e-9 * schedule.number(1) : unknown;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  usage.resident = pages.number(1) > 0 ? page * pages.number(1) : unknown;
  usage.private_memory = usage.resident - page * pages.number(2);
  usage.allocated = pages.number(5) > 0 ? page * pages.number(5) : unknown;
  return usage;
}

Reading take_reading(const Logger& logger, const Summary& summary, const ProcessUsage& usage) {
  Reading reading{logger.clock().now(), usage};
  logger.for_each_thread([&](const Recorder& thread) { add_thread(thread, summary, reading); });
  return reading;
}

std::vector<AccountPart> account_between(const Reading& from, const Reading& to,
                                         double seconds_per_tick) {
  const auto seconds = [&](MetricId id) {
    return std::max(to.work[id] - from.work[id], 0.0) * seconds_per_tick;
  };
  const double whole = static_cast<double>(elapsed(from.when, to.when)) * seconds_per_tick;
  const double on_core = to.usage.main_cpu - from.usage.main_cpu;
  const double no_core = to.usage.main_no_core - from.usage.main_no_core;
  // The kernel counts a wait for a core when it ends, which may be in a later span.
  const double awake = std::min(on_core, whole);
  std::vector<AccountPart> parts = account_of(
      {whole, awake, std::min(no_core, whole - awake),
       std::max(to.usage.cpu - from.usage.cpu - on_core, 0.0), seconds(metric::mpi_time),
       seconds(metric::mpi_io_time), seconds(metric::io_time), seconds(metric::thread_wait_time)});
  for (AccountPart& part : parts) {
    if (!is_known(on_core + no_core)) part.seconds = unknown;
  }
  return parts;
}

}  // namespace flopwatch::impl::over_time
