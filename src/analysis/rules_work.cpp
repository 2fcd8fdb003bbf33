// Work that is done in a costly way.

#include <algorithm>

#include "analysis/rules.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

Result gpu_copies(const StageContext& context) {
  const auto copies = [](const Row& row) {
    return row.mean(metric::copies_to_gpu) + row.mean(metric::copies_from_gpu);
  };
  const auto bytes = [](const Row& row) {
    return row.mean(metric::bytes_to_gpu) + row.mean(metric::bytes_from_gpu);
  };
  const auto cost = [&](const Row& row) {
    constexpr double seconds_per_copy = 10e-6;
    constexpr double bytes_per_second = 10e9;
    if (!(row.calls() >= 10 && copies(row) >= 0.9 * row.calls())) return 0.0;
    return std::fmin(copies(row) * seconds_per_copy + bytes(row) / bytes_per_second, row.seconds());
  };
  const Row* row = innermost_of_the_worst(context.events, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(
      *row, cost(*row),
      formatted("Data moves between the CPU and the GPU in every call of {}.", say::place(*row)),
      formatted("Each rank makes {} copies, {} in all, in {} calls. Their time is an estimate.",
                say::number(copies(*row)), say::bytes(bytes(*row)), say::number(row->calls())),
      "Keep the data on the GPU between calls. If the copies are for messages, use a GPU-aware "
      "MPI.");
}

Result left_on_the_cpu(const StageContext& context) {
  const auto on_gpu = [](const Row& row) { return row[metric::gpu_flops].sum > 0; };
  if (std::none_of(context.events.begin(), context.events.end(), on_gpu)) return std::nullopt;
  const auto cost = [&](const Row& row) {
    const double flops = row[metric::flops].sum;
    const bool computes =
        flops > 0.01 * context.stage[metric::flops].sum && !waits_for_other_ranks(row.event_name());
    return computes && row[metric::gpu_flops].sum == 0 ? row.seconds() : 0;
  };
  const Row* row = innermost_of_the_worst(context.large, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(*row, cost(*row),
                    formatted("The CPU does all the work of {}, while other events use the GPU.",
                              say::place(*row)),
                    formatted("None of its {} flops is counted on the GPU.",
                              say::number((*row)[metric::flops].sum)),
                    "Choose a type or method that has a GPU version, or port it.");
}

Result costly_callbacks(const StageContext& context) {
  // A time stepper's callbacks run inside the nonlinear solver's.
  for (const auto& names :
       {std::vector{"SNESFunctionEval", "SNESJacobianEval"},
        {"TSFunctionEval", "TSJacobianEval"},
        {"TaoObjectiveEval", "TaoGradientEval", "TaoObjGradEval", "TaoHessianEval"}}) {
    double seconds = 0;
    std::vector<std::string> parts;
    for (const char* name : names) {
      const Row* row = context.event(name);
      if (row == nullptr || !is_known(row->mean(metric::time))) continue;
      seconds += row->mean(metric::time);
      parts.push_back(formatted("{} takes {} in {} calls", name,
                                say::duration(row->mean(metric::time)), say::number(row->calls())));
    }
    const Row& solve =
        context.solve().mean(metric::time) >= seconds ? context.solve() : context.stage;
    if (!(seconds > 0.3 * solve.mean(metric::time) && seconds > 0.1 * context.run_seconds))
      continue;
    return finding_in(solve, seconds,
                      formatted("The program's own callbacks take {} of {}.",
                                say::share(seconds / solve.mean(metric::time)), say::place(solve)),
                      say::list(parts) + '.',
                      "Optimise them before tuning the solver, starting with events inside them.");
  }
  return std::nullopt;
}

double seconds_in(const StageContext& context, std::string_view event) {
  const Row* row = context.event(event);
  return row != nullptr ? row->seconds() : 0;
}

Result costly_multigrid_setup(const StageContext& context) {
  const double solves = seconds_in(context, "KSPSolve");
  const double products =
      std::max(seconds_in(context, "MatPtAP"),
               seconds_in(context, "MatPtAPSymbolic") + seconds_in(context, "MatPtAPNumeric"));
  if (!(solves > 0 && products > 2 * solves)) return std::nullopt;
  return finding_in(
      context.event_or_stage("MatPtAP"), products - solves,
      formatted("Setting up multigrid costs more than solving with it, in {}.",
                say::name(context.stage)),
      formatted("MatPtAP takes {}, and KSPSolve {}.", say::duration(products),
                say::duration(solves)),
      "Coarsen faster, so that the coarse operators stay sparse, or reuse the set-up between "
      "solves.");
}

// PCSetUp may or may not run inside KSPSolve. For a direct solver, it is meant to be the cost.
Result costly_setup(const StageContext& context) {
  if (costly_multigrid_setup(context)) return std::nullopt;
  const double solves = seconds_in(context, "KSPSolve");
  const double setup = seconds_in(context, "PCSetUp");
  const bool is_direct =
      seconds_in(context, "MatLUFactorNum") + seconds_in(context, "MatCholFctrNum") > setup / 2;
  if (is_direct || !(solves > 0 && setup > 0.6 * solves && setup > 0.25 * context.run_seconds))
    return std::nullopt;
  return finding_in(
      context.event_or_stage("PCSetUp"), setup,
      formatted("Setting up the preconditioner takes much of {}.", say::name(context.stage)),
      formatted("PCSetUp takes {}, and KSPSolve, which may include it, {}.", say::duration(setup),
                say::duration(solves)),
      "Reuse it between solves, as with -ksp_reuse_preconditioner, or try one that is cheaper to "
      "build.");
}

Result outside_the_solvers(const RunContext& context) {
  const Row& run = context.run;
  double solving = 0;
  std::optional<Row> longest;  // of the events without flops that no solver can hold
  for (const StageContext& stage : context.stages) {
    const double in_solver = stage.solve().is_event() ? stage.solve().seconds() : 0;
    solving += in_solver;
    for (const Row& event : stage.large) {
      const bool is_apart =
          !event.is_mpi_call() && event.seconds() > in_solver && event[metric::flops].max == 0;
      if (is_apart && event.seconds() > (longest ? longest->seconds() : 0.1 * run.seconds()))
        longest = event;
    }
  }
  if (!longest || !(solving > 0 && solving < 0.4 * run.seconds())) return std::nullopt;
  return finding_in(
      *longest, longest->seconds(),
      formatted("Only {} of the run is in the solvers.", say::share(solving / run.seconds())),
      formatted("Of the rest, {} takes the most, and counts no flops.", say::place(*longest)),
      "Tuning the solver will gain little. Start with that event: do it once, or save its result "
      "for the next run.");
}

}  // namespace

Rules work_rules() {
  return {
      {"gpu-copies", gpu_copies},
      {"left-on-cpu", left_on_the_cpu},
      {"multigrid-set-up", costly_multigrid_setup},
      {"preconditioner-set-up", costly_setup},
      {"callbacks", costly_callbacks, Priority::by_stake, Overlap::symptom},
      {"outside-solvers", outside_the_solvers},
  };
}

}  // namespace flopwatch::impl::rules
