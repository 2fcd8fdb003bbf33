// The entry points on the hot path.
#include <flopwatch/flopwatch.h>

#include "runtime/this_thread.hpp"

using namespace flopwatch::impl;
using this_thread::record;
using this_thread::recorder_behind;

namespace {

using Calls = FastPaths::Calls;

[[gnu::noinline]] Status begin_slow(EventId event) noexcept {
  return record([event](Recorder& recorder) { return recorder.begin(event); });
}

[[gnu::noinline]] Status end_slow(EventId event) noexcept {
  return record([event](Recorder& recorder) { return recorder.end(event); });
}

[[gnu::noinline]] Status begin_heard(EventId event, Recorder& recorder) noexcept {
  try {
    if (recorder.try_begin_heard(tag::of_event(event), nullptr, ProcessorTicks{}))
      return FLOPWATCH_OK;
  } catch (...) {
    return report_failure();
  }
  return begin_slow(event);
}

[[gnu::noinline]] Status end_heard(EventId event, Recorder& recorder) noexcept {
  try {
    if (recorder.try_end_heard(tag::of_event(event), nullptr, ProcessorTicks{}))
      return FLOPWATCH_OK;
  } catch (...) {
    return report_failure();
  }
  return end_slow(event);
}

[[gnu::noinline]] Status end_estimated(EventId event, Recorder& recorder) noexcept {
  try {
    if (recorder.try_end_estimated(event, ProcessorTicks{})) return FLOPWATCH_OK;
  } catch (...) {
    return report_failure();
  }
  return end_slow(event);
}

}  // namespace

// The parentheses keep the header's macros from applying. An untimed call takes no jump, since
// jumps are most of its cost, while a timed one makes its own as it waits for the clock.
flopwatch_status(flopwatch_event_begin)(flopwatch_event event) {
  FastPaths& paths = *this_thread::paths;
  const Calls calls = paths.calls();
  if (calls > Calls::in_budget) [[unlikely]] {
    return recorder_behind(paths).try_begin(event, ProcessorTicks{}) ? FLOPWATCH_OK
                                                                     : begin_slow(event);
  }
  if (calls == Calls::in_budget) [[likely]] {
    if (recorder_behind(paths).try_begin_in_budget(event, ProcessorTicks{})) [[likely]] {
      return FLOPWATCH_OK;
    }
  } else if (calls != Calls::closed) {
    return begin_heard(event, recorder_behind(paths));
  }
  return begin_slow(event);
}

flopwatch_status(flopwatch_event_end)(flopwatch_event event) {
  FastPaths& paths = *this_thread::paths;
  const Calls calls = paths.calls();
  if (calls > Calls::in_budget) [[unlikely]] {
    return recorder_behind(paths).try_end(event, ProcessorTicks{}) ? FLOPWATCH_OK : end_slow(event);
  }
  if (calls == Calls::in_budget) [[likely]] {
    if (recorder_behind(paths).try_end_in_budget(event, ProcessorTicks{})) [[likely]] {
      return FLOPWATCH_OK;
    }
    return end_estimated(event, recorder_behind(paths));
  }
  return calls != Calls::closed ? end_heard(event, recorder_behind(paths)) : end_slow(event);
}

flopwatch_status(flopwatch_add_flops)(double flops) {
  if (FastPaths& paths = *this_thread::paths; paths.takes_flops(flops)) [[likely]] {
    recorder_behind(paths).add_flops_to_node(flops);
    return FLOPWATCH_OK;
  }
  return record([flops](Recorder& recorder) { return recorder.add_flops(flops); });
}

flopwatch_status(flopwatch_counter_add)(flopwatch_counter counter, double amount) {
  return record([=](Recorder& recorder) { return recorder.add_to_counter(counter, amount); });
}

flopwatch_status flopwatch_step() {
  return this_thread::record_if(
      gate::calls, [](Recorder& recorder) { return recorder.end_step(StepSource::program); });
}

flopwatch_status flopwatch_stage_push(flopwatch_stage stage) {
  return record([stage](Recorder& recorder) { return recorder.push_stage(stage); });
}

flopwatch_status flopwatch_stage_pop() {
  return record([](Recorder& recorder) { return recorder.pop_stage(); });
}

flopwatch_status flopwatch_stage_leave(flopwatch_stage stage) {
  return record([stage](Recorder& recorder) { return recorder.end_stage(stage); });
}

flopwatch_status flopwatch_add_send(double bytes) {
  return record([=](Recorder& recorder) {
    return recorder.add_traffic("flopwatch_add_send", metric::sends, metric::sent_bytes, bytes);
  });
}

flopwatch_status flopwatch_add_receive(double bytes) {
  return record([=](Recorder& recorder) {
    return recorder.add_traffic("flopwatch_add_receive", metric::receives, metric::received_bytes,
                                bytes);
  });
}

flopwatch_status flopwatch_add_reduction(double bytes) {
  return record([=](Recorder& recorder) {
    return recorder.add_traffic("flopwatch_add_reduction", metric::reductions,
                                metric::reduction_bytes, bytes);
  });
}

flopwatch_stage flopwatch_stage_current() {
  if (this_thread::is_in_callback()) return this_thread::bound_recorder()->stage();
  flopwatch_stage stage = FLOPWATCH_MAIN_STAGE;
  record([&stage](Recorder& recorder) {
    stage = recorder.stage();
    return FLOPWATCH_OK;
  });
  return stage;
}
