// The work that the program declares, where it leaves the fast path.
#include <cmath>
#include <string>

#include "profile/printable.hpp"
#include "record/logger.hpp"
#include "record/recorder.hpp"
#include "record/tree_reading.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

// The first work in an outermost call gives that a frame, so that its end leaves the fast path.
void Recorder::pass_to_main(MetricId id, double amount) {
  additions_.add(2);
  if (!holds_work_) {
    logger_.announce_others_work();
    Node* outermost = nullptr;
    for (Node* node = &tree_.current(); node != nullptr; node = node->parent) {
      if (node->label.is_event() &&
          (node->label.row != nullptr || node->label.observers != nullptr))
        outermost = node;
    }
    if (outermost == nullptr) return work_for_main_.add(id, amount);
    if (outermost->frame == nullptr) {
      outermost->attach(&frames_.take(*outermost->label.site, outermost->label.row, nullptr));
      outermost->frame->start = outermost->is_untimed.own() ? ticks_.now() : outermost->start.own();
    }
    holds_work_ = outermost->frame->holds_work = outermost->frame->has_duties = true;
  }
  work_for_main_.hold(id, amount);
}

const Totals& Recorder::keep_totals() {
  if (!keeps_totals_) {
    totals_.flops.set(work_of(*this)[metric::flops]);
    keeps_totals_ = true;
    invalidate();
  }
  return totals_;
}

Status Recorder::check_odd_amount(const char* call, double amount) {
  const HostGuard guard;
  if (amount == 0) return FLOPWATCH_OK;  // minus zero
  std::string what = std::string{call} + " was given " +
                     (std::isfinite(amount) ? "a negative amount" : "an amount that is not finite");
  if (const EventId event = open_event(0); event != no_id)
    what += " in event " + quote(logger_.registry().events[event].name);
  return logger_.misuses().report(FLOPWATCH_BAD_ARGUMENT, what + "; it was not counted");
}

Status Recorder::add_to_counter(CounterId counter, double amount) {
  constexpr const char* call = "flopwatch_counter_add";
  const Names& counters = logger_.registry().counters;
  if (!counters.contains(counter)) {
    return logger_.misuses().report_bad_handle(call, counters, counter);
  }
  return add_checked(call, metric_of(counter), amount);
}

Status Recorder::add_traffic(const char* call, MetricId times, MetricId volume, double bytes) {
  const Status status = add_checked(call, volume, bytes);
  if (status == FLOPWATCH_OK) add(times, 1);
  return status;
}

Status Recorder::add_gpu_flops(double flops) {
  const Status status = add_checked("flopwatch_add_gpu_flops", metric::gpu_flops, flops);
  if (status != FLOPWATCH_OK) return status;
  for (const auto& tell : subscribers().gpu_flops) tell(flops);
  return add_flops(flops);
}

Status Recorder::mark_gpu_span(GpuStream stream, SpanEdge edge) {
  for (const auto& tell : subscribers().gpu_spans) tell(stream, edge);
  return FLOPWATCH_OK;
}

Status Recorder::sample(GaugeId gauge, double value) {
  const Names& gauges = logger_.registry().gauges;
  if (!gauges.contains(gauge))
    return logger_.misuses().report_bad_handle("a sample", gauges, gauge);
  constexpr double largest = 1e100;  // so that sums of squares cannot overflow
  if (std::bit_cast<std::uint64_t>(std::abs(value)) > std::bit_cast<std::uint64_t>(largest)) {
    const HostGuard guard;
    return logger_.misuses().report(FLOPWATCH_BAD_ARGUMENT,
                                    "a sample of " + quote(gauges[gauge].name) +
                                        " is huge or not a number; it was not counted");
  }
  for (const auto& tell : subscribers().gauges) tell(gauge, value);
  return FLOPWATCH_OK;
}

}  // namespace flopwatch::impl
