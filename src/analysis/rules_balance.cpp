// Ranks that take longer than others, and those that wait for them.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/rules.hpp"

namespace flopwatch::impl::rules {
namespace {

// How a row's time is spread. Waiting evens it out, so where that is known it is left out.
struct Load {
  explicit Load(const Row& of_row)
      : row{of_row}, time{row[metric::time]}, flops{row[metric::flops]} {
    if (has_mpi_times(row)) leave_out_mpi();
    mean = known_or(time.sum / row.profile().ranks(), time.min);
  }

  void leave_out_mpi() {
    const bool is_binned = row.profile().bin_width > 1;
    without_mpi = true;
    if (is_binned && row.profile().knows(metric::time_outside_mpi)) {
      time = row[metric::time_outside_mpi];
      return;
    }
    std::vector<Bin> bins;
    for (const Bin& bin : row.cell().bins)
      bins.push_back({bin.first_rank, bin.ranks, {{metric::time, std::max(busy_time(bin), 0.0)}}});
    time = Cell::of_bins(std::move(bins))[metric::time];
    if (row.cell().ranks < row.profile().ranks()) time.min = 0;
    if (is_binned) time.max_rank = unknown_rank;
  }

  static double busy_time(const Bin& bin) {
    return bin.sums[metric::time] - bin.sums[metric::mpi_time];
  }

  // What evening it out would save.
  double excess() const { return time.max > 1.1 * mean ? time.max - mean : 0; }

  bool follows_the_flops() const {
    const bool some_have_more = !(flops.max < 1.1 * row.mean(metric::flops));
    return ratio_of(flops) > 1.2 && some_have_more && ratio_of(time) > 1.2;
  }

  // The median time, if one rank alone is well above it.
  std::optional<double> median_below_a_straggler() const {
    const auto& bins = row.cell().bins;
    if (row.profile().bin_width > 1 || bins.size() < 3 || row.cell().ranks < row.profile().ranks())
      return std::nullopt;
    std::vector<double> times(bins.size());
    std::transform(bins.begin(), bins.end(), times.begin(), busy_time);
    times.erase(std::max_element(times.begin(), times.end()));
    const double usual = median(times);
    const double second = *std::max_element(times.begin(), times.end());
    const bool alone = time.max > 1.25 * usual && second - usual < (time.max - usual) / 3;
    return alone ? std::optional{usual} : std::nullopt;
  }

  std::string slowest() const {
    return time.max_rank != unknown_rank ? fmt::format("rank {}", time.max_rank)
                                         : "the slowest rank";
  }

  std::string times() const {
    const double true_mean = time.sum / row.profile().ranks();
    return fmt::format("{} takes {} on {}, {}{} on the fastest.",
                       without_mpi ? "Outside MPI it" : "It", say::duration(time.max), slowest(),
                       is_known(true_mean) ? say::duration(true_mean) + " on average and " : "and ",
                       say::duration(time.min));
  }

  const Row& row;
  Spread time;
  Spread flops;
  double mean;
  bool without_mpi = false;
};

// Times alone differ by a few percent from one run to the next.
double beyond_noise(double seconds, const Row& row) {
  return seconds > 0.05 * Row{row.profile()}.seconds() ? seconds : 0;
}

double excess_from_work(const Row& row) {
  const Load load{row};
  return load.follows_the_flops() ? load.excess() : 0;
}

double excess_from_elsewhere(const Row& row) {
  const Load load{row};
  const bool stands_out = ratio_of(load.time) > 1.5 || load.median_below_a_straggler();
  return stands_out && !load.follows_the_flops() ? beyond_noise(load.excess(), row) : 0;
}

Finding uneven_work(const Subject& subject, const Load& load) {
  const Spread& flops = load.flops;
  const std::string most =
      flops.max_rank != unknown_rank ? fmt::format("rank {}", flops.max_rank) : "one rank";
  const std::string least =
      flops.min_rank != unknown_rank ? fmt::format("rank {}", flops.min_rank) : "another";
  const std::string split =
      flops.min > 0
          ? fmt::format("{} does {:.1f} times the flops of {}", most, ratio_of(flops), least)
          : fmt::format("{} does {} flops and {} none", most, say::number(flops.max), least);
  return subject.finding(
      load.row, load.excess(),
      fmt::format("The work of {} is split unevenly: {}.", say::place(load.row), split),
      load.times(),
      "Repartition so that the ranks get equal work, weighting rows or cells by what they cost.");
}

Finding uneven_time(const Subject& subject, const Load& load) {
  const std::string place = say::place(load.row);
  const bool has_flops = load.flops.max > 0;
  const bool same_flops = has_flops && ratio_of(load.flops) < 1.2;
  const std::string evidence = load.times() + (same_flops  ? " The flops are even."
                                               : has_flops ? ""
                                                           : " No flops are counted there.");

  if (const auto usual = load.median_below_a_straggler()) {
    return subject.finding(
        load.row, load.excess(),
        fmt::format("Rank {} straggles in {}: it takes {}, where the others take about {}.",
                    load.time.max_rank, place, say::duration(load.time.max), say::duration(*usual)),
        evidence,
        "See whether that rank has a job of its own, such as output. If not, check its node for a "
        "shared core or another process, and whether it moves in another run.");
  }
  if (load.mean < load.time.max / 4) {
    return subject.finding(
        load.row, load.excess(),
        fmt::format("A few ranks spend long in {}, and the rest must wait for them.", place),
        evidence,
        "Look for work that only some ranks do, such as reading a file or a serial step, and share "
        "it out.");
  }
  const bool may_be_waiting = !load.without_mpi && load.row.messages() > 0;
  return subject.finding(
      load.row, load.excess(),
      fmt::format("Ranks take unequal times in {}{}.", place, same_flops ? " for equal work" : ""),
      evidence,
      may_be_waiting
          ? "It sends messages, so the slow ranks are probably waiting for neighbours. Check the "
            "binding of ranks to cores and the network, and run again to rule out noise."
      : same_flops
          ? "Check the binding of ranks to cores and memory, and run again to rule out noise."
          : "Check whether the ranks have equal work there, and then their binding to cores.");
}

}  // namespace

bool has_mpi_times(const Row& row) {
  const Profile& profile = row.profile();
  return profile.run.counts_mpi && profile.knows(metric::mpi_time) &&
         (profile.total.bins.size() > 1 ||
          (profile.bin_width > 1 && profile.knows(metric::time_outside_mpi)));
}

bool waits_for_other_ranks(std::string_view event) {
  constexpr std::array<std::string_view, 14> starts{
      "VecNorm",          "VecDot",        "VecTDot",        "VecMDot",       "VecMTDot",
      "VecMax",           "VecMin",        "VecReduce",      "VecScatterEnd", "VecAssemblyBegin",
      "MatAssemblyBegin", "BuildTwoSided", "KSPGMRESOrthog", "SFSetUp"};
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return event.starts_with(start); }) ||
         event.ends_with("Barrier") || (event.starts_with("SF") && event.ends_with("End"));
}

bool has_uneven_work(const Subject& subject) {
  return std::any_of(subject.large.begin(), subject.large.end(), [&](const Row& row) {
    return !waits_for_other_ranks(row.event_name()) &&
           excess_from_work(row) > 0.03 * subject.stage.seconds();
  });
}

Result uneven_ranks(const Subject& subject) {
  std::vector<Row> rows = subject.large;
  if (!has_mpi_times(subject.stage))
    std::erase_if(rows, [](const Row& row) { return waits_for_other_ranks(row.event_name()); });

  // The stage stands for its events unless one of them accounts for it.
  const auto culprit = [&](double (*excess)(const Row&)) {
    const Row* event = innermost_of_the_worst(rows, excess);
    const double of_event = event != nullptr ? excess(*event) : 0;
    return excess(subject.stage) > 1.5 * of_event ? &subject.stage : event;
  };
  const Row* by_work = culprit(excess_from_work);
  const Row* otherwise = culprit(excess_from_elsewhere);
  if (by_work != nullptr &&
      (otherwise == nullptr || 2 * excess_from_work(*by_work) > excess_from_elsewhere(*otherwise)))
    return uneven_work(subject, Load{*by_work});
  return otherwise != nullptr ? Result{uneven_time(subject, Load{*otherwise})} : std::nullopt;
}

// The rank that arrives last waits least, so what the others take beyond that is waiting.
Result waiting(const Subject& subject) {
  const auto wait = [](const Row& row) {
    const Spread time = row[metric::time];
    const bool synchronises = has_mpi_times(row) ? row[metric::mpi_time].sum > time.sum / 2
                                                 : waits_for_other_ranks(row.event_name());
    return synchronises && ratio_of(time) > 1.5 && row.cell().ranks == row.profile().ranks()
               ? beyond_noise(row.mean(metric::time) - time.min, row)
               : 0;
  };
  const Row* row = innermost_of_the_worst(subject.large, wait);
  if (row == nullptr) return std::nullopt;
  const Spread time = (*row)[metric::time];
  return subject.finding(
      *row, wait(*row), fmt::format("Ranks wait for each other in {}.", say::place(*row)),
      fmt::format("It takes {} on average, but only {} on {}, which arrives last.",
                  say::duration(row->mean(metric::time)), say::duration(time.min),
                  time.min_rank != unknown_rank ? fmt::format("rank {}", time.min_rank)
                                                : "the fastest rank"),
      "The cause is uneven work before it, not the event itself. Put events around that work, or "
      "run with -log_sync to see the wait apart.");
}

}  // namespace flopwatch::impl::rules
