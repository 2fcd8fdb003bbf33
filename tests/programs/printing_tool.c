/* A PerfStubs tool that prints what it is told. With TIMERS_ONLY, it has the least that works.
 * With LIKE_TAU, it also times MPI_Finalize. With WITH_TASKS, it has TAU's calls for tasks. */
#include <inttypes.h>
#include <perfstubs_api/tool.h>
#include <stdio.h>
#include <string.h>

static void* keep(const char* name) {
  static char names[64][128];
  static int count;
  char* const kept = names[__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED)];
  snprintf(kept, sizeof *names, "%s", name);
  return kept;
}

void ps_tool_initialize(void) { puts("initialize"); }
void* ps_tool_timer_create(const char* name) { return printf("create %s\n", name), keep(name); }
void ps_tool_timer_start(void* timer) { printf("start %s\n", (char*)timer); }
void ps_tool_timer_stop(void* timer) { printf("stop %s\n", (char*)timer); }

#ifdef LIKE_TAU
void Tau_init(void) {}

int PMPI_Finalize(void);
int MPI_Finalize(void) { return puts("start MPI_Finalize"), PMPI_Finalize(); }
#endif

#ifdef WITH_TASKS
int Tau_create_task(void) {
  static int last;
  return ++last;
}
void Tau_start_timer(void* timer, int phase, int task) {
  printf("start %s in %d\n", (char*)timer, task + phase);
}
void Tau_stop_timer(void* timer, int task) { printf("stop %s in %d\n", (char*)timer, task); }
#endif

#ifndef TIMERS_ONLY
void ps_tool_finalize(void) { puts("finalize"); }
void ps_tool_register_thread(void) { puts("thread"); }
void ps_tool_dump_data(void) { puts("dump"); }
void ps_tool_pause_measurement(void) { puts("pause"); }
void ps_tool_resume_measurement(void) { puts("resume"); }
void ps_tool_start_string(const char* name) { printf("start string %s\n", name); }
void ps_tool_stop_string(const char* name) { printf("stop string %s\n", name); }
void ps_tool_stop_current(void) { puts("stop current"); }
void ps_tool_set_parameter(const char* name, int64_t value) {
  printf("parameter %s %" PRId64 "\n", name, value);
}
void ps_tool_dynamic_phase_start(const char* prefix, int index) {
  printf("start phase %s %d\n", prefix, index);
}
void ps_tool_dynamic_phase_stop(const char* prefix, int index) {
  printf("stop phase %s %d\n", prefix, index);
}
void* ps_tool_create_counter(const char* name) { return keep(name); }
void ps_tool_sample_counter(void* counter, double value) {
  printf("sample %s %g\n", (char*)counter, value);
}
void ps_tool_set_metadata(const char* name, const char* value) {
  printf("metadata %s %s\n", name, value);
}
#endif
