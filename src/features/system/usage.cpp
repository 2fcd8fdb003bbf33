#include "features/system/usage.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "features/system/ended_threads.hpp"
#include "features/system/provenance.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

// The main thread's time on a core outside MPI, which is taken to have had its part of the waits
// for one.
double work_in(const Values& total) {
  const double cpu = total[metric::main_cpu_time] - total[metric::start_up_cpu_time];
  const double no_core =
      known_or(total[metric::no_core_time] - total[metric::start_up_no_core_time], 0);
  return cpu > 0 ? std::max(cpu - total[metric::mpi_time] * cpu / (cpu + no_core), 0.0) : cpu;
}

// A thread is busy if it wanted a core for a twentieth of the time, and did a tenth as much as the
// busiest: on a crowded core, helpers wait long too. Those that have ended may have run before
// the living ones, so the two are not added.
void add_busy_threads_to(Host& host, const kernel::Usage& now) {
  std::vector<kernel::Thread> threads = kernel::threads();
  const std::size_t living = threads.size();
  std::ranges::move(kernel::ended_threads(), std::back_inserter(threads));
  double most = 0;
  for (const kernel::Thread& thread : threads) most = std::fmax(most, thread.cpu);
  std::string of_main;
  std::int32_t main_and_ended = 0;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const kernel::Thread& thread = threads[i];
    if (thread.is_main) of_main = thread.cpus;
    const double wanted = thread.cpu + known_or(thread.no_core, 0);
    if (!(wanted > now.elapsed / 20 && thread.cpu > most / 10)) continue;
    if (!thread.is_main) host.longest_wait = std::fmax(host.longest_wait, thread.no_core);
    if (thread.is_main || i >= living) ++main_and_ended;
    if (i < living)
      host.cpus = host.busy_threads++ == 0 ? thread.cpus : union_of_cpus(host.cpus, thread.cpus);
  }
  if (host.busy_threads == 0) host.cpus = of_main;
  const double at_least = std::clamp(known_or(std::ceil(now.cpu / now.elapsed - 0.2), 0), 0.0, 1e6);
  host.busy_threads =
      std::max({host.busy_threads, main_and_ended, static_cast<std::int32_t>(at_least)});
}

Host host_of(Rank rank, const Values& total, const kernel::Usage& now) {
  utsname system{};
  uname(&system);
  const kernel::Limits limits =
      kernel::limits_of(file_in_proc("self/cgroup"), file_in_proc("self/mountinfo"));
  Host host{.name = system.nodename,
            .processor = kernel::processor_model(),
            .first_rank = rank,
            .cpus = {},
            .busy_threads = 0,
            .cpu_quotas = {limits.cores},
            .longest_wait = total[metric::no_core_time],
            .memory = kernel::memory_of_host(),
            .memory_limits = {limits.memory},
            .peak_resident = total[metric::peak_resident],
            .work = work_in(total),
            .least_work = work_in(total),
            .flops = total[metric::flops]};
  add_busy_threads_to(host, now);
  return host;
}

}  // namespace

SystemUsage::SystemUsage(const Logger& logger, bool covers_process, StageUsage::Probe probe)
    : probe_{probe},
      covers_process_{covers_process},
      zero_{covers_process ? kernel::Usage{} : probe()},
      children_at_start_{cpu_seconds(RUSAGE_CHILDREN)},
      stages_{logger.clock(), probe, logger.main_thread_stage()},
      provenance_{provenance_in(environ)} {}

void SystemUsage::note_start_of_mpi(std::string version) {
  at_start_of_mpi_ = probe_();
  mpi_version_ = std::move(version);
  has_mpi_ = true;
}

Subscriptions SystemUsage::subscribe(Recorder& thread) {
  Subscriptions wanted;
  if (thread.slot() == 0)
    wanted.stage_changes = {[this, &thread] {
      if (is_wanted_) stages_.enter(thread.credited_stage());
    }};
  return wanted;
}

Values SystemUsage::totals(const kernel::Usage& now, double logged_seconds) const {
  const kernel::Usage all = now - zero_;
  const kernel::Usage start_up = has_mpi_ ? at_start_of_mpi_ - zero_ : kernel::Usage{};
  const double process_time = covers_process_ ? std::max(all.elapsed, logged_seconds) : unknown;
  Values total;
  for (const auto& [id, seconds] : {Values::Entry{metric::cpu_time, all.cpu},
                                    {metric::no_core_time, all.main_no_core},
                                    {metric::main_cpu_time, all.main_cpu},
                                    {metric::process_time, process_time},
                                    {metric::start_up_time, start_up.elapsed},
                                    {metric::start_up_cpu_time, start_up.main_cpu},
                                    {metric::start_up_no_core_time, start_up.main_no_core}})
    total.set(id, rounded_to_nanoseconds(seconds));
  total.set(metric::peak_resident, kernel::peak_resident());
  return total;
}

void SystemUsage::add_to_stages(Profile& profile, const kernel::Usage& now) const {
  auto shares = stages_.shares(now);
  for (StageId id = 0; position(id) < profile.stages.size(); ++id) {
    Cell& cell = profile.stages[position(id)].total;
    const StageUsage::Share share = shares ? (*shares)[id] : StageUsage::Share{unknown, unknown};
    Values values;
    for (const auto& [kind, seconds] :
         {Values::Entry{metric::cpu_time, share.cpu}, {metric::no_core_time, share.no_core}}) {
      if (profile.knows(kind)) values.set(kind, rounded_to_nanoseconds(seconds));
    }
    if (cell.ranks > 0) cell.add(values);
  }
}

void SystemUsage::contribute(Profile& profile, Rank rank) const {
  if (profile.ranks() == 0 || !is_wanted_) return;
  const kernel::Usage now = probe_();
  Values total = totals(now, profile.total[metric::time].max);
  Values known;
  for (MetricId id = metric::cpu_time; id <= metric::peak_resident; ++id) {
    profile.metrics[id].known = is_known(total[id]);
    known.set(id, known_or(total[id], 0));
  }
  total.add(profile.total.sums());
  profile.total.add(known);
  add_to_stages(profile, now);
  const double of_children = cpu_seconds(RUSAGE_CHILDREN) - children_at_start_;
  if (of_children > std::max(0.1, (now - zero_).elapsed / 5))
    profile.metadata.push_back(
        {std::string{uncounted_children}, "they did much work, which is not in this profile"});

  const Host& host = profile.hosts.emplace_back(host_of(rank, total, now));
  profile.placements.push_back({rank, host.name, host.cpus, host.busy_threads});
  if (rank != 0) return;
  profile.provenance = provenance_;
  if (has_mpi_) profile.provenance.mpi_version = mpi_version_;
  add_process_to(profile.provenance, now.elapsed);
}

}  // namespace flopwatch::impl
