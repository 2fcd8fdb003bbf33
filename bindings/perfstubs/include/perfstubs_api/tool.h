/* The PerfStubs interface as a tool sees it. */
#ifndef FLOPWATCH_PERFSTUBS_TOOL_H
#define FLOPWATCH_PERFSTUBS_TOOL_H

#include <stdint.h>

/* The client owns these three, and zeroes them first. The tool owns what they point to, from a
 * `get` until the matching `free`. */

typedef struct ps_tool_timer_data {
  unsigned num_timers;
  unsigned num_threads;
  unsigned num_metrics;
  char** timer_names;
  char** metric_names;
  double* values; /* [(timer * num_threads + thread) * num_metrics + metric]; metric 0 is calls */
} ps_tool_timer_data_t;

typedef struct ps_tool_counter_data {
  unsigned num_counters;
  unsigned num_threads;
  char** counter_names;
  double* num_samples; /* these five are indexed [counter * num_threads + thread] */
  double* value_total;
  double* value_min;
  double* value_max;
  double* value_sumsqr;
} ps_tool_counter_data_t;

typedef struct ps_tool_metadata {
  unsigned num_values;
  char** names;
  char** values;
} ps_tool_metadata_t;

/* What a tool exports, as X(result, name after "ps_tool_", parameters). It copies the names that it
 * is given, and its handles last as long as the process. */
#define PERFSTUBS_TOOL_FUNCTIONS(X)                             \
  X(void, initialize, (void))                                   \
  X(void, finalize, (void))                                     \
  X(void, register_thread, (void))                              \
  X(void, dump_data, (void))                                    \
  X(void, pause_measurement, (void))                            \
  X(void, resume_measurement, (void))                           \
  X(void*, timer_create, (const char* name))                    \
  X(void, timer_start, (void* timer))                           \
  X(void, timer_stop, (void* timer))                            \
  X(void, start_string, (const char* name))                     \
  X(void, stop_string, (const char* name))                      \
  X(void, stop_current, (void))                                 \
  X(void, set_parameter, (const char* name, int64_t value))     \
  X(void, dynamic_phase_start, (const char* prefix, int index)) \
  X(void, dynamic_phase_stop, (const char* prefix, int index))  \
  X(void*, create_counter, (const char* name))                  \
  X(void, sample_counter, (void* counter, double value))        \
  X(void, set_metadata, (const char* name, const char* value))  \
  X(void, get_timer_data, (ps_tool_timer_data_t * data))        \
  X(void, get_counter_data, (ps_tool_counter_data_t * data))    \
  X(void, get_metadata, (ps_tool_metadata_t * data))            \
  X(void, free_timer_data, (ps_tool_timer_data_t * data))       \
  X(void, free_counter_data, (ps_tool_counter_data_t * data))   \
  X(void, free_metadata, (ps_tool_metadata_t * data))

#ifdef __cplusplus
extern "C" {
#endif

#define PERFSTUBS_INTERNAL_DECLARE(result, name, parameters) \
  __attribute__((visibility("default"))) result ps_tool_##name parameters;
PERFSTUBS_TOOL_FUNCTIONS(PERFSTUBS_INTERNAL_DECLARE)

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_PERFSTUBS_TOOL_H */
