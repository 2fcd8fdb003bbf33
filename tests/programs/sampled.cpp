// A linked program that works inside a stage and an event, on two threads.
#include <flopwatch/flopwatch.h>

#include <thread>

#include "spin.h"

extern "C" [[gnu::noinline]] void relax_cells() { spin(0.3); }
extern "C" [[gnu::noinline]] void help_out() { spin(0.3); }

int main() {
  const flopwatch_event event = flopwatch_event_register("KSPSolve");
  flopwatch_stage_push(flopwatch_stage_register("Solve"));
  flopwatch_event_begin(event);
  std::thread helper{help_out};
  relax_cells();
  helper.join();
  flopwatch_event_end(event);
  flopwatch_stage_pop();
}
