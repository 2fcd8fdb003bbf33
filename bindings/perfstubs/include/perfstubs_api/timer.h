/* The PerfStubs client: timers that cost one test, until a profiler is loaded to take them.
 *
 *   PERFSTUBS_INITIALIZE();
 *   PERFSTUBS_TIMER_START(solve, "Solve");
 *   ...
 *   PERFSTUBS_TIMER_STOP(solve);
 *
 * All calls are safe from any thread, and do nothing before the initialisation or without a tool.
 * Define PERFSTUBS_OFF to compile the macros away.
 */
#ifndef FLOPWATCH_PERFSTUBS_TIMER_H
#define FLOPWATCH_PERFSTUBS_TIMER_H

#include <perfstubs_api/tool.h>

#define PerfStubs_VERSION_MAJOR 0
#define PerfStubs_VERSION_MINOR 1

#define PERFSTUBS_UNKNOWN 0
#define PERFSTUBS_SUCCESS 1
#define PERFSTUBS_FAILURE 2   /* there is no tool */
#define PERFSTUBS_FINALIZED 3 /* never set: calls still reach the tool after ps_finalize_ */

#ifdef __cplusplus
extern "C" {
#endif

extern int perfstubs_initialized;

void ps_initialize_(void);
void ps_finalize_(void);
/* A thread's first timer or metadata also does this. */
void ps_register_thread_(void);
void ps_dump_data_(void);
void ps_pause_measurement_(void);
void ps_resume_measurement_(void);

/* Handles are the tool's own, or NULL, which every call accepts. */
void* ps_timer_create_(const char* name);
void ps_timer_destroy_(void* timer);
void ps_timer_start_(const void* timer);
void ps_timer_stop_(const void* timer);
void ps_start_string_(const char* name);
void ps_stop_string_(const char* name);
void ps_stop_current_(void);
/* "function [{file} {line,0}]", which the caller frees. */
char* ps_make_timer_name_(const char* file, const char* function, int line);

void ps_set_parameter_(const char* name, int64_t value);
void ps_dynamic_phase_start_(const char* prefix, int index);
void ps_dynamic_phase_stop_(const char* prefix, int index);
void* ps_create_counter_(const char* name);
void ps_sample_counter_(const void* counter, double value);
void ps_set_metadata_(const char* name, const char* value);

/* There is one tool, whose id is 0. The macros below let callers leave it out. */
void ps_get_timer_data_(ps_tool_timer_data_t* data, int tool_id);
void ps_get_counter_data_(ps_tool_counter_data_t* data, int tool_id);
void ps_get_metadata_(ps_tool_metadata_t* data, int tool_id);
void ps_free_timer_data_(ps_tool_timer_data_t* data, int tool_id);
void ps_free_counter_data_(ps_tool_counter_data_t* data, int tool_id);
void ps_free_metadata_(ps_tool_metadata_t* data, int tool_id);

void ps_timer_create_fortran_(void** timer, const char* name);
void ps_timer_start_fortran_(void** timer);
void ps_timer_stop_fortran_(void** timer);
void ps_create_counter_fortran_(void** counter, const char* name);
void ps_sample_counter_fortran_(void** counter, double value);

/* For the macros: a timer named after a place in the source. */
void* ps_internal_timer_at_(const char* file, const char* function, int line);

#ifdef __cplusplus
}
#endif

#define PERFSTUBS_INTERNAL_QUERY(call, data, tool_id, ...) (call)(data, tool_id)
#define ps_get_timer_data_(...) PERFSTUBS_INTERNAL_QUERY(ps_get_timer_data_, __VA_ARGS__, 0, 0)
#define ps_get_counter_data_(...) PERFSTUBS_INTERNAL_QUERY(ps_get_counter_data_, __VA_ARGS__, 0, 0)
#define ps_get_metadata_(...) PERFSTUBS_INTERNAL_QUERY(ps_get_metadata_, __VA_ARGS__, 0, 0)
#define ps_free_timer_data_(...) PERFSTUBS_INTERNAL_QUERY(ps_free_timer_data_, __VA_ARGS__, 0, 0)
#define ps_free_counter_data_(...) \
  PERFSTUBS_INTERNAL_QUERY(ps_free_counter_data_, __VA_ARGS__, 0, 0)
#define ps_free_metadata_(...) PERFSTUBS_INTERNAL_QUERY(ps_free_metadata_, __VA_ARGS__, 0, 0)

/* Code written for other clients may leave out the semicolon after a macro, so each has its own. */
#ifdef PERFSTUBS_OFF
#define PERFSTUBS_INTERNAL_CODE(...)
#else
#define PERFSTUBS_INTERNAL_CODE(...) __VA_ARGS__;
#endif

#define PERFSTUBS_INTERNAL_HAS_TOOL \
  (__atomic_load_n(&perfstubs_initialized, __ATOMIC_ACQUIRE) == PERFSTUBS_SUCCESS)
#define PERFSTUBS_INTERNAL_GUARDED(call) \
  PERFSTUBS_INTERNAL_CODE(PERFSTUBS_INTERNAL_HAS_TOOL ? call : (void)0)

/* The handle in a static variable, made on first use. Threads may race to make it. */
#define PERFSTUBS_INTERNAL_LOAD(handle) __atomic_load_n(&(handle), __ATOMIC_ACQUIRE)
#define PERFSTUBS_INTERNAL_ONCE(handle, make)                                             \
  (PERFSTUBS_INTERNAL_LOAD(handle) ? (void)0                                              \
                                   : __atomic_store_n(&(handle), make, __ATOMIC_RELEASE), \
   PERFSTUBS_INTERNAL_LOAD(handle))

#ifdef __cplusplus
#define PERFSTUBS_INTERNAL_HERE ps_internal_timer_at_(__FILE__, __PRETTY_FUNCTION__, __LINE__)
#else
#define PERFSTUBS_INTERNAL_HERE ps_internal_timer_at_(__FILE__, __func__, __LINE__)
#endif

#define PERFSTUBS_INTERNAL_START(timer, make) \
  PERFSTUBS_INTERNAL_CODE(static void* timer) \
  PERFSTUBS_INTERNAL_GUARDED(ps_timer_start_(PERFSTUBS_INTERNAL_ONCE(timer, make)))

#define PERFSTUBS_INITIALIZE() PERFSTUBS_INTERNAL_CODE(ps_initialize_())
#define PERFSTUBS_FINALIZE() PERFSTUBS_INTERNAL_CODE(ps_finalize_())
#define PERFSTUBS_REGISTER_THREAD() PERFSTUBS_INTERNAL_CODE(ps_register_thread_())
#define PERFSTUBS_DUMP_DATA() PERFSTUBS_INTERNAL_CODE(ps_dump_data_())
#define PERFSTUBS_PAUSE_MEASUREMENT() PERFSTUBS_INTERNAL_CODE(ps_pause_measurement_())
#define PERFSTUBS_RESUME_MEASUREMENT() PERFSTUBS_INTERNAL_CODE(ps_resume_measurement_())

/* A start declares the variable `timer`, and keeps the first name that it is given. */
#define PERFSTUBS_TIMER_START(timer, name) PERFSTUBS_INTERNAL_START(timer, ps_timer_create_(name))
#define PERFSTUBS_TIMER_START_FUNC(timer) PERFSTUBS_INTERNAL_START(timer, PERFSTUBS_INTERNAL_HERE)
#define PERFSTUBS_TIMER_STOP(timer) \
  PERFSTUBS_INTERNAL_GUARDED(ps_timer_stop_(PERFSTUBS_INTERNAL_LOAD(timer)))
#define PERFSTUBS_TIMER_STOP_FUNC(timer) PERFSTUBS_TIMER_STOP(timer)
#define PERFSTUBS_START_STRING(name) PERFSTUBS_INTERNAL_GUARDED(ps_start_string_(name))
#define PERFSTUBS_STOP_STRING(name) PERFSTUBS_INTERNAL_GUARDED(ps_stop_string_(name))
#define PERFSTUBS_STOP_CURRENT() PERFSTUBS_INTERNAL_GUARDED(ps_stop_current_())

#define PERFSTUBS_SET_PARAMETER(name, value) \
  PERFSTUBS_INTERNAL_GUARDED(ps_set_parameter_(name, value))
#define PERFSTUBS_DYNAMIC_PHASE_START(prefix, index) \
  PERFSTUBS_INTERNAL_GUARDED(ps_dynamic_phase_start_(prefix, index))
#define PERFSTUBS_DYNAMIC_PHASE_STOP(prefix, index) \
  PERFSTUBS_INTERNAL_GUARDED(ps_dynamic_phase_stop_(prefix, index))
#define PERFSTUBS_METADATA(name, value) PERFSTUBS_INTERNAL_GUARDED(ps_set_metadata_(name, value))

/* The first keeps the first name that it is given, and the second looks its name up each time. */
#define PERFSTUBS_SAMPLE_COUNTER(name, value)                                          \
  PERFSTUBS_INTERNAL_CODE(do {                                                         \
    static void* perfstubs_counter_;                                                   \
    PERFSTUBS_INTERNAL_GUARDED(ps_sample_counter_(                                     \
        PERFSTUBS_INTERNAL_ONCE(perfstubs_counter_, ps_create_counter_(name)), value)) \
  } while (0))
#define PERFSTUBS_SAMPLE_COUNTER_SIMPLE(name, value) \
  PERFSTUBS_INTERNAL_GUARDED(ps_sample_counter_(ps_create_counter_(name), value))

#ifdef __cplusplus

#ifdef PERFSTUBS_NAMESPACE
#define PERFSTUBS_INTERNAL_NAMESPACE PERFSTUBS_NAMESPACE
#else
#define PERFSTUBS_INTERNAL_NAMESPACE perfstubs_profiler
#endif

namespace external {
namespace PERFSTUBS_INTERNAL_NAMESPACE {

/* Hidden, so that it calls the client of the library that it is in. */
class __attribute__((visibility("hidden"))) ScopedTimer {
 public:
  explicit ScopedTimer(const void* timer) : timer_(timer) {
    if (timer_) ps_timer_start_(timer_);
  }
  ~ScopedTimer() {
    if (timer_) ps_timer_stop_(timer_);
  }

  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;

 private:
  const void* timer_;
};

}  // namespace PERFSTUBS_INTERNAL_NAMESPACE
}  // namespace external

namespace PSNS = external::PERFSTUBS_INTERNAL_NAMESPACE;

#define PERFSTUBS_INTERNAL_SCOPED(make, number) PERFSTUBS_INTERNAL_NUMBERED(make, number)
#define PERFSTUBS_INTERNAL_NUMBERED(make, number)                                           \
  PERFSTUBS_INTERNAL_CODE(static void* perfstubs_timer_##number)                            \
  PERFSTUBS_INTERNAL_CODE(const PSNS::ScopedTimer perfstubs_scope_##number(                 \
      PERFSTUBS_INTERNAL_HAS_TOOL ? PERFSTUBS_INTERNAL_ONCE(perfstubs_timer_##number, make) \
                                  : nullptr))
#define PERFSTUBS_SCOPED_TIMER(name) PERFSTUBS_INTERNAL_SCOPED(ps_timer_create_(name), __COUNTER__)
#define PERFSTUBS_SCOPED_TIMER_FUNC() \
  PERFSTUBS_INTERNAL_SCOPED(PERFSTUBS_INTERNAL_HERE, __COUNTER__)

#endif /* __cplusplus */
#endif /* FLOPWATCH_PERFSTUBS_TIMER_H */
