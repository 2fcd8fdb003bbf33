#include "features/waits/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace flopwatch::impl::waits {
namespace {

// These return without the help of another rank's program.
bool never_waits(std::string_view function) {
  constexpr std::array<std::string_view, 21> starts{
      "Put",          "Get",       "Accumulate", "Rput",         "Rget",     "Raccumulate",
      "Fetch_and_op", "Compare",   "Start",      "Request_free", "Cancel",   "Bsend",
      "Mrecv",        "Pready",    "Win_flush",  "Win_unlock",   "Win_sync", "Win_attach",
      "Win_detach",   "Comm_idup", "Comm_free"};
  if (!function.starts_with("MPI_")) return false;
  const std::string_view name = function.substr(4);
  const bool is_immediate =
      name.starts_with('I') && !name.starts_with("In") && !is_mpi_poll(function);
  return is_immediate || name.starts_with("Ineighbor") || name.ends_with("send_init") ||
         name == "Send_init" || name == "Recv_init" ||
         std::ranges::any_of(starts,
                             [=](std::string_view start) { return name.starts_with(start); });
}

// A call waits until the last of its partners has come.
void add_part(SampledCall& call, const TimedPart& own, const Outcome& outcome,
              const Timebase& time) {
  const CallPart& part = own.part;
  call.from = std::min(call.from, own.waits_from);
  call.to = std::max(call.to, own.left);
  if (part.kind == CallPart::Kind::receive ||
      (part.kind != CallPart::Kind::probe && part.posted == 0))
    call.bytes += part.bytes;
  if (part.ends && !outcome.is_paired) call.is_paired = false;
  if (outcome.waited >= call.waited) {
    call.waited = outcome.waited;
    call.is_one_way = outcome.is_one_way;
    call.error = outcome.error;
    call.label = part.label;
  }
  if (outcome.late > call.late) {
    call.late = outcome.late;
    call.late_until = time.ticks_at(outcome.late_until);
  }
}

void part_late_times(std::vector<SampledCall>& calls, double seconds_per_tick) {
  std::vector<SampledCall*> late;
  for (SampledCall& call : calls) {
    if (call.late > 0) late.push_back(&call);
  }
  std::ranges::sort(late, {}, &SampledCall::late_until);
  for (std::size_t i = 0; i < late.size(); ++i) {
    SampledCall& call = *late[i];
    const double since_last =
        i > 0 ? static_cast<double>(call.late_until - late[i - 1]->late_until) * seconds_per_tick
              : call.late;
    // A rank is always last by some nanoseconds, and one delay makes a whole row of sends late.
    call.came_last = call.late > call.seconds && since_last > call.late / 2;
    call.late = std::min(call.late, since_last);
  }
}

// Over all calls, as the sample has it.
struct WeightedSums {
  void add(const SampledCall& call) {
    calls += call.weight;
    seconds += call.weight * call.seconds;
    bytes += call.weight * call.bytes;
    waited += call.weight * call.waited;
    one_way += call.is_one_way ? call.weight * call.waited : 0;
    error += call.weight * std::min(call.error, call.seconds);
  }

  double calls = 0;
  double seconds = 0;
  double bytes = 0;
  double waited = 0;
  double one_way = 0;
  double error = 0;
};

// The whole time is known, and is shared out as in the sample. But a few long waits, which a sample
// misses or overweighs, can be most of it. Transfer has no such tail, so it may differ from the
// sample's by little more than the calls and the bytes do.
double transfer_in(const CallTotals& all, const WeightedSums& sample) {
  constexpr double slack = 1.25;
  const double by_calls = all.calls / sample.calls;
  const double by_bytes = all.bytes > 0 && sample.bytes > 0 ? all.bytes / sample.bytes : by_calls;
  double scale = all.seconds / sample.seconds;
  if (!is_repeated_until_done(all.function))
    scale = std::clamp(scale, std::min(by_calls, by_bytes) / slack,
                       std::max(by_calls, by_bytes) * slack);
  return std::clamp((sample.seconds - sample.waited) * scale, 0.0, all.seconds);
}

}  // namespace

std::vector<SampledCall> calls_in(std::span<const TimedPart> parts,
                                  std::span<const Outcome> outcomes, sample::Threshold threshold,
                                  const Timebase& time) {
  const double seconds_per_tick = time.seconds_per_tick;
  std::vector<SampledCall> calls;
  const TimedPart* first = nullptr;
  std::int32_t receives = 0;
  std::int32_t sampled_receives = 0;
  const auto close_call = [&] {
    if (first == nullptr) return;
    SampledCall& call = calls.back();
    call.seconds = static_cast<double>(call.to - call.from) * seconds_per_tick;
    call.waited = std::min(call.waited, call.seconds);
    if (sampled_receives < receives) call.is_paired = false;
  };
  for (std::size_t place = 0; place < parts.size(); ++place) {
    const TimedPart& own = parts[place];
    if (own.node == nullptr) continue;
    if (first == nullptr || !own.is_in_call_of(*first)) {
      close_call();
      first = &own;
      receives = sampled_receives = 0;
      calls.push_back({own.node, own.part.label, own.entered, own.left});
    }
    add_part(calls.back(), own, outcomes[place], time);
    calls.back().weight = std::max(calls.back().weight, sample::weight(threshold, own.part.number));
    receives = std::max(receives, own.receives);
    if (own.part.kind == CallPart::Kind::receive) ++sampled_receives;
  }
  close_call();
  part_late_times(calls, seconds_per_tick);
  return calls;
}

Values estimate_waiting(const CallTotals& all, std::span<const SampledCall* const> sampled) {
  Values values;
  WeightedSums sums;
  double unpaired = 0;
  for (const SampledCall* call : sampled) {
    values.add(metric::late_time, call->weight * call->late);
    if (call->came_last) values.add(metric::late_calls, call->weight);
    call->is_paired ? sums.add(*call) : void(unpaired += call->weight * call->seconds);
  }
  values.set(metric::late_calls, std::round(values[metric::late_calls]));
  if (never_waits(all.function)) values.set(metric::mpi_transfer_time, all.seconds);
  if (never_waits(all.function) || !(sums.seconds > unpaired / 4)) return values;

  const double transfer = transfer_in(all, sums);
  const double waiting = all.seconds - transfer;
  const double share = sums.waited / sums.seconds;
  double variance = 0;
  for (const SampledCall* call : sampled) {
    if (call->is_paired)
      variance +=
          call->weight * (call->weight - 1) * std::pow(call->waited - share * call->seconds, 2);
  }
  const double error = (1.96 * std::sqrt(variance) + sums.error) * all.seconds / sums.seconds +
                       std::abs(waiting - share * all.seconds) +
                       all.seconds * unpaired / (unpaired + sums.seconds);
  values.set(metric::mpi_wait_time, waiting);
  values.set(metric::mpi_transfer_time, transfer);
  values.set(metric::mpi_wait_error, std::min(error, std::max(waiting, transfer)));
  if (sums.waited > 0) values.set(metric::late_sender_time, waiting * sums.one_way / sums.waited);
  return values;
}

}  // namespace flopwatch::impl::waits
