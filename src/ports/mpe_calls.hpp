#pragma once

namespace flopwatch::impl {

// The functions of MPE's logging library. It is built for one MPI, so the MPI layer brings them.
struct MpeCalls {
  int (*state)();  // MPE_Initialized_logging: 0 before the start, 1 while open, 2 after the finish
  int (*init_log)();
  int (*describe_state)(int start_id, int end_id, const char* name, const char* colour);
  int (*log_event)(int id, int unused, const char* text);
  int (*sync_clocks)();
  int (*finish_log)(const char* name);
};

}  // namespace flopwatch::impl
