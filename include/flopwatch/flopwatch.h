/* flopwatch: mark events and stages, count flops, and get one table for the whole job.
 *
 *   flopwatch_event mat_mult = flopwatch_event_register("MatMult");
 *   flopwatch_event_begin(mat_mult);
 *   flopwatch_add_flops(2e6);
 *   flopwatch_event_end(mat_mult);
 *
 * Run with FLOPWATCH_OPTIONS=-log_view to get the report. Any call may come first, from any thread,
 * before main or after it, but not from a signal handler. Calls are local to the rank unless they
 * say "collective". Strings passed in are copied; strings returned last as long as the process.
 * Define FLOPWATCH_DISABLE to compile every call away.
 */
#ifndef FLOPWATCH_FLOPWATCH_H
#define FLOPWATCH_FLOPWATCH_H

#include <flopwatch/types.h>

#ifdef FLOPWATCH_DISABLE
#include <flopwatch/disabled.h>
#else

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Starting, viewing and finishing ---- */

/* Takes the -log_* options from a command line, which is left unchanged. Optional.
 * After a finish it starts a fresh log, in which the old handles are still valid. All ranks must
 * then call it, if they are to view or finish together again. */
FLOPWATCH_API flopwatch_status flopwatch_init(int argc, char* const* argv);

/* Takes options written as in FLOPWATCH_OPTIONS. They override those given earlier. */
FLOPWATCH_API flopwatch_status flopwatch_set_options(const char* options);

/* Starts gathering the summary, for views and figures, without asking for a final report. */
FLOPWATCH_API flopwatch_status flopwatch_summary_start(void);

/* Writes a report of the job so far, and changes nothing. Collective while MPI runs, and
 * then subject to its rules for threads. `spec` is a value of -log_view, of which rank 0's counts;
 * NULL means standard output. */
FLOPWATCH_API flopwatch_status flopwatch_view(const char* spec);

/* The same for this rank alone. In a parallel job ".RANK" is added to a file's name. */
FLOPWATCH_API flopwatch_status flopwatch_view_rank(const char* spec);

/* Writes the reports now instead of at MPI_Finalize or exit. Collective while MPI runs.
 * Later calls record nothing until flopwatch_init. */
FLOPWATCH_API flopwatch_status flopwatch_finish(void);

/* Attaches a fact about the run to its reports. A key that is set again takes the new value. */
FLOPWATCH_API flopwatch_status flopwatch_set_metadata(const char* key, const char* value);

/* ---- Names ----
 * Registering a name again returns the same handle and changes nothing. `register` returns
 * FLOPWATCH_INVALID on failure, `find` returns it for an unknown name, and `name` returns NULL for
 * an unknown handle. */

FLOPWATCH_API flopwatch_event flopwatch_event_register(const char* name);
FLOPWATCH_API flopwatch_event flopwatch_event_register_in(const char* name, flopwatch_class group);
FLOPWATCH_API flopwatch_event flopwatch_event_find(const char* name);
FLOPWATCH_API const char* flopwatch_event_name(flopwatch_event event);

FLOPWATCH_API flopwatch_stage flopwatch_stage_register(const char* name);
FLOPWATCH_API flopwatch_stage flopwatch_stage_find(const char* name);
FLOPWATCH_API const char* flopwatch_stage_name(flopwatch_stage stage);

FLOPWATCH_API flopwatch_class flopwatch_class_register(const char* name);
FLOPWATCH_API flopwatch_class flopwatch_class_find(const char* name);
FLOPWATCH_API const char* flopwatch_class_name(flopwatch_class group);

/* `unit` labels the counter in reports, and may be NULL. */
FLOPWATCH_API flopwatch_counter flopwatch_counter_register(const char* name, const char* unit);
FLOPWATCH_API flopwatch_counter flopwatch_counter_find(const char* name);
FLOPWATCH_API const char* flopwatch_counter_name(flopwatch_counter counter);

/* ---- Recording ---- */

/* An event ends on the thread that began it. Events may nest, recurse and overlap. */
FLOPWATCH_API flopwatch_status flopwatch_event_begin(flopwatch_event event);
FLOPWATCH_API flopwatch_status flopwatch_event_end(flopwatch_event event);

/* Credits work to the open events and the current stage. It must be finite and not negative. */
FLOPWATCH_API flopwatch_status flopwatch_add_flops(double flops);
FLOPWATCH_API flopwatch_status flopwatch_counter_add(flopwatch_counter counter, double amount);

/* Each thread has its own stack. One that has pushed nothing is in the main thread's stage.
 * A push that fails still expects its pop. */
FLOPWATCH_API flopwatch_status flopwatch_stage_push(flopwatch_stage stage);
FLOPWATCH_API flopwatch_status flopwatch_stage_pop(void);
FLOPWATCH_API flopwatch_stage flopwatch_stage_current(void);

/* ---- Switches ----
 * They apply to all threads, and the latest one wins, but nothing records in a stage that is off.
 * An event that is open still ends normally.
 * `stage` may be FLOPWATCH_CURRENT_STAGE and, in the first two calls, FLOPWATCH_ALL_STAGES. */

FLOPWATCH_API flopwatch_status flopwatch_event_set_active(flopwatch_event event,
                                                          flopwatch_stage stage, int active);
/* Also covers the events that join the class later. */
FLOPWATCH_API flopwatch_status flopwatch_class_set_active(flopwatch_class group,
                                                          flopwatch_stage stage, int active);
FLOPWATCH_API int flopwatch_event_is_active(flopwatch_event event, flopwatch_stage stage);

/* Switches the stage and every event in it. */
FLOPWATCH_API flopwatch_status flopwatch_stage_set_active(flopwatch_stage stage, int active);
FLOPWATCH_API int flopwatch_stage_is_active(flopwatch_stage stage);

/* A hidden stage records as usual, but the text report leaves it out. */
FLOPWATCH_API flopwatch_status flopwatch_stage_set_visible(flopwatch_stage stage, int visible);
FLOPWATCH_API int flopwatch_stage_is_visible(flopwatch_stage stage);

/* ---- This rank's figures so far ----
 * They cover all threads and the running part of what is open. `stage` may be
 * FLOPWATCH_CURRENT_STAGE or FLOPWATCH_ALL_STAGES. On failure the result is all zeros. */

FLOPWATCH_API flopwatch_status flopwatch_event_figures(flopwatch_event event, flopwatch_stage stage,
                                                       flopwatch_figures* figures);
FLOPWATCH_API flopwatch_status flopwatch_stage_figures(flopwatch_stage stage,
                                                       flopwatch_figures* figures);
FLOPWATCH_API flopwatch_status flopwatch_event_counter(flopwatch_event event, flopwatch_stage stage,
                                                       flopwatch_counter counter, double* amount);
FLOPWATCH_API flopwatch_status flopwatch_stage_counter(flopwatch_stage stage,
                                                       flopwatch_counter counter, double* amount);

/* ---- The rest ---- */

/* Whether begins, ends and work are being recorded or checked. */
FLOPWATCH_API int flopwatch_is_recording(void);
FLOPWATCH_API const char* flopwatch_status_text(flopwatch_status status);
/* The version of the library that is loaded, as in FLOPWATCH_VERSION. */
FLOPWATCH_API const char* flopwatch_version(void);

/* Not for direct use. The gate's bits say which calls the library needs to see, so that the four
 * below cost one test when it needs none. Each remains a function whose address can be taken. */
FLOPWATCH_INTERNAL_EXPORT extern int flopwatch_internal_gate;
#define FLOPWATCH_INTERNAL_CALLS 1
#define FLOPWATCH_INTERNAL_WORK 2

#ifdef __GNUC__
#define FLOPWATCH_INTERNAL_OPEN(bit)                                                           \
  (__builtin_expect(                                                                           \
       __atomic_load_n(&flopwatch_internal_gate, __ATOMIC_RELAXED) & FLOPWATCH_INTERNAL_##bit, \
       0) != 0)
#else
#define FLOPWATCH_INTERNAL_OPEN(bit) \
  ((*(volatile int*)&flopwatch_internal_gate & FLOPWATCH_INTERNAL_##bit) != 0)
#endif

static inline flopwatch_status flopwatch_internal_begin(flopwatch_event event) {
  return FLOPWATCH_INTERNAL_OPEN(CALLS) ? flopwatch_event_begin(event) : FLOPWATCH_OK;
}
static inline flopwatch_status flopwatch_internal_end(flopwatch_event event) {
  return FLOPWATCH_INTERNAL_OPEN(CALLS) ? flopwatch_event_end(event) : FLOPWATCH_OK;
}
static inline flopwatch_status flopwatch_internal_flops(double flops) {
  return FLOPWATCH_INTERNAL_OPEN(WORK) ? flopwatch_add_flops(flops) : FLOPWATCH_OK;
}
static inline flopwatch_status flopwatch_internal_add(flopwatch_counter counter, double amount) {
  return FLOPWATCH_INTERNAL_OPEN(WORK) ? flopwatch_counter_add(counter, amount) : FLOPWATCH_OK;
}

#define flopwatch_event_begin(...) flopwatch_internal_begin(__VA_ARGS__)
#define flopwatch_event_end(...) flopwatch_internal_end(__VA_ARGS__)
#define flopwatch_add_flops(...) flopwatch_internal_flops(__VA_ARGS__)
#define flopwatch_counter_add(...) flopwatch_internal_add(__VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_DISABLE */
#endif /* FLOPWATCH_FLOPWATCH_H */
