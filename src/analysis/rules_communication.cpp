// Runs that are held back by their messages.

#include <algorithm>
#include <initializer_list>

#include "analysis/mpi_time.hpp"
#include "analysis/rules.hpp"
#include "analysis/waiting.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl::rules {
namespace {

constexpr double most_communication = 0.3;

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
CommunicationTime communication_in(const StageContext& context,
                                   std::initializer_list<const char*> names) {
  const bool is_uneven = has_uneven_work(context);
  CommunicationTime total;
  for (const char* name : names) {
    const Row* row = context.event(name);
    const double seconds = row != nullptr ? communication_in(*row, context, is_uneven) : 0;
    if (!(seconds > 0)) continue;
    total.seconds += seconds;
    if (seconds > 0.02 * context.stage.seconds())
      total.parts.push_back(formatted("{} in {}", say::duration(seconds), name));
  }
  return total;
}

Finding bound_finding(const StageContext& context, const Row& solve, double seconds,
                      std::string evidence, bool mostly_collectives) {
  return finding_in(
      solve, seconds,
      formatted("Communication takes {} of {}.",
                say::share(std::min(seconds / solve.mean(metric::time), 1.0)), say::place(solve)),
      std::move(evidence),
      !mostly_collectives
          ? "Give each rank more work by using fewer ranks, or overlap the exchange with "
            "computation. Check the partition, and the network."
      : context.event("KSPSolve") != nullptr || !solve.profile().run.read_from.empty()
          ? "Give each rank more work by using fewer ranks, or make fewer reductions: a stronger "
            "preconditioner needs fewer iterations, and a pipelined Krylov method hides them."
          : "Give each rank more work by using fewer ranks, or make the collectives fewer, smaller "
            "or among fewer ranks. Check the network.");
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
  const Row& judged = most != nullptr ? *most : stage;
  return bound_finding(context, stage, least, evidence,
                       judged[metric::reductions].sum > judged.messages());
}

Result bound_by_transfer(const StageContext& context) {
  const Row& stage = context.stage;
  const auto transfer = [](const Row& row) { return row.mean(metric::mpi_transfer_time); };
  if (!(network_seconds(stage) > most_communication * stage.seconds())) return std::nullopt;
  std::string evidence = formatted(
      "On average, ranks spend {} on transfer once their partners have come, and {} waiting.",
      say::duration(transfer(stage)), say::duration(stage.mean(metric::mpi_wait_time)));
  const Row* most = innermost_of_the_worst(context.large, transfer);
  if (most != nullptr) {
    const double bytes = most->bytes_moved() / stage.profile().ranks();
    evidence += formatted(" Transfer takes {} in {}, for {}{} calls on each rank.",
                          say::duration(transfer(*most)), say::name(*most),
                          bytes > 0 ? say::bytes(bytes) + " in " : "",
                          say::number(most->mean(metric::count)));
  }
  const Row& judged = most != nullptr ? *most : stage;
  const Spread by_rank = stage[metric::mpi_transfer_time];
  const bool stands_out = by_rank.max > 1.25 * transfer(stage);
  if (stands_out)
    evidence += formatted(" On rank {} it takes {}, and others wait for that.", by_rank.max_rank,
                          say::duration(by_rank.max));
  Finding finding = bound_finding(context, stage, network_seconds(stage), evidence,
                                  judged[metric::reductions].sum > judged.messages());
  if (stands_out) finding.ranks.add(by_rank.max_rank, by_rank.max_rank);
  return finding;
}

Result bound_by_communication(const StageContext& context) {
  if (!context.is_parallel()) return std::nullopt;
  const Row& stage = context.stage;
  if (untold_seconds(stage) <
      stage.mean(metric::mpi_wait_time) + stage.mean(metric::mpi_transfer_time))
    return bound_by_transfer(context);
  if (has_mpi_times(context.stage)) return bound_by_mpi_time(context);

  const CommunicationTime reductions =
      communication_in(context, {"VecDot", "VecTDot", "VecMDot", "VecMTDot", "VecNorm",
                                 "VecDotNorm2", "VecReduceComm", "VecReduceEnd"});
  // In some versions of PETSc, the first of these includes the second.
  const CommunicationTime scatters = communication_in(context, {"VecScatterEnd"});
  const CommunicationTime forests =
      communication_in(context, {"SFBcastEnd", "SFBcastOpEnd", "SFReduceEnd"});
  const CommunicationTime& exchanges = scatters.seconds > forests.seconds ? scatters : forests;

  const double seconds = reductions.seconds + exchanges.seconds;
  const Row& solve = context.solve().mean(metric::time) > context.stage.seconds() / 2
                         ? context.solve()
                         : context.stage;
  if (!(seconds > most_communication * solve.mean(metric::time))) return std::nullopt;
  std::vector<std::string> parts = reductions.parts;
  parts.insert(parts.end(), exchanges.parts.begin(), exchanges.parts.end());
  return bound_finding(context, solve, seconds,
                       formatted("Beyond their arithmetic, ranks spend {}.", say::list(parts)),
                       reductions.seconds > exchanges.seconds);
}

Result tiny_messages(const StageContext& context) {
  if (!context.is_parallel()) return std::nullopt;
  const double ranks = context.stage.profile().ranks();
  const auto per_call = [=](const Row& row) { return row.messages() / ranks / row.calls(); };
  const auto cost = [&](const Row& row) {
    constexpr double tiny_bytes = 256;
    constexpr double latency = 2e-6;
    if (!(row.message_bytes() < tiny_bytes * row.messages() && per_call(row) >= 10)) return 0.0;
    const double available = row.mean(has_mpi_times(row) ? metric::mpi_time : metric::time);
    const bool does_little_else = per_call(row) >= 1000 && row[metric::flops].max == 0;
    return does_little_else ? available : std::min(available, latency * row.messages() / ranks);
  };
  const Row* row = innermost_of_the_worst(context.large, cost);
  if (row == nullptr) return std::nullopt;
  return finding_in(
      *row, cost(*row), formatted("Many tiny messages are sent in {}.", say::place(*row)),
      formatted("Each rank sends {} a call, of {} on average, so their cost is all latency.",
                say::number(per_call(*row)), say::bytes(row->message_bytes() / row->messages())),
      per_call(*row) > ranks / 2 && ranks > 100
          ? "Every rank talks to nearly every other. Use a collective, or an algorithm that talks "
            "only to neighbours."
          : "Pack the data for each neighbour into one message.");
}

}  // namespace

Rules communication_rules() {
  return {
      {"tiny-messages", tiny_messages, Priority::by_stake, Overlap::cause},
      {"communication", bound_by_communication, Priority::by_stake, Overlap::cause, Lag::waiting},
  };
}

}  // namespace flopwatch::impl::rules
