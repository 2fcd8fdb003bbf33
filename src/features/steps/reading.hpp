// A rank's running totals at one moment. A span is the difference of two readings, so spans add up
// to the run, and two of them merge when the reading between them is dropped.
#pragma once

#include <array>
#include <vector>

#include "analysis/account.hpp"
#include "handlers/summary.hpp"

namespace flopwatch::impl::over_time {

// In seconds and bytes. Any may be unknown.
struct ProcessUsage {
  double cpu = 0;  // of all threads
  double main_cpu = 0;
  double main_no_core = 0;
  double resident = 0;
  double private_memory = 0;
  double allocated = unknown;
};
// The last four take far longer to get. If there is a `recent` one, they are taken from that.
using UsageProbe = ProcessUsage (*)(const ProcessUsage* recent);
ProcessUsage usage_from_kernel(const ProcessUsage* recent);

struct RowTotals {
  double count = 0;
  double ticks = 0;
  double flops = 0;
};

struct Reading {
  // Later sites share one more row.
  static constexpr std::uint32_t max_rows = 4096;

  RowTotals row(std::size_t number) const {
    return number < rows.size() ? rows[number] : RowTotals{};
  }

  Ticks when = 0;
  ProcessUsage usage;
  // Times are the main thread's, in ticks.
  std::array<double, metric::first_counter> work{};
  std::vector<RowTotals> rows{};  // the summary's, by the number of the site
};

// From any thread. It takes a pass over the call trees.
Reading take_reading(const Logger& logger, const Summary& summary, const ProcessUsage& usage);

// Its parts are unknown if the kernel does not give its figures.
std::vector<AccountPart> account_between(const Reading& from, const Reading& to,
                                         double seconds_per_tick);

}  // namespace flopwatch::impl::over_time
