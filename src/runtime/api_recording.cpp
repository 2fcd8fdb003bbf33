// The entry points on the hot path.
#include <flopwatch/flopwatch.h>

#include "runtime/this_thread.hpp"

using flopwatch::impl::Recorder;
using flopwatch::impl::this_thread::record;

// The parentheses keep the header's macros from applying.
flopwatch_status(flopwatch_event_begin)(flopwatch_event event) {
  return record([event](Recorder& recorder) { return recorder.begin(event); });
}

flopwatch_status(flopwatch_event_end)(flopwatch_event event) {
  return record([event](Recorder& recorder) { return recorder.end(event); });
}

flopwatch_status(flopwatch_add_flops)(double flops) {
  return record([flops](Recorder& recorder) { return recorder.add_flops(flops); });
}

flopwatch_status(flopwatch_counter_add)(flopwatch_counter counter, double amount) {
  return record([=](Recorder& recorder) { return recorder.add_to_counter(counter, amount); });
}

flopwatch_status flopwatch_stage_push(flopwatch_stage stage) {
  return record([stage](Recorder& recorder) { return recorder.push_stage(stage); });
}

flopwatch_status flopwatch_stage_pop() {
  return record([](Recorder& recorder) { return recorder.pop_stage(); });
}

flopwatch_stage flopwatch_stage_current() {
  flopwatch_stage stage = FLOPWATCH_MAIN_STAGE;
  record([&stage](Recorder& recorder) {
    stage = recorder.stage();
    return FLOPWATCH_OK;
  });
  return stage;
}
