// Time that goes to anything but the program's work and its messages.
#include "analysis/rules.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "analysis/account.hpp"
#include "analysis/functions.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::rules {
namespace {

// Ranks of one host whose busy threads outnumber the CPUs that they may use.
struct Crowd {
  RankSet ranks;
  std::int64_t threads = 0;
  std::string cpus;
  RankSet like_it{};  // these, and the host's other ranks that are in too large a crowd

  bool is_too_large() const { return !cpus.empty() && threads > count_of_cpus(cpus); }
};

// Those with one mask are the more exact answer. A very large job lists only its first ranks.
Crowd crowd_on(const Host& host, const Profile& profile) {
  std::map<std::string, Crowd> by_mask;
  Crowd all{{}, host.busy_threads, host.cpus};
  for (const Placement& each : profile.placements) {
    if (each.host != host.name) continue;
    Crowd& crowd = by_mask.try_emplace(each.cpus, Crowd{{}, 0, each.cpus}).first->second;
    crowd.threads += each.busy_threads;
    for (RankSet* ranks : {&crowd.ranks, &all.ranks}) ranks->add(each.rank, each.rank);
  }
  const auto first =
      std::ranges::find_if(by_mask, [](auto& each) { return each.second.is_too_large(); });
  if (first != by_mask.end()) {
    for (const Placement& each : profile.placements) {
      if (each.host == host.name && by_mask[each.cpus].is_too_large())
        first->second.like_it.add(each.rank, each.rank);
    }
    return first->second;
  }
  if (all.ranks.size() == 0) all.ranks.add(host.first_rank, host.first_rank);
  return all;
}

Result shared_cores(const RunContext& context) {
  const Profile& profile = context.profile;
  const auto wait = [](const Host& host) { return known_or(host.longest_wait, 0); };
  const auto host = std::ranges::max_element(profile.hosts, {}, wait);
  if (host == profile.hosts.end() || !(wait(*host) > std::max(0.1, run_seconds(profile) / 10)))
    return std::nullopt;
  const Crowd crowd = crowd_on(*host, profile);
  Finding finding{std::min(wait(*host), run_seconds(profile)),
                  formatted("Other processes take the cores of {} on {}.", say::ranks(crowd.ranks),
                            quote(host->name)),
                  formatted("A thread there was ready to run, but without a core, for {}. Time in "
                            "MPI and uneven times may be only its effects.",
                            say::duration(wait(*host))),
                  "See what else runs there, or ask the scheduler for whole nodes."};
  finding.ranks = crowd.like_it.size() > 0 ? crowd.like_it : crowd.ranks;
  if (crowd.like_it.size() > crowd.ranks.size())
    print(finding.evidence, " In all, {} have too few cores.", say::ranks(crowd.like_it));
  finding.host = host->name;
  finding.metric = metric::no_core_time;
  if (crowd.is_too_large()) {
    const bool has_threads = crowd.threads > crowd.ranks.size();
    finding.what = formatted(
        "{} busy threads of {} share {} {} on {}.", crowd.threads, say::ranks(crowd.ranks),
        count_of_cpus(crowd.cpus) > 1 ? "CPUs" : "CPU", printable(crowd.cpus), quote(host->name));
    finding.advice = has_threads
                         ? "Start fewer threads, as with OMP_NUM_THREADS, or give each rank more "
                           "cores, as with mpiexec --map-by slot:PE=N or srun -c N."
                         : "Give each rank a core of its own, as with mpiexec --bind-to core, or "
                           "start fewer ranks on each host.";
  } else if (host->busy_threads > host->cpu_quota()) {
    finding.what = formatted(
        "On {}, a control group gives the job only {} cores' worth of time, and {} would be "
        "needed.",
        quote(host->name), say::number(host->cpu_quota()), host->busy_threads);
    finding.advice = "Raise the CPU limit of the container or job, or use fewer ranks and threads.";
  }
  return finding;
}

// Flops show that the work is equal. Without them, it takes two other hosts to tell what is usual.
Result slow_host(const RunContext& context) {
  const std::vector<Host>& hosts = context.profile.hosts;
  if (hosts.size() < 2 || has_snapshots_of_different_ages(context.profile)) return std::nullopt;
  const auto slowest = std::ranges::max_element(
      hosts, {}, [](const Host& host) { return known_or(host.least_work, 0); });
  std::vector<double> works;
  std::vector<double> flops;
  for (const Host& host : hosts) {
    if (&host == &*slowest) continue;
    works.push_back(host.work / host.ranks);
    flops.push_back(host.flops / host.ranks);
  }
  const double usual = median(works);
  const double own = slowest->work / slowest->ranks;
  const bool has_flops = median(flops) > 0;
  const bool is_comparable = has_flops ? slowest->flops / slowest->ranks < 1.05 * median(flops)
                                       : hosts.size() > 2 && slowest->ranks > 1;
  if (!is_comparable || !(slowest->least_work > 1.2 * usual)) return std::nullopt;
  Finding finding{
      own - usual,
      formatted("Every rank on {} computes for longer than those on other hosts{}.",
                quote(slowest->name), has_flops ? ", with no more flops" : ""),
      formatted("They take {} on a core outside MPI, where the others take about {}.{}",
                say::duration(own), say::duration(usual),
                has_flops ? "" : " No flops are counted, so they may also have more to do."),
      "Run again without that host, as with sbatch --exclude. If the job is then faster, tell the "
      "machine's administrators."};
  finding.ranks.add(slowest->first_rank, slowest->first_rank);
  finding.host = slowest->name;
  finding.metric = metric::time_outside_mpi;
  return finding;
}

Result slow_start_up(const RunContext& context) {
  const double seconds = seconds_of(context.account, part::start_up);
  const double on_core = context.run.mean(metric::start_up_cpu_time);
  if (!is_known(on_core) || !(seconds >= std::max(1.0, run_seconds(context.profile) / 10)))
    return std::nullopt;
  Finding finding{
      seconds, formatted("{} pass before MPI has started.", say::duration(seconds)),
      formatted("Of that, a rank is on a core for {}.", say::duration(on_core)),
      on_core > seconds / 2
          ? "Every rank repeats what comes before MPI_Init, such as imports or reading input. Do "
            "less there, or do it once and share the result."
          : "The ranks mostly wait: for libraries and input from a file server, or for each other "
            "in MPI_Init. Put the software on a faster file system, or in one container image."};
  finding.metric = metric::start_up_time;
  const std::vector<CodePlace> places = places_of(
      context.profile.start_up_stacks, [](const StackNode& node) { return node.own.seconds; });
  if (places.empty() || places.front().seconds < seconds / 4) return finding;
  place_in(finding, {places.front()});
  print(finding.evidence, " About {} is in {}.", say::duration(places.front().seconds),
        quote(finding.function));
  return finding;
}

Result slow_shut_down(const RunContext& context) {
  const double seconds = context.profile.run.shut_down_seconds;
  if (!(seconds >= std::max(1.0, run_seconds(context.profile) / 10))) return std::nullopt;
  Finding finding{seconds,
                  formatted("Rank 0 goes on for {} after MPI_Finalize.", say::duration(seconds)),
                  "The job holds all its cores until then.",
                  "Share that work out before MPI_Finalize, or move it to a small job of its own."};
  finding.ranks.add(0, 0);
  for (const Row& stage : context.run.stages()) {
    if (!stage.is_of_shut_down()) continue;
    const std::vector<Row> events = stage.events();
    const Row* const event = innermost_of_the_worst(events, std::mem_fn(&Row::seconds));
    if (event == nullptr || event->seconds() < seconds / 4) break;
    finding.stage = event->stage_name();
    finding.event = event->event_name();
    finding.evidence +=
        formatted(" {} takes {}.", say::name(*event), say::duration(event->seconds()));
  }
  return finding;
}

// A rank that sleeps between its polls of MPI is waiting. It takes a poll for each brief sleep.
bool sleeps_between_polls(const RunContext& context, Rank rank, double seconds) {
  constexpr double longest_nap = 0.02;
  return std::ranges::any_of(context.stages, [=](const StageContext& stage) {
    return std::ranges::any_of(stage.events, [=](const Row& row) {
      const Spread calls = row[metric::count];
      return row.is_mpi_call() && is_mpi_poll(row.event_name()) && calls.max_rank == rank &&
             calls.max > std::max(2 * calls.min, seconds / longest_nap);
    });
  });
}

Finding waiting_asleep(const RunContext& context, Rank sleeper, double seconds) {
  const Spread on_core = context.run[metric::main_cpu_time];
  Finding finding{
      on_core.max - context.run.mean(metric::main_cpu_time),
      formatted("The same ranks take longer, rank {} most of all.", on_core.max_rank),
      formatted("It is on a core for {}, while rank {} sleeps for {} between its polls of MPI.",
                say::duration(on_core.max), sleeper, say::duration(seconds)),
      "Share the work out more evenly."};
  finding.ranks.add(on_core.max_rank, on_core.max_rank);
  finding.metric = metric::main_cpu_time;
  place_in(finding, places_of(context.profile.stacks, [](const StackNode& node) {
             return node.own.seconds - node.own.asleep;
           }));
  return finding;
}

// Where one rank sleeps, the others wait as long, unless it is waiting for them.
template <bool is_waiting>
Result blocked(const RunContext& context) {
  const Stacks& stacks = context.profile.stacks;
  const std::vector<SampledSleep::Kind> kinds = kinds_of_calls(stacks);
  const auto asleep = [&](const StackNode& node) {
    return kinds[static_cast<std::size_t>(&node - stacks.nodes.data())] == nullptr ? node.own.asleep
                                                                                   : 0;
  };
  const double mean = seconds_of(context.account, part::blocked);
  const auto most = std::ranges::max_element(stacks.nodes, {}, asleep);
  const Spread of_call = most != stacks.nodes.end() && asleep(*most) > mean * stacks.ranks / 2
                             ? stacks.scope_of(*most).seconds
                             : Spread{};
  const double excess = known_or(of_call.max * stacks.ranks / of_call.sum, 1);
  const double seconds = mean * excess;
  if (!(seconds > std::max(0.25, run_seconds(context.profile) / 5))) return std::nullopt;
  // It waits for their work, as for a pool of processes.
  if (std::ranges::count(context.profile.metadata, uncounted_children, &Metadata::key) > 0)
    return std::nullopt;
  const bool is_of_some = excess > 1.5;
  if (is_waiting != (is_of_some && sleeps_between_polls(context, of_call.max_rank, seconds)))
    return std::nullopt;
  if (is_waiting) return waiting_asleep(context, of_call.max_rank, seconds);
  Finding finding{
      seconds,
      is_of_some ? formatted("Rank {} sleeps outside MPI, more than the others.", of_call.max_rank)
                 : "The program sleeps, outside MPI.",
      "Its main thread neither runs nor is ready to.",
      "See what it waits for: a timer, a pipe, a child process or a device, or whether the job was "
      "stopped. Under flopwatch run, the samples name the function."};
  if (is_of_some) finding.ranks.add(of_call.max_rank, of_call.max_rank);
  const std::vector<CodePlace> places = places_of(stacks, asleep);
  if (places.empty() || places.front().seconds < mean / 4) return finding;
  place_in(finding, {places.front()});
  finding.evidence = formatted("It is asleep in {} for {}{}.", quote(finding.function),
                               say::duration(places.front().seconds),
                               stacks.ranks > 1 ? ", as a mean over ranks" : "");
  finding.advice =
      "If it waits for a GPU or another process, look for the time there. Otherwise take that wait "
      "out, or give the program other work to do meanwhile.";
  return finding;
}

}  // namespace

Rules system_rules() {
  constexpr unsigned idle = from::threads | from::waiting;
  return {
      {"shared-cores", shared_cores, Priority::first, from::no_core | from::sleep | idle,
       Causality::delay},
      {"slow-host", slow_host, Priority::by_stake, from::waiting, Causality::delay},
      {"start-up", slow_start_up},
      {"shut-down", slow_shut_down},
      {"blocked", blocked<false>, Priority::by_stake, from::sleep | idle, Causality::delay},
      {"uneven-work", blocked<true>, Priority::by_stake, from::sleep | idle, Causality::delay},
  };
}

}  // namespace flopwatch::impl::rules
