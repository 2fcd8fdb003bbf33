// Runs that are held back by their messages.

#include <algorithm>
#include <functional>

#include "analysis/mpi_time.hpp"
#include "analysis/rules.hpp"
#include "analysis/waiting.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

// Of a stage. The second is known to be the network's, with no waiting in it.
constexpr double most_communication = 0.3;
constexpr double most_transfer = 0.1;

// Mean seconds, and the events that they are in.
struct CommunicationTime {
  double seconds = 0;
  std::vector<std::string> parts;
};

// What an event spends communicating, as a mean over ranks. Where that was not measured, its
// arithmetic is taken to run as fast as VecAXPY's. With uneven work, it is the least of any rank:
// the others are only waiting for that one.
double communication_in(const Row& row, const StageContext& context, bool is_uneven) {
  if (row.profile().knows(metric::mpi_time) && row.profile().run.counts_mpi && !is_uneven)
    return row.mean(metric::mpi_time);
  const Row* axpy = context.event("VecAXPY");
  const double seconds_per_flop =
      axpy != nullptr
          ? axpy->seconds() / known_or((*axpy)[metric::flops].max, axpy->mean(metric::flops))
          : 0;
  const double flops = known_or(row[metric::flops].max, row.mean(metric::flops));
  const double arithmetic = row.event_name().ends_with("End") || std::isinf(seconds_per_flop)
                                ? 0
                                : seconds_per_flop * flops;
  return (is_uneven ? row[metric::time].min : row.mean(metric::time)) - arithmetic;
}

// None of the events may include another.
CommunicationTime communication_in(const StageContext& context, const std::vector<Row>& events) {
  const bool is_uneven = has_uneven_work(context);
  CommunicationTime total;
  for (const Row& row : events) {
    const double seconds = communication_in(row, context, is_uneven);
    if (!(seconds > 0)) continue;
    total.seconds += seconds;
    if (seconds > 0.02 * context.stage.seconds())
      total.parts.push_back(formatted("{} in {}", say::duration(seconds), row.event_name()));
  }
  return total;
}

bool is_all_to_all(const Row& row) {
  return row.is_mpi_call() && (row.event_name().starts_with("MPI_Alltoall") ||
                               row.event_name().starts_with("MPI_Ialltoall"));
}

// `most` is the event with most of the communication.
std::string advice_on_communication(const StageContext& context, const Row& most) {
  constexpr double large_bytes = 1e5;
  const double calls = std::max(most.messages(), known_or(most[metric::reductions].sum, 0));
  const bool is_large = most.bytes_moved() > large_bytes * std::max(calls, most[metric::count].sum);
  const bool are_collectives = most[metric::reductions].sum > most.messages() ||
                               petsc_event(most.event_name()).kind == EventKind::reduction;
  if (is_all_to_all(most))
    return "All-to-alls, as in a distributed FFT, cost more the more ranks share them. Spread each "
           "such problem over fewer ranks, and let groups of ranks work on independent ones side "
           "by side. Many programs have an option for such pools or task groups.";
  if (is_large)
    return "Move less data: only what the other ranks need, and only when it has changed. Or "
           "overlap the exchange with computation.";
  if (!are_collectives)
    return "Give each rank more work by using fewer ranks, or overlap the exchange with "
           "computation. Check the partition, and the network.";
  if (context.mean_seconds("KSPSolve") > most.mean(metric::time) / 2)
    return "Give each rank more work by using fewer ranks, or make fewer reductions: a stronger "
           "preconditioner needs fewer iterations, and a pipelined Krylov method hides them.";
  return "Give each rank more work by using fewer ranks, or make the collectives fewer, smaller or "
         "among fewer ranks. Check the network.";
}

Finding bound_finding(const StageContext& context, const Row& solve, double seconds,
                      std::string evidence, const Row& most) {
  return finding_in(
      solve, seconds,
      formatted("Communication takes {} of {}.",
                say::share(std::min(seconds / solve.mean(metric::time), 1.0)), say::place(solve)),
      std::move(evidence), advice_on_communication(context, most));
}

// The program's functions that make these calls of MPI.
std::vector<CodePlace> callers_of(const std::vector<Row>& calls) {
  const Stacks& stacks = calls.front().profile().stacks;
  return places_of(stacks, [&](const StackNode& node) {
    const Scope& scope = stacks.scope_of(node);
    const bool is_one =
        scope.kind == ScopeKind::mpi && std::ranges::count(calls, scope.name, &Row::event_name) > 0;
    return is_one ? node.own.seconds : 0;
  });
}

bool is_mpi_io(const Row& event) {
  return event.is_mpi_call() && event.event_name().starts_with("MPI_File_");
}

// Imbalance does not delay the busiest rank, so its time in MPI is the cost of communicating.
Result bound_by_mpi_time(const StageContext& context) {
  const Row& stage = context.stage;
  double least = stage[metric::mpi_time].min;
  double in_files = 0;
  for (const Row& event : context.events) {
    least -= starts_mpi(event.event_name()) ? event.seconds() : 0;
    if (is_mpi_io(event)) in_files += event.mean(metric::time);
  }
  least -= known_or(stage.mean(metric::mpi_io_time), in_files);
  if (!(least > most_communication * stage.seconds())) return std::nullopt;
  std::string evidence = formatted(
      "Every rank spends at least {} inside MPI, in {} call{} on average.", say::duration(least),
      say::number(stage.mean(metric::mpi_calls)), stage.mean(metric::mpi_calls) == 1 ? "" : "s");
  const Row* most = innermost_of_the_worst(context.large, [](const Row& row) {
    if (starts_mpi(row.event_name()) || is_mpi_io(row)) return 0.0;
    return row.mean(metric::mpi_time) - known_or(row.mean(metric::mpi_io_time), 0);
  });
  if (most != nullptr)
    evidence += formatted(" Of their mean, {} is in {}.",
                          say::duration(most->mean(metric::mpi_time)), say::name(*most));
  Finding finding = bound_finding(context, stage, least, evidence, most != nullptr ? *most : stage);
  finding.what = formatted("Even the busiest rank communicates for {} of {}.",
                           say::share(std::min(least / stage.seconds(), 1.0)), say::name(stage));
  finding.metric = metric::mpi_time;
  return finding;
}

Result bound_by_transfer(const StageContext& context) {
  const Row& stage = context.stage;
  const auto transfer = [](const Row& row) { return row.mean(metric::mpi_transfer_time); };
  double seconds = network_seconds(stage);
  const Row* costliest = innermost_of_the_worst(context.large, transfer);
  if (!(seconds > most_transfer * stage.seconds())) {
    // An all-to-all is worth naming earlier, since its cost grows with the ranks. What even the
    // busiest rank spends in it would go with it.
    const auto cost = [](const Row& row) {
      return is_all_to_all(row)
                 ? std::min(row[metric::time].min, 2 * row.mean(metric::mpi_transfer_time))
                 : 0;
    };
    costliest = innermost_of_the_worst(context.large, cost);
    if (costliest == nullptr || !(cost(*costliest) > 0.05 * context.run_seconds))
      return std::nullopt;
    seconds = cost(*costliest);
  }
  const Row& most = costliest != nullptr ? *costliest : stage;
  const double bytes = most.bytes_moved() / stage.profile().ranks();
  Finding finding = finding_in(
      most, seconds,
      most.is_event() && transfer(most) > transfer(stage) / 2
          ? formatted("Time goes to moving data between ranks, mostly in {}.", say::place(most))
          : formatted("Time goes to moving data between ranks, in {}.", say::name(stage)),
      formatted(
          "Once their partners have come, ranks spend {} on average in {}, for {}{} calls each.",
          say::duration(transfer(most)), say::name(most),
          bytes > 0 ? say::bytes(bytes) + " in " : "",
          say::number(most.mean(most.is_event() ? metric::count : metric::mpi_calls))),
      advice_on_communication(context, most));
  finding.metric = metric::mpi_transfer_time;
  place_in(finding, callers_of({most}));
  if (const Spread by_rank = stage[metric::mpi_transfer_time];
      by_rank.max > 1.25 * transfer(stage)) {
    print(finding.evidence, " On rank {}, all transfer takes {}, and others wait for that.",
          by_rank.max_rank, say::duration(by_rank.max));
    finding.ranks.add(by_rank.max_rank, by_rank.max_rank);
  }
  return finding;
}

Result bound_by_communication(const StageContext& context) {
  if (!context.is_parallel()) return std::nullopt;
  const Row& stage = context.stage;
  if (untold_seconds(stage) <
      stage.mean(metric::mpi_wait_time) + stage.mean(metric::mpi_transfer_time))
    return bound_by_transfer(context);
  if (has_mpi_times(context.stage)) return bound_by_mpi_time(context);

  const std::vector<Row> reducing = context.events_of_kind(EventKind::reduction);
  const CommunicationTime reductions = communication_in(context, reducing);
  // In some versions of PETSc, the scatters include the star forests.
  std::vector<Row> forests = context.events_of_kind(EventKind::exchange);
  const auto scatter = std::ranges::find(forests, "VecScatterEnd", &Row::event_name);
  const CommunicationTime scatters =
      communication_in(context, {scatter, scatter + (scatter != forests.end() ? 1 : 0)});
  if (scatter != forests.end()) forests.erase(scatter);
  const CommunicationTime exchanges = std::ranges::max(scatters, communication_in(context, forests),
                                                       {}, &CommunicationTime::seconds);

  const double seconds = reductions.seconds + exchanges.seconds;
  const Row& solve = context.solve().mean(metric::time) > context.stage.seconds() / 2
                         ? context.solve()
                         : context.stage;
  if (!(seconds > most_communication * solve.mean(metric::time))) return std::nullopt;
  std::vector<std::string> parts = reductions.parts;
  parts.insert(parts.end(), exchanges.parts.begin(), exchanges.parts.end());
  const Row most = std::ranges::max(reductions.seconds > exchanges.seconds
                                        ? reducing
                                        : context.events_of_kind(EventKind::exchange),
                                    {}, [](const Row& row) { return known_or(row.seconds(), 0); });
  return bound_finding(context, solve, seconds,
                       formatted("Beyond their arithmetic, ranks spend {}.", say::list(parts)),
                       most);
}

constexpr double tiny_bytes = 1000;

// Of one rank. A wait may complete many messages.
double operations_in(const Row& call) {
  return std::max(call.mean(metric::count), call.messages() / call.profile().ranks());
}

// Its calls are so small and quick that they are all latency.
bool is_all_latency(const Row& call) {
  constexpr double slowest_latency = 50e-6;
  const double operations = operations_in(call);
  return call.is_mpi_call() && !is_mpi_io(call) && !is_mpi_poll(call.event_name()) &&
         operations >= 1000 && call.mean(metric::time) < slowest_latency * operations &&
         call.bytes_moved() < tiny_bytes * operations * call.profile().ranks();
}

// A partner that is busy with such calls is waited for about as long as they take. Any more waiting
// is for its work. A Krylov solver has gathered its messages already.
Result tiny_calls_of_mpi(const StageContext& context) {
  std::vector<Row> calls;
  std::ranges::copy_if(context.events, std::back_inserter(calls), is_all_latency);
  double in_calls = 0;
  double waiting = 0;
  for (const Row& call : calls) {
    in_calls += call.mean(metric::time);
    waiting += known_or(call.mean(metric::mpi_wait_time), 0);
  }
  const Spread outside = time_outside_mpi(context.stage);
  const double for_work = outside.max - outside.sum / context.stage.profile().ranks();
  const double seconds = std::min(in_calls - for_work, 3 * (in_calls - waiting));
  if (calls.empty() || !(seconds > 0.1 * context.run_seconds) ||
      context.mean_seconds("KSPSolve") > in_calls)
    return std::nullopt;
  std::ranges::stable_sort(calls, std::greater{}, [](const Row& row) {
    return std::pair{row.bytes_moved() > 0, row.mean(metric::time)};
  });
  const Row& most = calls.front();
  const bool are_collectives = most[metric::reductions].sum > most.messages();
  Finding finding = finding_in(
      most, seconds,
      formatted("Many tiny {} go through {}.", are_collectives ? "collectives" : "messages",
                say::place(most)),
      formatted("A rank has {} of them, with {} each, so their cost is all latency.",
                say::number(operations_in(most)),
                say::bytes(most.bytes_moved() / most.profile().ranks() / operations_in(most))),
      are_collectives ? "Put values that are ready at the same time into one array and one call, "
                        "or make the call less often."
      : most[metric::one_sided_bytes].sum > 0
          ? "Move each neighbour's data in one access, as a block or with a derived datatype."
          : "Pack the data for each neighbour into one message.");
  finding.metric = metric::count;
  place_in(finding, callers_of(calls));
  return finding;
}

// An event only repeats the messages of one inside it that is called more often.
Result tiny_messages_in_event(const StageContext& context) {
  const double ranks = context.stage.profile().ranks();
  const auto per_call = [=](const Row& row) { return row.messages() / ranks / row.calls(); };
  const auto cost = [&](const Row& row) {
    if (!(row.message_bytes() < tiny_bytes / 4 * row.messages() && per_call(row) >= 10)) return 0.0;
    const auto is_the_sender = [&](const Row& other) {
      return !other.is_mpi_call() && other.calls() > row.calls() &&
             other.messages() > row.messages() / 2;
    };
    if (std::ranges::any_of(context.events, is_the_sender)) return 0.0;
    if (has_mpi_times(row)) return row[metric::mpi_time].min;
    const bool does_little_else = per_call(row) >= 1000 && row[metric::flops].max == 0;
    return does_little_else ? row.mean(metric::time) : 0;
  };
  const Row* row = innermost_of_the_worst(context.large, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(
      *row, cost(*row), formatted("Many tiny messages are sent in {}.", say::place(*row)),
      formatted("Each rank sends {} a call, of {} on average, so their cost is all latency.",
                say::number(per_call(*row)), say::bytes(row->message_bytes() / row->messages())),
      // PETSc sends one message to each neighbour.
      (per_call(*row) > ranks / 2 && ranks > 100) ||
              petsc_event(row->event_name()).kind != EventKind::not_petscs
          ? "Ranks talk to very many others. Use a collective, or a partition or an algorithm with "
            "fewer neighbours."
          : "Pack the data for each neighbour into one message.");
}

Result tiny_messages(const StageContext& context) {
  if (!context.is_parallel()) return std::nullopt;
  const bool has_calls = std::ranges::any_of(context.events, &Row::is_mpi_call);
  return has_calls && has_mpi_times(context.stage) ? tiny_calls_of_mpi(context)
                                                   : tiny_messages_in_event(context);
}

}  // namespace

Rules communication_rules() {
  constexpr unsigned of_mpi = from::transfer | from::waiting;
  return {
      {"tiny-messages", tiny_messages, Priority::by_stake, of_mpi},
      {"communication", bound_by_communication, Priority::by_stake, of_mpi, Causality::effect},
  };
}

}  // namespace flopwatch::impl::rules
