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

/* Whether a yes-or-no option such as "-log_sync" is on. */
FLOPWATCH_API int flopwatch_option_is_on(const char* name);

/* Makes logs also take the options in PETSC_OPTIONS, below all others. It starts no log. */
FLOPWATCH_API flopwatch_status flopwatch_use_petsc_options(void);

/* Starts gathering the summary, for views and figures, without asking for a final report. */
FLOPWATCH_API flopwatch_status flopwatch_summary_start(void);

/* The same for the call tree. */
FLOPWATCH_API flopwatch_status flopwatch_tree_start(void);
/* The percentage of the run below which the tree's reports hide a node. */
FLOPWATCH_API flopwatch_status flopwatch_set_threshold(double percent);
FLOPWATCH_API double flopwatch_threshold(void);

/* Writes a report of the job so far, and changes nothing. Collective while MPI runs, and
 * then subject to its rules for threads. `spec` is a value of -log_view, of which rank 0's counts;
 * NULL means standard output. */
FLOPWATCH_API flopwatch_status flopwatch_view(const char* spec);

/* The same for this rank alone. In a parallel job ".RANK" is added to a file's name. */
FLOPWATCH_API flopwatch_status flopwatch_view_rank(const char* spec);

/* Hands a report in the named format to `write`: on rank 0 if it is of the whole job, which is
 * collective, and otherwise on this rank. */
FLOPWATCH_API flopwatch_status flopwatch_view_to(const char* format, int whole_job,
                                                 flopwatch_writer write, void* context);

/* Writes what -log_view asks for, now as well as at the end. Collective. */
FLOPWATCH_API flopwatch_status flopwatch_view_from_options(void);

/* Writes this rank's dump to "name.RANK". NULL means "Log". */
FLOPWATCH_API flopwatch_status flopwatch_dump(const char* name);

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

/* Handles count up from 0, so these say which exist. */
FLOPWATCH_API int32_t flopwatch_event_count(void);
FLOPWATCH_API int32_t flopwatch_stage_count(void);
FLOPWATCH_API int32_t flopwatch_class_count(void);
FLOPWATCH_API flopwatch_class flopwatch_event_class(flopwatch_event event);

/* ---- Recording ---- */

/* An event ends on the thread that began it. Events may nest, recurse and overlap. */
FLOPWATCH_API flopwatch_status flopwatch_event_begin(flopwatch_event event);
FLOPWATCH_API flopwatch_status flopwatch_event_end(flopwatch_event event);

/* Credits work to the open events and the current stage. It must be finite and not negative. */
FLOPWATCH_API flopwatch_status flopwatch_add_flops(double flops);
FLOPWATCH_API flopwatch_status flopwatch_counter_add(flopwatch_counter counter, double amount);

/* Ends one time step or iteration of the program, and begins the next. It is not collective. */
FLOPWATCH_API flopwatch_status flopwatch_step(void);

/* Count communication that does not pass through the MPI layer. */
FLOPWATCH_API flopwatch_status flopwatch_add_send(double bytes);
FLOPWATCH_API flopwatch_status flopwatch_add_receive(double bytes);
FLOPWATCH_API flopwatch_status flopwatch_add_reduction(double bytes);

/* Note a problem size or an error, in a slot from 0 to 7, for the event in the current stage. */
FLOPWATCH_API flopwatch_status flopwatch_event_set_dof(flopwatch_event event, int slot, double dof);
FLOPWATCH_API flopwatch_status flopwatch_event_set_error(flopwatch_event event, int slot,
                                                         double error);

/* Each thread has its own stack. One that has pushed nothing is in the main thread's stage.
 * A push that fails still expects its pop. */
FLOPWATCH_API flopwatch_status flopwatch_stage_push(flopwatch_stage stage);
FLOPWATCH_API flopwatch_status flopwatch_stage_pop(void);
FLOPWATCH_API flopwatch_stage flopwatch_stage_current(void);
/* Leaves a stage even if others are on top of it, as coroutines may. Those are pushed again. */
FLOPWATCH_API flopwatch_status flopwatch_stage_leave(flopwatch_stage stage);

/* ---- GPUs ---- */

/* GPU flops count as flops too. */
FLOPWATCH_API flopwatch_status flopwatch_add_gpu_flops(double flops);
FLOPWATCH_API flopwatch_status flopwatch_add_copy_to_gpu(double bytes);
FLOPWATCH_API flopwatch_status flopwatch_add_copy_from_gpu(double bytes);

/* Under -log_view_gpu_time, these time what the thread gives a CUDA stream between them, for the
 * events and the stage that are current at the begin. Neither waits for the device. `stream` is a
 * cudaStream_t or CUstream, and NULL is the legacy default stream. */
FLOPWATCH_API flopwatch_status flopwatch_gpu_span_begin(void* stream);
FLOPWATCH_API flopwatch_status flopwatch_gpu_span_end(void* stream);

/* Waits for the spans that have been ended, as reports do. Call it before resetting a device or
 * destroying a context. */
FLOPWATCH_API flopwatch_status flopwatch_gpu_wait(void);

/* For time that the program has measured itself. */
FLOPWATCH_API flopwatch_status flopwatch_add_gpu_time(double seconds);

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

/* These four nest, and affect only the summary, so that a tree or a trace has no holes. */
FLOPWATCH_API flopwatch_status flopwatch_event_mute(flopwatch_event event, flopwatch_stage stage);
FLOPWATCH_API flopwatch_status flopwatch_event_unmute(flopwatch_event event, flopwatch_stage stage);
/* Open events and stages but Main Stage stand still. Events run meanwhile count in Main Stage. */
FLOPWATCH_API flopwatch_status flopwatch_pause(void);
FLOPWATCH_API flopwatch_status flopwatch_resume(void);

/* Under -log_timeline, whether the calls that begin from now on go into the timeline. It starts as
 * yes, and affects nothing else. */
FLOPWATCH_API flopwatch_status flopwatch_timeline_set_active(int active);

/* ---- Objects ---- */

/* Fills in `object`, which the program keeps until it has destroyed it. `name` may be NULL. */
FLOPWATCH_API flopwatch_status flopwatch_object_create(flopwatch_object* object,
                                                       flopwatch_class group);
/* The same for an object that the program has zeroed and filled in, all but its id, so that
 * handlers see those fields when it is created. */
FLOPWATCH_API flopwatch_status flopwatch_object_announce(flopwatch_object* object);
FLOPWATCH_API flopwatch_status flopwatch_object_destroy(const flopwatch_object* object,
                                                        const char* name);
FLOPWATCH_API flopwatch_status flopwatch_object_set_state(const flopwatch_object* object,
                                                          const char* text);

/* A begin and an end that name up to four objects, for handlers. Any may be NULL. */
FLOPWATCH_API flopwatch_status flopwatch_event_begin_with(flopwatch_event event,
                                                          const flopwatch_object* first,
                                                          const flopwatch_object* second,
                                                          const flopwatch_object* third,
                                                          const flopwatch_object* fourth);
FLOPWATCH_API flopwatch_status flopwatch_event_end_with(flopwatch_event event,
                                                        const flopwatch_object* first,
                                                        const flopwatch_object* second,
                                                        const flopwatch_object* third,
                                                        const flopwatch_object* fourth);

/* Whether the dump lists every action, and every object with its name and state. */
FLOPWATCH_API flopwatch_status flopwatch_list_actions(int on);
FLOPWATCH_API flopwatch_status flopwatch_list_objects(int on);
FLOPWATCH_API int64_t flopwatch_listed_objects(void);

/* ---- Synchronising, under -log_sync ---- */

/* Runs the barrier, and credits the wait to the event. So does flopwatch_event_begin_with, if its
 * first object has one. Collective over the barrier's ranks. */
FLOPWATCH_API flopwatch_status flopwatch_event_sync(flopwatch_event event,
                                                    flopwatch_barrier barrier, intptr_t context);
/* Events start as collective. One that is not never gets a barrier. */
FLOPWATCH_API flopwatch_status flopwatch_event_set_collective(flopwatch_event event,
                                                              int collective);
FLOPWATCH_API int flopwatch_event_is_collective(flopwatch_event event);

/* ---- Warming up ----
 *
 *   flopwatch_preload block = flopwatch_preload_begin(1, "Assemble");
 *   while (flopwatch_preload_next(&block)) {
 *     ...
 *     flopwatch_preload_stage(&block, "Solve");
 *     ...
 *   }
 *
 * With a warm-up the block runs twice, first with its stages off. -preload overrides `warm_up`,
 * and a block is warmed up only the first time. Collective. */

FLOPWATCH_API flopwatch_preload flopwatch_preload_begin(int warm_up, const char* first_stage);
FLOPWATCH_API int flopwatch_preload_next(flopwatch_preload* block);
FLOPWATCH_API flopwatch_status flopwatch_preload_stage(const flopwatch_preload* block,
                                                       const char* stage);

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

/* The flops and traffic of all threads so far. They are counted while anything is recorded, and
 * after flopwatch_totals_start also when nothing is. */
FLOPWATCH_API flopwatch_status flopwatch_totals_start(void);
FLOPWATCH_API flopwatch_status flopwatch_totals(flopwatch_figures* figures);

/* ---- Handlers ----
 * Callbacks run on the thread that the event is on, so several can run at once. Inside one, calls
 * that record do nothing, and handlers must not be started, stopped or destroyed.
 * The calls that make a handler return FLOPWATCH_INVALID on failure. */

/* `callbacks` is copied. The handler is not started. */
FLOPWATCH_API flopwatch_handler flopwatch_handler_create(const flopwatch_callbacks* callbacks,
                                                         void* state);
/* "summary", "tree", "trace" (to standard output), "perfstubs", "nvtx", "mpe" (collective), or a
 * type that has been registered. */
FLOPWATCH_API flopwatch_handler flopwatch_handler_create_by_type(const char* type);
/* A trace to a copy of an open file descriptor. */
FLOPWATCH_API flopwatch_handler flopwatch_handler_create_trace(int descriptor);
FLOPWATCH_API flopwatch_status flopwatch_handler_register_type(const char* type,
                                                               flopwatch_handler_factory make,
                                                               void* context);
/* Makes and starts a handler from the four classic callbacks. */
FLOPWATCH_API flopwatch_handler flopwatch_callbacks_start(flopwatch_callback begin,
                                                          flopwatch_callback end,
                                                          flopwatch_callback object_create,
                                                          flopwatch_callback object_destroy,
                                                          void* state);

/* Starting replays each thread's stage stack as pushes, and stopping unwinds it as pops. Events
 * that are open at the start are not told; those that are open at the stop still end. */
FLOPWATCH_API flopwatch_status flopwatch_handler_start(flopwatch_handler handler);
FLOPWATCH_API flopwatch_status flopwatch_handler_stop(flopwatch_handler handler);
/* Stops it, and waits for the callbacks under way, so hold no lock that they take. After that none
 * runs, not even the ends and pops that other threads still owe. A finish or an exit destroys all.
 */
FLOPWATCH_API flopwatch_status flopwatch_handler_destroy(flopwatch_handler handler);
/* The first running handler of the type, or of any type for NULL. */
FLOPWATCH_API flopwatch_handler flopwatch_handler_find(const char* type);

/* flopwatch_view, flopwatch_view_to and the figures, from one handler alone. With `event` as
 * FLOPWATCH_INVALID, the figures are the stage's. */
FLOPWATCH_API flopwatch_status flopwatch_handler_view(flopwatch_handler handler, const char* spec);
FLOPWATCH_API flopwatch_status flopwatch_handler_view_to(flopwatch_handler handler,
                                                         const char* format, int whole_job,
                                                         flopwatch_writer write, void* context);
FLOPWATCH_API flopwatch_status flopwatch_handler_figures(flopwatch_handler handler,
                                                         flopwatch_event event,
                                                         flopwatch_stage stage,
                                                         flopwatch_figures* figures);

/* Tells one handler, started or not, whatever the switches say, and leaves the stage stack alone.
 * `id` is the event or stage. `objects` is NULL or has four entries. */
FLOPWATCH_API flopwatch_status flopwatch_handler_send(flopwatch_handler handler,
                                                      flopwatch_happening what, int32_t id,
                                                      const flopwatch_object* const* objects);

/* ---- Passing events on to other profilers ----
 * As -log_perfstubs, -log_nvtx and -log_mpe. If the profiler cannot be used, they warn and return
 * FLOPWATCH_UNAVAILABLE. */

FLOPWATCH_API flopwatch_status flopwatch_perfstubs_start(void);
FLOPWATCH_API flopwatch_status flopwatch_nvtx_start(void);
/* Collective. Starts MPE, unless the program has. */
FLOPWATCH_API flopwatch_status flopwatch_mpe_start(void);
/* Collective. Stops, and if flopwatch started MPE, writes "name.clog2" now instead of at
 * MPI_Finalize. NULL means the name given to -log_mpe, or else the program's. */
FLOPWATCH_API flopwatch_status flopwatch_mpe_dump(const char* name);

/* ---- The rest ---- */

/* Whether begins, ends and work are being recorded or checked. */
FLOPWATCH_API int flopwatch_is_recording(void);
FLOPWATCH_API const char* flopwatch_status_text(flopwatch_status status);
/* The version of the library that is loaded, as in FLOPWATCH_VERSION. */
FLOPWATCH_API const char* flopwatch_version(void);

/* Not for direct use. */
FLOPWATCH_API flopwatch_status flopwatch_internal_callback_threw(void);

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
