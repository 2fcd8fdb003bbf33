#include "analysis/account.hpp"

#include <algorithm>

#include "analysis/mpi_time.hpp"

namespace flopwatch::impl {
namespace {

// The ranks leave MPI_Init together. Each one's log ends as it enters MPI_Finalize, where it waits
// for the last.
double seconds_waited_in_finalize(const Profile& profile) {
  const Row run{profile};
  if (!profile.run.counts_mpi || !profile.states.empty() || profile.ranks() != profile.run.job_size)
    return 0;
  return known_or(
      seconds_after_start_of_mpi(run) - run.mean(metric::time) + seconds_starting_mpi(run), 0);
}

// The main thread's time after start-up, from which each part takes its share.
class TimeLeft {
 public:
  TimeLeft(double whole, double on_core, double no_core)
      : awake_{on_core + no_core},
        share_on_core_{awake_ > 0 ? on_core / awake_ : 0},
        asleep_{std::max(whole - awake_, 0.0)} {}

  // For calls that took so long, of which so much is thought to be asleep. Awake, they have their
  // part of the waits for a core. Returns their seconds without those.
  double take(double seconds, double thought_asleep) {
    seconds = std::clamp(seconds, 0.0, std::max(awake_ + asleep_, 0.0));
    const double asleep = std::min({std::max(thought_asleep, seconds - awake_), seconds, asleep_});
    asleep_ -= asleep;
    awake_ -= seconds - asleep;
    return asleep + (seconds - asleep) * share_on_core_;
  }

  double on_core() const { return awake_ * share_on_core_; }
  double asleep() const { return asleep_; }

 private:
  double awake_;
  double share_on_core_;
  double asleep_;
};

std::vector<AccountPart> parts_by_the_kernel(const Row& run) {
  const Profile& profile = run.profile();
  const double start_up = run.mean(metric::start_up_time);
  const double all_no_core = run.mean(metric::no_core_time);
  const double no_core = all_no_core - run.mean(metric::start_up_no_core_time);
  const double on_core = run.mean(metric::main_cpu_time) - run.mean(metric::start_up_cpu_time);
  const double whole = mean_run_seconds(profile) - profile.run.shut_down_seconds;
  if (!is_known(on_core + no_core + start_up + whole)) return {};
  if (!profile.run.counts_mpi && profile.run.job_size != 1) return {{part::no_core, all_no_core}};

  const double in_mpi = known_or(seconds_in_calls_of_mpi(run), 0);
  const double in_mpi_io = known_or(run.mean(metric::mpi_io_time), 0);
  std::vector<AccountPart> parts = account_of(
      {whole - start_up, on_core, no_core,
       run.mean(metric::cpu_time) - run.mean(metric::main_cpu_time), in_mpi, in_mpi_io,
       run.mean(metric::io_time), run.mean(metric::thread_wait_time)},
      profile.stacks.ranks > 0 ? std::optional{sampled_sleep_of(profile.stacks)} : std::nullopt);
  std::ranges::find(parts, part::no_core, &AccountPart::name)->seconds = all_no_core;

  // Waiting and transfer each lose their share of the waits for a core.
  const auto mpi = std::ranges::find(parts, part::mpi, &AccountPart::name);
  const double waiting = run.mean(metric::mpi_wait_time);
  const double transfer = run.mean(metric::mpi_transfer_time);
  const double whole_of_both = std::max(in_mpi - in_mpi_io, known_or(waiting + transfer, 0));
  const double kept = whole_of_both > 0 ? mpi->seconds / whole_of_both : 0;
  const double in_finalize = seconds_waited_in_finalize(profile);
  mpi->seconds -= known_or(kept * (waiting + transfer), -in_finalize);
  parts.insert(
      mpi, {{part::mpi_wait, kept * waiting + in_finalize}, {part::mpi_transfer, kept * transfer}});
  parts.insert(parts.begin(), {part::start_up, start_up - (all_no_core - no_core)});
  std::erase_if(parts, [](const AccountPart& each) { return !is_known(each.seconds); });
  return parts;
}

std::vector<AccountPart> measured_parts(const Profile& profile) {
  const Row run{profile};
  if (auto parts = parts_by_the_kernel(run); !parts.empty()) return parts;
  if (run.mean(metric::start_up_time) > 0)
    return {{part::start_up, run.mean(metric::start_up_time)}};
  if (const double seconds = seconds_starting_mpi(run); seconds > 0)
    return {{part::start_up, seconds}};
  return {};
}

}  // namespace

// The kernel tells on a core from waiting for one and from asleep, but not in which calls. The
// samples do.
std::vector<AccountPart> account_of(const TimeUse& use, const std::optional<SampledSleep>& seen) {
  const SampledSleep asleep = seen.value_or(SampledSleep{0, use.whole, use.whole});
  TimeLeft left{use.whole, use.on_core, use.no_core};
  const double all_mpi = left.take(use.in_mpi, asleep.in_mpi);
  const double mpi_io = use.in_mpi > 0 ? all_mpi * std::min(use.in_mpi_io / use.in_mpi, 1.0) : 0;
  const auto take_if_known = [&](double seconds, double thought_asleep) {
    return is_known(seconds) ? left.take(seconds, thought_asleep) : unknown;
  };
  const double other_io = take_if_known(use.in_files - use.in_mpi_io, asleep.in_file_calls);
  const double thread_wait = take_if_known(use.waiting_for_threads, asleep.in_openmp);
  const double beside_threads = std::min(left.asleep(), use.of_other_threads);
  return {{part::compute, left.on_core()},
          {part::mpi, all_mpi - mpi_io},
          {part::io, mpi_io + other_io},
          {part::thread_wait, thread_wait},
          {part::beside_threads, beside_threads},
          {part::no_core, use.no_core},
          {part::blocked, left.asleep() - beside_threads}};
}

std::vector<AccountPart> account_of(const Profile& profile) {
  std::vector<AccountPart> parts = measured_parts(profile);
  if (profile.run.shut_down_seconds > 0)
    parts.insert(parts.begin(), {part::shut_down, profile.run.shut_down_seconds});
  double rest = run_seconds(profile);
  for (AccountPart& each : parts) {
    each.seconds = std::min(std::max(each.seconds, 0.0), rest);
    rest -= each.seconds;
  }
  parts.push_back({part::rest, rest});
  return parts;
}

double seconds_of(const std::vector<AccountPart>& account, std::string_view name) {
  const auto found = std::ranges::find(account, name, &AccountPart::name);
  return found != account.end() ? found->seconds : unknown;
}

double mpi_seconds_of(const Profile& profile) {
  return seconds_in_calls_of_mpi(Row{profile}) + seconds_waited_in_finalize(profile);
}

}  // namespace flopwatch::impl
