// What an adapter needs, beyond the public API, to serve as the profiler of a program that was
// instrumented for another. Part of the adapter interface.
#pragma once

#include <flopwatch/types.h>

#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

struct EventTotal {
  double calls = 0;
  double seconds = 0;
};

// None of these throws, and all may be called from any thread.
struct ToolHost {
  // Starts the summary, and asks for its report unless the options say what to record.
  void (*start_as_tool)();
  void (*start_as_perfstubs_tool)();
  // Under `flopwatch run`, makes this the process that reports, unless an ancestor is.
  void (*claim_run)();
  // Under `flopwatch run`: see runtime/plain_program.hpp. The last two are safe in a signal
  // handler.
  void (*start_provisional_log)(bool has_mpi);
  bool (*will_report_provisional_log)();
  void (*leave_run_to_another)();
  // The library at this address is a runtime of OpenMP, and none of its code has run yet.
  void (*note_openmp_runtime)(std::uintptr_t address);
  // Writes now what -log_view asks for, for this rank alone.
  void (*write_own_reports)();

  // A call that no handler hears of, and that ends like any other.
  void (*begin_unrecorded)(flopwatch_event event);
  // Of this thread, from 0 for the innermost. FLOPWATCH_INVALID past the outermost.
  flopwatch_event (*open_event)(std::uint32_t index);
  void (*report_misuse)(const char* what);
  // The event may only launch work on a GPU, so its time says nothing of that work.
  void (*withhold_time)(flopwatch_event event);

  // PETSc's time stepper has ended a step.
  void (*end_step)();

  std::int32_t (*register_gauge)(const char* name);
  void (*sample)(std::int32_t gauge, double value);

  // This rank's figures so far. The first two are by thread slot, and may leave out the last ones.
  std::vector<EventTotal> (*read_event)(flopwatch_event event);
  std::vector<Samples> (*read_gauge)(std::int32_t gauge);
  std::vector<Metadata> (*read_metadata)();
};

extern const ToolHost tool_host;  // adapters find it in AdapterHost

}  // namespace flopwatch::impl
