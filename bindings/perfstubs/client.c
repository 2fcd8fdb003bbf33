/* Finds the tool's functions, and passes calls on to those that it has. */
#include <dlfcn.h>
#include <errno.h>
#include <perfstubs_api/timer.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Weak references find a tool in a static program, and dlsym one that was opened later. */
#define WEAK(result, name, parameters) \
  extern __typeof__(ps_tool_##name) ps_tool_##name __attribute__((weak));
PERFSTUBS_TOOL_FUNCTIONS(WEAK)

typedef void (*any_function)(void);

struct entry {
  any_function function;
  bool is_missed;
};

#define ENTRY(result, name, parameters) struct entry name;
static struct { PERFSTUBS_TOOL_FUNCTIONS(ENTRY) } tool;

int perfstubs_initialized = PERFSTUBS_UNKNOWN;

static __thread bool thread_is_announced;

static void warn(const char* message, const char* detail) {
  const int hosts_errno = errno;
  fprintf(stderr, "PerfStubs: %s%s\n", message, detail);
  errno = hosts_errno;
}

/* Threads may race to do this, and all find the same. */
static void find(struct entry* entry, any_function linked, const char* name) {
  const union {
    void* address;
    any_function function;
  } found = {linked ? NULL : dlsym(RTLD_DEFAULT, name)};
  __atomic_store_n(&entry->function, linked ? linked : found.function, __ATOMIC_RELAXED);
}

static any_function function_of(struct entry* entry, const char* name) {
  if (!PERFSTUBS_INTERNAL_HAS_TOOL) return NULL;
  const any_function function = __atomic_load_n(&entry->function, __ATOMIC_RELAXED);
  if (!function && !__atomic_exchange_n(&entry->is_missed, true, __ATOMIC_RELAXED))
    warn("the tool has no ps_tool_", name);
  return function;
}

/* Calls the tool's function, or gives `otherwise`. */
#define CALL_OR(otherwise, name, ...)                                              \
  __extension__({                                                                  \
    const any_function function = function_of(&tool.name, #name);                  \
    function ? ((__typeof__(&ps_tool_##name))function)(__VA_ARGS__) : (otherwise); \
  })
#define CALL(...) CALL_OR((void)0, __VA_ARGS__)

/* Running without a tool is the usual case, and worth a word only if TAU was meant to be there. */
void ps_initialize_(void) {
  const int hosts_errno = errno;
  const int earlier = __atomic_load_n(&perfstubs_initialized, __ATOMIC_ACQUIRE);
  if (earlier != PERFSTUBS_SUCCESS) {
#define FIND(result, name, parameters) \
  find(&tool.name, (any_function)ps_tool_##name, "ps_tool_" #name);
    PERFSTUBS_TOOL_FUNCTIONS(FIND)
    dlerror();
  }

  const any_function initialize = __atomic_load_n(&tool.initialize.function, __ATOMIC_RELAXED);
  if (initialize) {
    initialize();
    thread_is_announced = true;
  } else if (earlier == PERFSTUBS_UNKNOWN && getenv("TAU_EXEC_PATH")) {
    warn("TAU_EXEC_PATH is set, but no tool is loaded", "");
  }
  __atomic_store_n(&perfstubs_initialized, initialize ? PERFSTUBS_SUCCESS : PERFSTUBS_FAILURE,
                   __ATOMIC_RELEASE);
  errno = hosts_errno;
}

void ps_register_thread_(void) {
  if (thread_is_announced || !PERFSTUBS_INTERNAL_HAS_TOOL) return;
  thread_is_announced = true;
  CALL(register_thread, );
}

void ps_finalize_(void) { CALL(finalize, ); }
void ps_dump_data_(void) { CALL(dump_data, ); }
void ps_pause_measurement_(void) { CALL(pause_measurement, ); }
void ps_resume_measurement_(void) { CALL(resume_measurement, ); }

/* ---- Timers. Other tools crash on a null name, so none is passed on. ---- */

void* ps_timer_create_(const char* name) {
  ps_register_thread_();
  return name ? CALL_OR(NULL, timer_create, name) : NULL;
}

/* The handle is the tool's, which never releases one. */
void ps_timer_destroy_(void* timer) { (void)timer; }

void ps_timer_start_(const void* timer) {
  ps_register_thread_();
  if (timer) CALL(timer_start, (void*)timer);
}

void ps_timer_stop_(const void* timer) {
  if (timer) CALL(timer_stop, (void*)timer);
}

void ps_start_string_(const char* name) {
  ps_register_thread_();
  if (name) CALL(start_string, name);
}

void ps_stop_string_(const char* name) {
  if (name) CALL(stop_string, name);
}

void ps_stop_current_(void) { CALL(stop_current, ); }

char* ps_make_timer_name_(const char* file, const char* function, int line) {
  char* name = NULL;
  const int length =
      asprintf(&name, "%s [{%s} {%d,0}]", function ? function : "", file ? file : "", line);
  return length >= 0 ? name : NULL;
}

void* ps_internal_timer_at_(const char* file, const char* function, int line) {
  char* const name = ps_make_timer_name_(file, function, line);
  void* const timer = ps_timer_create_(name);
  free(name);
  return timer;
}

/* ---- Parameters, phases, counters and metadata ---- */

void ps_set_parameter_(const char* name, int64_t value) {
  if (name) CALL(set_parameter, name, value);
}

void ps_dynamic_phase_start_(const char* prefix, int index) {
  ps_register_thread_();
  if (prefix) CALL(dynamic_phase_start, prefix, index);
}

void ps_dynamic_phase_stop_(const char* prefix, int index) {
  if (prefix) CALL(dynamic_phase_stop, prefix, index);
}

void* ps_create_counter_(const char* name) {
  ps_register_thread_();
  return name ? CALL_OR(NULL, create_counter, name) : NULL;
}

void ps_sample_counter_(const void* counter, double value) {
  if (counter) CALL(sample_counter, (void*)counter, value);
}

void ps_set_metadata_(const char* name, const char* value) {
  ps_register_thread_();
  if (name && value) CALL(set_metadata, name, value);
}

/* ---- Queries. The parentheses keep the header's macros from applying. ---- */

#define QUERY(name, type)                                                                 \
  void(ps_##name##_)(type * data, int tool_id) { /* NOLINT(bugprone-macro-parentheses) */ \
    if (data && tool_id == 0) CALL(name, data);                                           \
  }

QUERY(get_timer_data, ps_tool_timer_data_t)
QUERY(get_counter_data, ps_tool_counter_data_t)
QUERY(get_metadata, ps_tool_metadata_t)
QUERY(free_timer_data, ps_tool_timer_data_t)
QUERY(free_counter_data, ps_tool_counter_data_t)
QUERY(free_metadata, ps_tool_metadata_t)

/* ---- Fortran ---- */

void ps_timer_create_fortran_(void** timer, const char* name) { *timer = ps_timer_create_(name); }
void ps_timer_start_fortran_(void** timer) { ps_timer_start_(*timer); }
void ps_timer_stop_fortran_(void** timer) { ps_timer_stop_(*timer); }
void ps_create_counter_fortran_(void** counter, const char* name) {
  *counter = ps_create_counter_(name);
}
void ps_sample_counter_fortran_(void** counter, double value) {
  ps_sample_counter_(*counter, value);
}
