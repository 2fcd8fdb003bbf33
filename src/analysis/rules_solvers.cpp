// What PETSc's events say of its solvers.

#include <algorithm>

#include "analysis/rules.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

double seconds_in_kind(const StageContext& context, EventKind kind) {
  double seconds = 0;
  for (const Row& row : context.events_of_kind(kind))
    seconds += context.mean_seconds(row.event_name());
  return seconds;
}

// A stage's linear solves. Times are means over ranks.
struct LinearSolver {
  explicit LinearSolver(const StageContext& context)
      : solve{context.event("KSPSolve")},
        set_up{context.event("PCSetUp")},
        setting_up{context.mean_seconds("PCSetUp")},
        iterating{context.mean_seconds("KSPSolve")},
        factoring{seconds_in_kind(context, EventKind::factorisation)} {
    const auto calls = [&](std::string_view name) {
      return context.event(name) != nullptr ? context.event(name)->calls() : unknown;
    };
    if (set_up != nullptr && iterating >= 0.9 * (setting_up + context.mean_seconds("PCApply")))
      iterating = std::max(iterating - setting_up, context.mean_seconds("PCApply"));
    // An event counts only its outermost calls, so an inner solver adds to at most one of these.
    double all = std::fmin(calls("PCApply") - calls("KSPSolve"), calls("MatMult"));
    if (calls("KSPGMRESOrthog") > 0.9 * all) all = std::min(all, calls("KSPGMRESOrthog"));
    // BiCGStab applies both twice in an iteration.
    if (calls("VecDotNorm2") > 0.45 * all) all = std::min(all, calls("VecDotNorm2"));
    iterations = all / calls("KSPSolve");
    // PETSc gives an incomplete LU's numeric part the name of the complete one's.
    if (context.event("MatILUFactorSym") != nullptr || context.event("MatICCFactorSym") != nullptr)
      factoring = 0;
  }

  bool is_direct() const { return factoring > setting_up / 2 && !(iterations > 5); }
  bool is_set_up_again() const {
    return set_up != nullptr && solve != nullptr && solve->calls() > 1 &&
           set_up->calls() >= solve->calls();
  }

  const Row* solve;  // both may be null
  const Row* set_up;
  double setting_up;
  double iterating;
  double factoring;
  double iterations = unknown;  // in a solve
};

// A good preconditioner needs a few dozen. The stake is the time of those beyond.
Result many_iterations(const StageContext& context) {
  constexpr double few = 30;
  constexpr double petscs_limit = 10'000;
  const LinearSolver solver{context};
  if (!(solver.iterations >= 100 && solver.iterating > 0.2 * context.run_seconds) ||
      context.mean_seconds("PCApply") > 1.1 * context.mean_seconds("KSPSolve"))
    return std::nullopt;
  const bool has_levels = context.events_of_kind(EventKind::grid_transfer).size() >= 2;
  const bool lacks_levels = !has_levels && !context.events_of_kind(EventKind::coarsening).empty();
  Finding finding = finding_in(
      *solver.solve, solver.iterating * (1 - few / solver.iterations),
      formatted("The linear solver converges slowly{}: {} iterations a solve.",
                context.stage.profile().stages.size() > 1 ? " in " + say::name(context.stage) : "",
                say::whole(std::llround(solver.iterations))),
      formatted("The iterations of {} solve{} take {}. At most those beyond {} a solve could be "
                "saved, and a stronger preconditioner costs more for each.{}{}",
                say::number(solver.solve->calls()), solver.solve->calls() == 1 ? "" : "s",
                say::duration(solver.iterating), few,
                lacks_levels ? " The multigrid has built no coarse level." : "",
                std::abs(solver.iterations - petscs_limit) < 0.04 * petscs_limit
                    ? " That is PETSc's default limit, so the solves may not have converged."
                    : ""),
      lacks_levels ? "Find out with -ksp_view why it does not coarsen, starting with a lower "
                     "-pc_gamg_threshold."
      : has_levels ? "Check the multigrid's levels and smoothers with -ksp_view, and give it the "
                     "near null space. Check that the tolerance is no tighter than needed."
                   : "Try a stronger preconditioner, such as -pc_type gamg or hypre for an "
                     "elliptic problem. -ksp_converged_reason shows how each solve ends.");
  finding.metric = metric::count;
  return finding;
}

Result costly_factorisation(const StageContext& context) {
  const LinearSolver solver{context};
  if (!solver.is_direct() || !(solver.factoring > 0.25 * context.run_seconds)) return std::nullopt;
  const Row row = std::ranges::max(context.events_of_kind(EventKind::factorisation), {},
                                   [](const Row& each) { return known_or(each.seconds(), 0); });
  const bool is_symbolic = row.event_name().ends_with("Sym");
  return finding_in(
      row, solver.factoring, "Factoring the matrix is the direct solver's cost.",
      formatted(
          "It takes {}, of which {} is in {}.{}", say::duration(solver.factoring),
          say::duration(context.mean_seconds(row.event_name())), say::place(row),
          solver.iterating > 0 ? " Solving takes " + say::duration(solver.iterating) + '.' : ""),
      row.calls() > 1 ? "It is factored again and again. If the matrix changes little, keep the "
                        "factors as a preconditioner, as with -ksp_reuse_preconditioner."
      : is_symbolic ? "Most of it is the ordering and analysis. Try another ordering or a parallel "
                      "analysis, or an iterative solver."
                    : "Try a better ordering, another -pc_factor_mat_solver_type, a tuned BLAS, or "
                      "an iterative solver.");
}

struct SetUpPart {
  double seconds = 0;
  std::string evidence{};
  std::string advice{};
};

SetUpPart costliest_part_of_multigrid(const StageContext& context) {
  std::vector<Row> coarsening = context.events_of_kind(EventKind::coarsening);
  const double products =
      std::max(context.mean_seconds("MatPtAP"),
               context.mean_seconds("MatPtAPSymbolic") + context.mean_seconds("MatPtAPNumeric"));
  double squaring = context.mean_seconds("MatTrnMatMult");
  for (const Row& row : coarsening) {
    if (row.event_name().starts_with("PCGAMG Squ"))
      squaring += context.mean_seconds(row.event_name());
  }
  if (squaring == 0 && products == 0) return {};
  if (squaring > products / 2)
    return {
        squaring,
        formatted(" Of GAMG's set-up, squaring the graph takes {}, and the coarse operators {}.",
                  say::duration(squaring), say::duration(products)),
        "Let GAMG coarsen without squaring the graph, with -pc_gamg_aggressive_square_graph false, "
        "or in older versions -pc_gamg_square_graph 0."};
  return {products,
          formatted(" Of that, the multigrid's coarse operators take {}.", say::duration(products)),
          "Coarsen faster, so that the coarse operators stay sparse, as with "
          "-pc_gamg_aggressive_coarsening or -pc_gamg_threshold."};
}

Result costly_set_up(const StageContext& context, bool of_multigrid) {
  const LinearSolver solver{context};
  const SetUpPart part = costliest_part_of_multigrid(context);
  if (solver.is_direct() || (part.seconds > 0) != of_multigrid ||
      !(solver.setting_up > std::max(solver.iterating, 0.15 * context.run_seconds)))
    return std::nullopt;
  const bool repeats = solver.is_set_up_again();
  // Multigrid is meant to spend a while on one set-up.
  if (of_multigrid && !repeats &&
      !(part.seconds > std::max(solver.iterating / 2, 0.15 * context.run_seconds)))
    return std::nullopt;
  return finding_in(
      *solver.set_up,
      repeats        ? solver.setting_up * (1 - 1 / solver.solve->calls())
      : of_multigrid ? part.seconds
                     : solver.setting_up,
      formatted("Setting up {} costs more than solving with it, in {}.",
                of_multigrid ? "multigrid" : "the preconditioner", say::name(context.stage)),
      formatted(
          "PCSetUp takes {} in {} call{}{}.{}", say::duration(solver.setting_up),
          say::number(solver.set_up->calls()), solver.set_up->calls() == 1 ? "" : "s",
          solver.iterating > 0 ? ", and the iterations " + say::duration(solver.iterating) : "",
          part.evidence),
      repeats ? "It is built anew for each solve. If the matrix changes little, keep it with "
                "-ksp_reuse_preconditioner, or in a nonlinear solver -snes_lag_preconditioner."
      : of_multigrid ? part.advice
                     : "Try a preconditioner that is cheaper to build, or less fill.");
}

std::string sentence_on_communication(double seconds, double working) {
  return working < 0.9 * seconds
             ? formatted(" Of that, {} is communication, which the stake leaves out.",
                         say::duration(seconds - working))
             : "";
}

// A time stepper's callbacks run inside the nonlinear solver's, so only one family counts.
Result costly_callbacks(const StageContext& context) {
  const std::vector<Row> callbacks = context.events_of_kind(EventKind::callback);
  for (const std::string_view family : {"SNES", "TS", "Tao"}) {
    double seconds = 0;
    double working = 0;
    std::vector<std::string> parts;
    for (const Row& row : callbacks) {
      if (!row.event_name().starts_with(family) || !is_known(row.mean(metric::time))) continue;
      seconds += row.mean(metric::time);
      working += context.seconds_of_work(row);
      parts.push_back(formatted("{} takes {} in {} calls", row.event_name(),
                                say::duration(row.mean(metric::time)), say::number(row.calls())));
    }
    const Row& solve =
        context.solve().mean(metric::time) >= seconds ? context.solve() : context.stage;
    if (!(seconds > 0.3 * solve.mean(metric::time) && seconds > 0.1 * context.run_seconds))
      continue;
    const bool is_explicit = family == "TS" && context.event("KSPSolve") == nullptr;
    return finding_in(
        solve, working,
        formatted("The program's own callbacks take {} of {}.",
                  say::share(seconds / solve.mean(metric::time)), say::place(solve)),
        say::list(parts) + '.' + sentence_on_communication(seconds, working),
        is_explicit ? "The time stepping is explicit, so those are its cost. Optimise them, "
                      "starting with the events inside them, or take fewer and longer steps."
                    : "Optimise them before tuning the solver, starting with events inside them.");
  }
  return std::nullopt;
}

// With their set-up. Explicit time stepping does not count.
double seconds_in_solvers(const StageContext& context) {
  const LinearSolver solver{context};
  if (solver.solve == nullptr && solver.set_up == nullptr) return 0;
  return std::max(context.solve().is_event() ? context.solve().seconds() : 0,
                  solver.iterating + solver.setting_up);
}

Result outside_the_solvers(const RunContext& context) {
  const Row& run = context.run;
  double solving = 0;
  double working = 0;
  std::optional<Row> longest;  // of the events without flops that no solver can hold
  for (const StageContext& stage : context.stages) {
    const double in_solver = seconds_in_solvers(stage);
    solving += in_solver;
    for (const Row& event : stage.large) {
      const bool is_apart = !event.is_mpi_call() && event.seconds() > in_solver &&
                            event[metric::flops].max == 0 && !stage.runs_inside_another(event) &&
                            !waits_for_other_ranks(event.event_name());
      if (is_apart && event.seconds() > (longest ? longest->seconds() : 0.1 * run.seconds()))
        std::tie(longest, working) = std::pair{event, stage.seconds_of_work(event)};
    }
  }
  if (!longest || !(solving > 0 && solving < 0.4 * run.seconds())) return std::nullopt;
  return finding_in(
      *longest, working,
      formatted("Only {} of the run is in the solvers and their set-up.",
                say::share(solving / run.seconds())),
      formatted("Of the other events that count no flops, {} takes most, {}.", say::place(*longest),
                say::duration(longest->seconds())) +
          sentence_on_communication(known_or(longest->mean(metric::time), working), working),
      "Start with that event, and not with the solver: do it less often, or save its result for "
      "the next run.");
}

// Even from main memory, one core of any recent machine adds vectors ten times as fast.
Result slow_machine(const RunContext& context) {
  constexpr double crawling = 50e6;
  if (context.profile.run.debug_build ||
      seconds_of(context.account, part::no_core) > 0.1 * context.run.seconds())
    return std::nullopt;
  std::optional<Row> longest;
  for (const StageContext& stage : context.stages) {
    const Row* const row = stage.event("VecAXPY");
    if (row != nullptr && row->seconds() > (longest ? longest->seconds() : 0.1)) longest = *row;
  }
  if (!longest) return std::nullopt;
  const Spread flops = (*longest)[metric::flops];
  const double rate = flops.max / longest->seconds();
  if (!(rate < crawling && longest->calls() >= 10 && flops.max > 1e5 * longest->calls()))
    return std::nullopt;
  const double ratio = ratio_of((*longest)[metric::time]);
  return finding_in(
      *longest, unknown, "Even the simplest arithmetic crawls, so suspect the machine.",
      formatted("VecAXPY sends no message, but makes only {} flop/s on the slowest rank{}.",
                say::number(rate),
                ratio > 1.5 && ratio_of(flops) < 1.2
                    ? formatted(", and its times differ {:.1f} times at equal flops", ratio)
                    : ""),
      "Check that each rank has a core of its own, that no library starts threads beside it, and "
      "that the node does not swap. Then measure again.");
}

}  // namespace

Rules solver_rules() {
  constexpr auto by_stake = Priority::by_stake;
  return {
      {"slow-machine", slow_machine, Priority::first},
      {"many-iterations", many_iterations, by_stake, from::everything},
      {"factorisation", costly_factorisation, by_stake, from::work},
      {"multigrid-set-up", +[](const StageContext& stage) { return costly_set_up(stage, true); },
       by_stake, from::everything},
      {"preconditioner-set-up",
       +[](const StageContext& stage) { return costly_set_up(stage, false); }, by_stake,
       from::work},
      {"callbacks", costly_callbacks, by_stake, from::work},
      {"outside-solvers", outside_the_solvers, by_stake, from::work},
  };
}

}  // namespace flopwatch::impl::rules
