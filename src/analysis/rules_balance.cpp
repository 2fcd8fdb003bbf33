// Ranks that take longer than others, and those that wait for them.

#include <algorithm>

#include "analysis/mpi_time.hpp"
#include "analysis/rules.hpp"
#include "analysis/waiting.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

// How a row's time is spread. Waiting evens it out, so where that is known it is left out.
struct Load {
  explicit Load(const Row& of_row)
      : row{of_row},
        without_mpi{has_mpi_times(row)},
        time{without_mpi ? time_outside_mpi(row) : row[metric::time]},
        flops{row[metric::flops]},
        mean{known_or(time.sum / row.profile().ranks(), time.min)} {}

  // What evening it out would save.
  double excess() const { return time.max > 1.1 * mean ? time.max - mean : 0; }

  bool has_even_flops() const { return flops.max > 0 && ratio_of(flops) < 1.2; }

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
    std::transform(bins.begin(), bins.end(), times.begin(), seconds_outside_mpi);
    times.erase(std::max_element(times.begin(), times.end()));
    const double usual = median(times);
    const double second = *std::max_element(times.begin(), times.end());
    const bool alone = time.max > 1.25 * usual && second - usual < (time.max - usual) / 3;
    return alone ? std::optional{usual} : std::nullopt;
  }

  // Without each rank's figures, a mean near the least shows that the slow ones are few.
  bool has_few_slow_ranks() const {
    return row.profile().bin_width > 1 && mean - time.min < (time.max - time.min) / 5 &&
           mean > time.max / 4;
  }

  std::string absent_ranks() const {
    const std::int32_t absent = row.profile().ranks() - row.cell().ranks;
    if (absent == 0) return row[metric::count].min == 0 ? " Some ranks never ran it." : "";
    if (row.profile().bin_width > 1) return formatted(" {} of the ranks never ran it.", absent);
    RankSet ranks;
    for (const Bin& bin : row.profile().total.bins) {
      if (!std::ranges::binary_search(row.cell().bins, bin.first_rank, {}, &Bin::first_rank))
        ranks.add(bin.first_rank, bin.first_rank);
    }
    return formatted(" It never ran on {}.", say::ranks(ranks));
  }

  std::string slowest() const {
    return time.max_rank != unknown_rank ? formatted("rank {}", time.max_rank) : "the slowest rank";
  }

  std::string times() const {
    const double true_mean = time.sum / row.profile().ranks();
    const std::string most = formatted("{} takes {} on {}", without_mpi ? "Outside MPI it" : "It",
                                       say::duration(time.max), slowest());
    const std::string average = is_known(true_mean) ? say::duration(true_mean) + " on average" : "";
    if (const std::string absent = absent_ranks(); !absent.empty())
      return most + (average.empty() ? "" : ", and " + average) + '.' + absent;
    return formatted("{}, {}and {} on the fastest.", most, average.empty() ? "" : average + ' ',
                     say::duration(time.min));
  }

  Finding finding(std::string what, std::string evidence, std::string advice) const {
    Finding found = finding_in(row, excess(), std::move(what), std::move(evidence),
                               std::move(advice), time.max_rank);
    if (without_mpi) found.metric = metric::time_outside_mpi;
    if (tells_waiting(row.profile())) found.function = latest_function(row);
    return found;
  }

  const Row& row;
  bool without_mpi;
  Spread time;
  Spread flops;
  double mean;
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

// Without flops to go by, but with the waiting that it causes.
double excess_that_is_awaited(const Row& row) {
  const Load load{row};
  return ratio_of(load.time) > 1.2 ? beyond_noise(load.excess(), row) : 0;
}

Finding uneven_work(const Load& load) {
  const Spread& flops = load.flops;
  const std::string most =
      flops.max_rank != unknown_rank ? formatted("rank {}", flops.max_rank) : "one rank";
  const std::string least =
      flops.min_rank != unknown_rank ? formatted("rank {}", flops.min_rank) : "another";
  const std::string split =
      flops.min > 0
          ? formatted("{} does {:.1f} times the flops of {}", most, ratio_of(flops), least)
          : formatted("{} does {} flops and {} none", most, say::number(flops.max), least);
  Finding finding = load.finding(
      formatted("The work of {} is split unevenly: {}.", say::place(load.row), split), load.times(),
      "Repartition so that the ranks get equal work, weighting rows or cells by what they cost.");
  finding.metric = metric::flops;
  finding.ranks = {};
  if (flops.max_rank != unknown_rank) finding.ranks.add(flops.max_rank, flops.max_rank);
  return finding;
}

std::string times_and_flops(const Load& load) {
  return load.times() + (load.has_even_flops() ? " The flops are even."
                         : load.flops.max > 0  ? ""
                                               : " No flops are counted there.");
}

Finding straggler(const Load& load) {
  const std::optional<double> usual = load.median_below_a_straggler();
  return load.finding(
      usual ? formatted("Rank {} straggles in {}: it takes {}, where the others take about {}.",
                        load.time.max_rank, say::place(load.row), say::duration(load.time.max),
                        say::duration(*usual))
            : formatted("A few ranks are slow in {}, and most are near the fastest.",
                        say::place(load.row)),
      times_and_flops(load),
      "Look for a job that only the slow rank has, such as output. If there is none, check its "
      "node for a shared core or another process, and whether it moves in another run.");
}

Finding few_busy_ranks(const Load& load) {
  return load.finding(formatted("A few ranks spend long in {}, and the rest must wait for them.",
                                say::place(load.row)),
                      times_and_flops(load),
                      "Look for work that only some ranks do, such as reading a file or a serial "
                      "step, and share it out.");
}

Finding uneven_time(const Load& load) {
  const bool may_be_waiting = !load.without_mpi && load.row.messages() > 0;
  return load.finding(
      formatted("Ranks take unequal times in {}{}.", say::place(load.row),
                load.has_even_flops() ? " for equal work" : ""),
      times_and_flops(load),
      may_be_waiting
          ? "It sends messages, so the slow ranks are probably waiting for neighbours. Check the "
            "binding of ranks to cores and the network, and run again to rule out noise."
      : load.has_even_flops()
          ? "Check the binding of ranks to cores and memory, and run again to rule out noise."
          : "Check whether the ranks have equal work there, and then their binding to cores.");
}

// For ranks that never meet before MPI_Finalize, so that none is seen to be late.
std::string_view most_uneven_function(const Stacks& stacks) {
  const auto excess = [&](const Scope& scope) {
    const bool is_named = scope.kind == ScopeKind::function || scope.kind == ScopeKind::python;
    return is_named ? scope.seconds.max - scope.seconds.sum / stacks.ranks : 0;
  };
  const auto most = std::ranges::max_element(stacks.scopes, {}, excess);
  return most != stacks.scopes.end() && excess(*most) > 0 ? most->name : std::string_view{};
}

Result lasting_lateness(const StageContext& context) {
  if (!context.imbalance || context.imbalance->kind != Imbalance::Kind::lasting_lateness)
    return std::nullopt;
  const Load load{context.imbalance->row};
  const std::string lateness = lateness_text(context.stage);
  Finding finding =
      load.finding(formatted("The same ranks take longer{}, {} most of all.",
                             load.row.is_event() || context.stage.profile().stages.size() > 1
                                 ? " in " + say::place(load.row)
                                 : "",
                             load.slowest()),
                   load.times() + (lateness.empty() ? "" : ' ' + lateness),
                   "Share that work out more evenly. If it is even already, check whether those "
                   "ranks have slower cores or memory.");
  if (finding.function.empty() || !explains_waiting(context.stage))
    finding.function = most_uneven_function(context.stage.profile().stacks);
  return finding;
}

template <Imbalance::Kind kind, Finding (*describe)(const Load&)>
Result if_imbalance_is(const StageContext& context) {
  if (!context.imbalance || context.imbalance->kind != kind) return std::nullopt;
  return describe(Load{context.imbalance->row});
}

bool can_compare_ranks(const StageContext& context) {
  return context.is_parallel() && !has_snapshots_of_different_ages(context.stage.profile());
}

// The rank that arrives last waits least, so what the others take beyond that is waiting.
Result waiting(const StageContext& context) {
  const Profile& profile = context.stage.profile();
  if (!can_compare_ranks(context) || tells_waiting(profile)) return std::nullopt;
  const auto wait = [](const Row& row) {
    const Spread time = row[metric::time];
    const bool synchronises = has_mpi_times(row) ? row[metric::mpi_time].sum > time.sum / 2
                                                 : waits_for_other_ranks(row.event_name());
    return synchronises && ratio_of(time) > 1.5 && row.cell().ranks == row.profile().ranks()
               ? beyond_noise(row.mean(metric::time) - time.min, row)
               : 0;
  };
  const Row* row = innermost_of_the_worst(context.large, wait);
  if (row == nullptr) return std::nullopt;
  const Spread time = (*row)[metric::time];
  return finding_in(
      *row, wait(*row), formatted("Ranks wait for each other in {}.", say::place(*row)),
      formatted(
          "It takes {} on average, but only {} on {}, which arrives last.",
          say::duration(row->mean(metric::time)), say::duration(time.min),
          time.min_rank != unknown_rank ? formatted("rank {}", time.min_rank) : "the fastest rank"),
      formatted("The cause is uneven work before it, not the event itself. {}",
                profile.run.producer == "PETSc"
                    ? "Run with PETSc's -log_sync to see the wait apart, or under 'flopwatch run' "
                      "to see who was late, and doing what."
                    : "Run under 'flopwatch run', or with -log_waits, to see who was late."),
      time.min_rank);
}

}  // namespace

bool has_uneven_work(const StageContext& context) {
  return std::any_of(context.large.begin(), context.large.end(), [&](const Row& row) {
    return !waits_for_other_ranks(row.event_name()) &&
           excess_from_work(row) > 0.03 * context.stage.seconds();
  });
}

// Flops say nothing of code that counts none, as a stage's own may beside events that do.
bool counts_no_flops(const Row* late, const Row& stage, const std::vector<Row>& events) {
  const auto has_flops = [](const Row& row) { return row[metric::flops].max > 0; };
  if (late == nullptr) return stage[metric::flops].max == 0;
  return (*late)[metric::flops].max == 0 ||
         (!late->is_event() && std::ranges::any_of(events, has_flops));
}

std::optional<Imbalance> imbalance_in(const StageContext& context) {
  if (!can_compare_ranks(context)) return std::nullopt;
  std::vector<Row> rows = context.large;
  if (!has_mpi_times(context.stage))
    std::erase_if(rows, [](const Row& row) { return waits_for_other_ranks(row.event_name()); });

  // The stage stands for its events unless one of them accounts for it.
  const auto culprit = [&](double (*excess)(const Row&)) {
    const Row* event = innermost_of_the_worst(rows, excess);
    const double of_event = event != nullptr ? excess(*event) : 0;
    return excess(context.stage) > 1.5 * of_event ? &context.stage : event;
  };
  const Row* by_work = culprit(excess_from_work);
  const Row* otherwise = culprit(excess_from_elsewhere);
  if (by_work != nullptr &&
      (otherwise == nullptr || 2 * excess_from_work(*by_work) > excess_from_elsewhere(*otherwise)))
    return Imbalance{Imbalance::Kind::work, *by_work};
  if (tells_waiting(context.stage.profile())) {
    if (waits_one_way(context.stage)) return std::nullopt;
    const Row* const late = culprit(excess_that_is_awaited);
    if (counts_no_flops(late, context.stage, rows)) {
      if (late == nullptr || Load{context.stage}.time.max - Load{context.stage}.mean <
                                 excess_that_is_awaited(*late) / 2)
        return std::nullopt;
      return Imbalance{Imbalance::Kind::lasting_lateness, *late};
    }
  }
  if (otherwise == nullptr) return std::nullopt;
  const Load load{*otherwise};
  if (load.median_below_a_straggler() || load.has_few_slow_ranks())
    return Imbalance{Imbalance::Kind::straggler, load.row};
  const bool most_are_idle = load.mean < load.time.max / 4;
  return Imbalance{most_are_idle ? Imbalance::Kind::few_busy_ranks : Imbalance::Kind::time,
                   load.row};
}

Rules balance_rules() {
  using Kind = Imbalance::Kind;
  const auto effect = [](std::string_view id, Rule::OfStage find) {
    return Rule{id, find, Priority::by_stake, from::waiting, Causality::effect};
  };
  return {
      {"uneven-work", if_imbalance_is<Kind::work, uneven_work>, Priority::by_stake, from::waiting},
      effect("uneven-work", lasting_lateness),
      effect("straggler", if_imbalance_is<Kind::straggler, straggler>),
      effect("few-busy-ranks", if_imbalance_is<Kind::few_busy_ranks, few_busy_ranks>),
      effect("uneven-time", if_imbalance_is<Kind::time, uneven_time>),
      {"waiting", waiting, Priority::by_stake, from::waiting, Causality::symptom},
  };
}

}  // namespace flopwatch::impl::rules
