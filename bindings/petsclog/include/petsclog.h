/* PETSc's logging calls, each passed on to flopwatch. */
#include <petscsys.h>

#ifndef FLOPWATCH_PETSCLOG_H
#define FLOPWATCH_PETSCLOG_H

#ifdef __cplusplus
extern "C" {
#endif

typedef int PetscLogEvent;
typedef int PetscLogStage;
typedef int PetscLogClass;

/* The squares and the scratch fields are always 0. */
typedef struct {
  int id;
  PetscBool active;
  PetscBool visible;
  int depth;
  int count;
  PetscLogDouble flops, flops2, flopsTmp;
  PetscLogDouble time, time2, timeTmp;
  PetscLogDouble syncTime;
  PetscLogDouble dof[8];
  PetscLogDouble errors[8];
  PetscLogDouble numMessages, messageLength, numReductions;
  PetscLogDouble memIncrease, mallocIncrease, mallocSpace, mallocIncreaseEvent;
  PetscLogDouble CpuToGpuCount, GpuToCpuCount, CpuToGpuSize, GpuToCpuSize, GpuFlops, GpuTime;
} PetscEventPerfInfo;

/* FLOPWATCH_INVALID stands for the standard summary, and for the stage's own figures. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_perf_info(flopwatch_handler handler,
                                                       PetscLogStage stage, PetscLogEvent event,
                                                       PetscEventPerfInfo* info);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_object_state(PetscObject object, const char* format,
                                                          ...)
    __attribute__((format(printf, 2, 3)));

/* A trace handler that is not started. NULL means standard output. */
FLOPWATCH_API flopwatch_handler flopwatch_petsc_trace(FILE* file);

/* A negative stage is the current one. */
static inline flopwatch_stage flopwatch_petsc_stage(PetscLogStage stage) {
  return stage < 0 ? FLOPWATCH_CURRENT_STAGE : stage;
}

static inline PetscErrorCode flopwatch_petsc_name(const char* name, const char** result) {
  *result = name;
  return name ? PETSC_SUCCESS : PETSC_ERR_ARG_OUTOFRANGE;
}

/* An id that no class has matches no event. */
static inline flopwatch_status flopwatch_petsc_switch_class(PetscClassId classid,
                                                            flopwatch_stage stage, PetscBool on) {
  const flopwatch_class group = flopwatch_petsc_class(classid);
  return group < 0 ? FLOPWATCH_OK : flopwatch_class_set_active(group, stage, on);
}

static inline flopwatch_figures flopwatch_petsc_totals(void) {
  flopwatch_figures totals;
  flopwatch_totals(&totals);
  return totals;
}

/* ---- Begin and end ---- */

#define PETSC_INTERNAL_LOG(object) ((const flopwatch_object*)(object))

static inline PetscErrorCode flopwatch_petsc_begin(PetscLogEvent event, const flopwatch_object* a,
                                                   const flopwatch_object* b,
                                                   const flopwatch_object* c,
                                                   const flopwatch_object* d) {
  return flopwatch_petsc_no_error(a || b || c || d ? flopwatch_event_begin_with(event, a, b, c, d)
                                                   : flopwatch_event_begin(event));
}

static inline PetscErrorCode flopwatch_petsc_end(PetscLogEvent event, const flopwatch_object* a,
                                                 const flopwatch_object* b,
                                                 const flopwatch_object* c,
                                                 const flopwatch_object* d) {
  return flopwatch_petsc_no_error(a || b || c || d ? flopwatch_event_end_with(event, a, b, c, d)
                                                   : flopwatch_event_end(event));
}

#define PetscLogEventBegin(event, a, b, c, d)                                \
  flopwatch_petsc_begin(event, PETSC_INTERNAL_LOG(a), PETSC_INTERNAL_LOG(b), \
                        PETSC_INTERNAL_LOG(c), PETSC_INTERNAL_LOG(d))
#define PetscLogEventEnd(event, a, b, c, d)                                                       \
  flopwatch_petsc_end(event, PETSC_INTERNAL_LOG(a), PETSC_INTERNAL_LOG(b), PETSC_INTERNAL_LOG(c), \
                      PETSC_INTERNAL_LOG(d))

static inline PetscErrorCode PetscLogEventSync(PetscLogEvent event, MPI_Comm comm) {
  const flopwatch_object ranks = flopwatch_petsc_header(comm).log;
  return flopwatch_petsc_no_error(
      flopwatch_event_sync(event, ranks.barrier, ranks.barrier_context));
}

/* clang-format off */

/* ---- Stages ---- */

PETSC_INTERNAL_GETTER(PetscLogStageRegister(const char* name, PetscLogStage* result), flopwatch_stage_register(name))
PETSC_INTERNAL_GETTER(PetscLogStageGetId(const char* name, PetscLogStage* result), flopwatch_stage_find(name))
PETSC_INTERNAL_GETTER(PetscLogStageGetActive(PetscLogStage stage, PetscBool* result), flopwatch_stage_is_active(flopwatch_petsc_stage(stage)) != 0)
PETSC_INTERNAL_GETTER(PetscLogStageGetVisible(PetscLogStage stage, PetscBool* result), flopwatch_stage_is_visible(flopwatch_petsc_stage(stage)) != 0)
PETSC_INTERNAL_RECORD(PetscLogStagePush(PetscLogStage stage), flopwatch_stage_push(stage))
PETSC_INTERNAL_RECORD(PetscLogStagePop(void), flopwatch_stage_pop())
PETSC_INTERNAL_FORWARD(PetscLogStageSetActive(PetscLogStage stage, PetscBool on), flopwatch_stage_set_active(stage, on))
PETSC_INTERNAL_FORWARD(PetscLogStageSetVisible(PetscLogStage stage, PetscBool on), flopwatch_stage_set_visible(flopwatch_petsc_stage(stage), on))
#define PetscLogStageGetName(stage, name) flopwatch_petsc_name(flopwatch_stage_name(stage), name)
#define PetscLogStageGetPerfInfo(stage, info) flopwatch_petsc_perf_info(FLOPWATCH_INVALID, stage, FLOPWATCH_INVALID, info)

/* ---- Events ---- */

PETSC_INTERNAL_GETTER(PetscLogEventRegister(const char* name, PetscClassId classid, PetscLogEvent* result), flopwatch_event_register_in(name, flopwatch_petsc_class(classid)))
PETSC_INTERNAL_GETTER(PetscLogEventGetId(const char* name, PetscLogEvent* result), flopwatch_event_find(name))
PETSC_INTERNAL_FORWARD(PetscLogEventSetCollective(PetscLogEvent event, PetscBool on), flopwatch_event_set_collective(event, on))
PETSC_INTERNAL_FORWARD(PetscLogEventActivate(PetscLogEvent event), flopwatch_event_set_active(event, FLOPWATCH_CURRENT_STAGE, 1))
PETSC_INTERNAL_FORWARD(PetscLogEventDeactivate(PetscLogEvent event), flopwatch_event_set_active(event, FLOPWATCH_CURRENT_STAGE, 0))
PETSC_INTERNAL_FORWARD(PetscLogEventSetActiveAll(PetscLogEvent event, PetscBool on), flopwatch_event_set_active(event, FLOPWATCH_ALL_STAGES, on))
PETSC_INTERNAL_FORWARD(PetscLogEventActivateClass(PetscClassId classid), flopwatch_petsc_switch_class(classid, FLOPWATCH_CURRENT_STAGE, true))
PETSC_INTERNAL_FORWARD(PetscLogEventDeactivateClass(PetscClassId classid), flopwatch_petsc_switch_class(classid, FLOPWATCH_CURRENT_STAGE, false))
PETSC_INTERNAL_FORWARD(PetscLogEventIncludeClass(PetscClassId classid), flopwatch_petsc_switch_class(classid, FLOPWATCH_ALL_STAGES, true))
PETSC_INTERNAL_FORWARD(PetscLogEventExcludeClass(PetscClassId classid), flopwatch_petsc_switch_class(classid, FLOPWATCH_ALL_STAGES, false))
PETSC_INTERNAL_FORWARD(PetscLogEventDeactivatePush(PetscLogEvent event), flopwatch_event_mute(event, FLOPWATCH_CURRENT_STAGE))
PETSC_INTERNAL_FORWARD(PetscLogEventDeactivatePop(PetscLogEvent event), flopwatch_event_unmute(event, FLOPWATCH_CURRENT_STAGE))
PETSC_INTERNAL_FORWARD(PetscLogEventsPause(void), flopwatch_pause())
PETSC_INTERNAL_FORWARD(PetscLogEventsResume(void), flopwatch_resume())
PETSC_INTERNAL_FORWARD(PetscLogEventSetDof(PetscLogEvent event, PetscInt slot, PetscLogDouble dof), flopwatch_event_set_dof(event, slot, dof))
PETSC_INTERNAL_FORWARD(PetscLogEventSetError(PetscLogEvent event, PetscInt slot, PetscLogDouble error), flopwatch_event_set_error(event, slot, error))
#define PetscLogEventGetName(event, name) flopwatch_petsc_name(flopwatch_event_name(event), name)

/* ---- Classes and objects ---- */

PETSC_INTERNAL_GETTER(PetscLogClassGetClassId(const char* name, PetscClassId* result), flopwatch_petsc_classid(flopwatch_class_find(name)))
PETSC_INTERNAL_FORWARD(PetscLogObjects(PetscBool on), flopwatch_list_objects(on))
PETSC_INTERNAL_FORWARD(PetscLogActions(PetscBool on), flopwatch_list_actions(on))
#define PetscLogClassIdGetName(classid, name) flopwatch_petsc_name(flopwatch_class_name(flopwatch_petsc_class(classid)), name)
#define PetscLogObjectCreate(object) PetscLogObjectCreate((PetscObject)(object))
#define PetscLogObjectDestroy(object) PetscLogObjectDestroy((PetscObject)(object))
#define PetscLogObjectState flopwatch_petsc_object_state
#define PetscLogObjectParent(parent, child) ((void)(parent), (void)(child), PETSC_SUCCESS)
#define PetscLogObjectParents(parent, count, children) ((void)(parent), (void)(count), (void)(children), PETSC_SUCCESS)
#define PetscLogObjectMemory(object, bytes) ((void)(object), (void)(bytes), PETSC_SUCCESS)

/* ---- Work. The totals are for reading, and count all sends and receives as blocking ones. ---- */

#define PETSC_FLOPS_PER_OP 1.0
PETSC_INTERNAL_RECORD(PetscLogFlops(PetscLogDouble flops), flopwatch_add_flops(flops))
PETSC_INTERNAL_GETTER(PetscGetFlops(PetscLogDouble* result), flopwatch_petsc_totals().flops)
PETSC_INTERNAL_RECORD(PetscAReduce(void), flopwatch_add_reduction(0))
#define petsc_TotalFlops (flopwatch_petsc_totals().flops)
#define petsc_send_ct (flopwatch_petsc_totals().sends)
#define petsc_send_len (flopwatch_petsc_totals().sent_bytes)
#define petsc_recv_ct (flopwatch_petsc_totals().receives)
#define petsc_recv_len (flopwatch_petsc_totals().received_bytes)
#define petsc_allreduce_ct (flopwatch_petsc_totals().reductions)
#define petsc_isend_ct 0.0
#define petsc_isend_len 0.0
#define petsc_irecv_ct 0.0
#define petsc_irecv_len 0.0
#define petsc_gather_ct 0.0
#define petsc_scatter_ct 0.0
#define PetscLogSyncOn (flopwatch_option_is_on("-log_sync") != 0)
#define PetscLogMemory (flopwatch_option_is_on("-log_view_memory") != 0)

/* ---- Reports ---- */

PETSC_INTERNAL_FORWARD(PetscLogDefaultBegin(void), flopwatch_summary_start())
PETSC_INTERNAL_FORWARD(PetscLogAllBegin(void), flopwatch_summary_start())
PETSC_INTERNAL_FORWARD(PetscLogNestedBegin(void), flopwatch_tree_start())
PETSC_INTERNAL_FORWARD(PetscLogViewFromOptions(void), flopwatch_view_from_options())
PETSC_INTERNAL_FORWARD(PetscLogDump(const char* name), flopwatch_dump(name))
PETSC_INTERNAL_GETTER(PetscLogIsActive(PetscBool* result), flopwatch_handler_find(NULL) != FLOPWATCH_INVALID)
#define PetscLogView(viewer) flopwatch_petsc_view(FLOPWATCH_INVALID, viewer)

/* ---- Other profilers. One that is missing draws a warning, and the run goes on. ---- */

PETSC_INTERNAL_FORWARD(PetscLogPerfstubsBegin(void), flopwatch_perfstubs_start())
PETSC_INTERNAL_FORWARD(PetscLogMPEBegin(void), flopwatch_mpe_start())
PETSC_INTERNAL_FORWARD(PetscLogMPEDump(const char* name), flopwatch_mpe_dump(name))

/* ---- GPUs ---- */

/* The stream that is timed. It may be any expression, and is evaluated at each begin and end. */
#ifndef FLOPWATCH_PETSC_GPU_STREAM
#define FLOPWATCH_PETSC_GPU_STREAM NULL
#endif

PETSC_INTERNAL_RECORD(PetscLogGpuFlops(PetscLogDouble flops), flopwatch_add_gpu_flops(flops))
PETSC_INTERNAL_RECORD(PetscLogCpuToGpu(PetscLogDouble bytes), flopwatch_add_copy_to_gpu(bytes))
PETSC_INTERNAL_RECORD(PetscLogGpuToCpu(PetscLogDouble bytes), flopwatch_add_copy_from_gpu(bytes))
PETSC_INTERNAL_FORWARD(PetscLogGpuTime(void), flopwatch_set_options("-log_view_gpu_time"))
PETSC_INTERNAL_RECORD(PetscLogGpuTimeAdd(PetscLogDouble seconds), flopwatch_add_gpu_time(seconds))
#define PetscLogGpuTimeBegin() flopwatch_petsc_no_error(flopwatch_gpu_span_begin(FLOPWATCH_PETSC_GPU_STREAM))
#define PetscLogGpuTimeEnd() flopwatch_petsc_no_error(flopwatch_gpu_span_end(FLOPWATCH_PETSC_GPU_STREAM))
#define PetscLogCpuToGpuScalar(bytes) ((void)(bytes), PETSC_SUCCESS)
#define PetscLogGpuToCpuScalar(bytes) ((void)(bytes), PETSC_SUCCESS)
#define PetscLogGpuTimeFlag (flopwatch_option_is_on("-log_view_gpu_time") != 0)
#define petsc_gflops (flopwatch_petsc_totals().gpu_flops)
#define petsc_gtime (flopwatch_petsc_totals().gpu_time)
#define petsc_ctog_ct (flopwatch_petsc_totals().copies_to_gpu)
#define petsc_ctog_sz (flopwatch_petsc_totals().bytes_to_gpu)
#define petsc_gtoc_ct (flopwatch_petsc_totals().copies_from_gpu)
#define petsc_gtoc_sz (flopwatch_petsc_totals().bytes_from_gpu)

/* clang-format on */

static inline PetscErrorCode PetscLogEventGetPerfInfo(PetscLogStage stage, PetscLogEvent event,
                                                      PetscEventPerfInfo* info) {
  return event < 0 ? PETSC_ERR_ARG_OUTOFRANGE
                   : flopwatch_petsc_perf_info(FLOPWATCH_INVALID, stage, event, info);
}

static inline PetscErrorCode PetscLogTraceBegin(FILE* file) {
  if (flopwatch_handler_find("trace") != FLOPWATCH_INVALID) return PETSC_SUCCESS;
  return flopwatch_petsc_code(flopwatch_handler_start(flopwatch_petsc_trace(file)));
}

static inline PetscErrorCode PetscLogSetThreshold(PetscLogDouble percent, PetscLogDouble* old) {
  const bool restore = percent == PETSC_DECIDE || percent == PETSC_DEFAULT;
  if (old) *old = flopwatch_threshold();
  if (percent < 0) percent = restore ? 0.01 : 0;
  return flopwatch_petsc_code(flopwatch_set_threshold(percent));
}

#ifdef FLOPWATCH_PETSC_MPI
static inline double flopwatch_petsc_bytes(int count, int fortran_type) {
  int size = 0;
  if (count > 0) MPI_Type_size(MPI_Type_f2c(fortran_type), &size);
  return (double)count * size;
}
#else
static inline double flopwatch_petsc_bytes(int count, int fortran_type) {
  return (void)count, (void)fortran_type, 0;
}
#endif

/* clang-format off */
PETSC_INTERNAL_RECORD(PetscASend(int count, int type), flopwatch_add_send(flopwatch_petsc_bytes(count, type)))
PETSC_INTERNAL_RECORD(PetscARecv(int count, int type), flopwatch_add_receive(flopwatch_petsc_bytes(count, type)))
/* clang-format on */

/* ---- Preloading ---- */

#define PetscPreLoadingOn (flopwatch_petsc.preloading_on)
#define PetscPreLoadingUsed (flopwatch_petsc.preloading_used)

#define PetscPreLoadBegin(flag, name)                                     \
  do {                                                                    \
    flopwatch_preload petsc_block_ = flopwatch_preload_begin(flag, name); \
    while (flopwatch_preload_next(&petsc_block_)) {                       \
      PETSC_UNUSED const int PetscPreLoadIt = petsc_block_.pass;          \
      PETSC_UNUSED const int PetscPreLoadMax = petsc_block_.last_pass;    \
      PETSC_UNUSED const PetscBool PetscPreLoading = PetscPreLoadMax > 0; \
      PetscPreLoadingOn = PetscPreLoadIt < PetscPreLoadMax;               \
      PetscPreLoadingUsed = PetscPreLoadingUsed || PetscPreLoading
#define PetscPreLoadStage(name) flopwatch_preload_stage(&petsc_block_, name)
/* clang-format off */
#define PetscPreLoadEnd() } } while (0)
/* clang-format on */

#ifdef __cplusplus
}
#endif

#include <petscloghandler.h>

#endif /* FLOPWATCH_PETSCLOG_H */
