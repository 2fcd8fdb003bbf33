/* Handlers as PETSc's objects. Included by petsclog.h. Make and destroy them on one thread. */
#ifndef FLOPWATCH_PETSCLOGHANDLER_H
#define FLOPWATCH_PETSCLOGHANDLER_H

#include <petsclogstate.h>
#include <petscviewer.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef const char* PetscLogHandlerType;
#define PETSCLOGHANDLERDEFAULT "default"
#define PETSCLOGHANDLERNESTED "nested"
#define PETSCLOGHANDLERTRACE "trace"
#define PETSCLOGHANDLERLEGACY "legacy"
#define PETSCLOGHANDLERMPE "mpe"
#define PETSCLOGHANDLERPERFSTUBS "perfstubs"
#define PETSCLOGHANDLERNVTX "nvtx"
#define PETSCLOGHANDLERROCTX "roctx"

typedef struct flopwatch_petsc_handler* PetscLogHandler;
typedef PetscErrorCode (*flopwatch_petsc_legacy_event)(PetscLogEvent, int, PetscObject, PetscObject,
                                                       PetscObject, PetscObject);
typedef PetscErrorCode (*flopwatch_petsc_legacy_object)(PetscObject);

/* A registered type's constructor fills in `ops` and `data`. */
struct flopwatch_petsc_handler {
  struct flopwatch_petsc_object header;
  struct flopwatch_petsc_operations {
    PetscErrorCode (*destroy)(PetscLogHandler);
    PetscErrorCode (*eventbegin)(PetscLogHandler, PetscLogEvent, PetscObject, PetscObject,
                                 PetscObject, PetscObject);
    PetscErrorCode (*eventend)(PetscLogHandler, PetscLogEvent, PetscObject, PetscObject,
                               PetscObject, PetscObject);
    PetscErrorCode (*eventsync)(PetscLogHandler, PetscLogEvent, MPI_Comm);
    PetscErrorCode (*objectcreate)(PetscLogHandler, PetscObject);
    PetscErrorCode (*objectdestroy)(PetscLogHandler, PetscObject);
    PetscErrorCode (*stagepush)(PetscLogHandler, PetscLogStage);
    PetscErrorCode (*stagepop)(PetscLogHandler, PetscLogStage);
    PetscErrorCode (*view)(PetscLogHandler, PetscViewer);
    void* reserved[8];
  } ops[1];
  void* data;

  /* The rest is the library's. */
  void (*call_sync)(PetscLogHandler, PetscLogEvent, intptr_t comm); /* it knows no MPI_Comm */
  flopwatch_handler native;
  const char* type;
  PetscBool started;
  struct flopwatch_petsc_kept_info* infos;
  PetscLogHandler next;
};

FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_create(
    struct flopwatch_petsc_object header,
    void (*call_sync)(PetscLogHandler, PetscLogEvent, intptr_t), PetscLogHandler* handler);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_destroy(PetscLogHandler* handler);
FLOPWATCH_API PetscErrorCode
flopwatch_petsc_handler_register(const char* type, PetscErrorCode (*constructor)(PetscLogHandler));
/* `file` is for a trace. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_set_type(PetscLogHandler handler,
                                                              const char* type, FILE* file);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_set_legacy(
    PetscLogHandler handler, flopwatch_petsc_legacy_event begin, flopwatch_petsc_legacy_event end,
    flopwatch_petsc_legacy_object create, flopwatch_petsc_legacy_object destroy);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_run(PetscLogHandler handler, PetscBool start);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_default_handler(struct flopwatch_petsc_object header,
                                                             PetscLogHandler* handler);
/* The record stays in place, and is brought up to date by each call. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_handler_info(PetscLogHandler handler,
                                                          PetscLogStage stage, PetscLogEvent event,
                                                          PetscEventPerfInfo** info);

static inline void flopwatch_petsc_call_sync(PetscLogHandler handler, PetscLogEvent event,
                                             intptr_t comm) {
  int size = 1;
  MPI_Comm_size(flopwatch_petsc_comm(comm), &size);
  if (size > 1) handler->ops->eventsync(handler, event, flopwatch_petsc_comm(comm));
}

#define PetscLogHandlerCreate(comm, handler) \
  flopwatch_petsc_handler_create(flopwatch_petsc_header(comm), flopwatch_petsc_call_sync, handler)
#define PetscLogHandlerDestroy flopwatch_petsc_handler_destroy
#define PetscLogHandlerRegister flopwatch_petsc_handler_register
#define PetscLogHandlerSetType(handler, type) flopwatch_petsc_handler_set_type(handler, type, NULL)
#define PetscLogHandlerStart(handler) flopwatch_petsc_handler_run(handler, true)
#define PetscLogHandlerStop(handler) flopwatch_petsc_handler_run(handler, false)
#define PetscLogGetDefaultHandler(handler) \
  flopwatch_petsc_default_handler(flopwatch_petsc_header(PETSC_COMM_WORLD), handler)
#define PetscLogHandlerGetEventPerfInfo flopwatch_petsc_handler_info
#define PetscLogHandlerGetStagePerfInfo(handler, stage, info) \
  flopwatch_petsc_handler_info(handler, stage, FLOPWATCH_INVALID, info)
#define PetscLogSet(begin, end) PetscLogLegacyCallbacksBegin(begin, end, NULL, NULL)

static inline PetscErrorCode PetscLogHandlerCreateTrace(MPI_Comm comm, FILE* file,
                                                        PetscLogHandler* handler) {
  PetscCall(PetscLogHandlerCreate(comm, handler));
  return flopwatch_petsc_handler_set_type(*handler, PETSCLOGHANDLERTRACE, file);
}

static inline PetscErrorCode PetscLogHandlerCreateLegacy(MPI_Comm comm,
                                                         flopwatch_petsc_legacy_event begin,
                                                         flopwatch_petsc_legacy_event end,
                                                         flopwatch_petsc_legacy_object create,
                                                         flopwatch_petsc_legacy_object destroy,
                                                         PetscLogHandler* handler) {
  PetscCall(PetscLogHandlerCreate(comm, handler));
  return flopwatch_petsc_handler_set_legacy(*handler, begin, end, create, destroy);
}

static inline PetscErrorCode PetscLogLegacyCallbacksBegin(flopwatch_petsc_legacy_event begin,
                                                          flopwatch_petsc_legacy_event end,
                                                          flopwatch_petsc_legacy_object create,
                                                          flopwatch_petsc_legacy_object destroy) {
  PetscLogHandler handler = NULL;
  PetscCall(PetscLogHandlerCreateLegacy(PETSC_COMM_WORLD, begin, end, create, destroy, &handler));
  PetscCall(PetscLogHandlerStart(handler));
  return PetscLogHandlerDestroy(&handler);
}

/* ---- Telling one handler ---- */

static inline flopwatch_status flopwatch_petsc_send(PetscLogHandler handler,
                                                    flopwatch_happening what, int id, PetscObject a,
                                                    PetscObject b, PetscObject c, PetscObject d) {
  const flopwatch_object* objects[4] = {PETSC_INTERNAL_LOG(a), PETSC_INTERNAL_LOG(b),
                                        PETSC_INTERNAL_LOG(c), PETSC_INTERNAL_LOG(d)};
  return handler->type ? flopwatch_handler_send(handler->native, what, id, objects) : FLOPWATCH_OK;
}

static inline PetscErrorCode PetscLogHandlerEventSync(PetscLogHandler handler, PetscLogEvent event,
                                                      MPI_Comm comm) {
  struct flopwatch_petsc_object ranks = flopwatch_petsc_header(comm);
  return flopwatch_petsc_code(
      flopwatch_petsc_send(handler, FLOPWATCH_SYNC, event, &ranks, NULL, NULL, NULL));
}

static inline PetscErrorCode PetscLogHandlerView(PetscLogHandler handler, PetscViewer viewer) {
  if (handler->ops->view) return handler->ops->view(handler, viewer);
  return handler->type ? flopwatch_petsc_view(handler->native, viewer) : PETSC_SUCCESS;
}

static inline PetscBool flopwatch_petsc_is_default(PetscLogHandler handler) {
  return handler->type && strcmp(handler->type, PETSCLOGHANDLERDEFAULT) == 0;
}

/* These settings are the log's, so through a default handler they reach all default handlers. */
#define PETSC_INTERNAL_IF_DEFAULT(signature, call) \
  PETSC_INTERNAL_FORWARD(signature, flopwatch_petsc_is_default(handler) ? (call) : FLOPWATCH_OK)

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscLogHandlerGetType(PetscLogHandler handler, PetscLogHandlerType* result), handler->type)
PETSC_INTERNAL_GETTER(PetscLogHandlerGetState(PETSC_UNUSED PetscLogHandler handler, PetscLogState* result), &flopwatch_petsc)
PETSC_INTERNAL_FORWARD(PetscLogHandlerSetState(PETSC_UNUSED PetscLogHandler handler, PETSC_INTERNAL_STATE), FLOPWATCH_OK)
PETSC_INTERNAL_FORWARD(PetscLogHandlerEventBegin(PetscLogHandler handler, PetscLogEvent event, PetscObject a, PetscObject b, PetscObject c, PetscObject d), flopwatch_petsc_send(handler, FLOPWATCH_BEGIN, event, a, b, c, d))
PETSC_INTERNAL_FORWARD(PetscLogHandlerEventEnd(PetscLogHandler handler, PetscLogEvent event, PetscObject a, PetscObject b, PetscObject c, PetscObject d), flopwatch_petsc_send(handler, FLOPWATCH_END, event, a, b, c, d))
PETSC_INTERNAL_FORWARD(PetscLogHandlerObjectCreate(PetscLogHandler handler, PetscObject object), flopwatch_petsc_send(handler, FLOPWATCH_OBJECT_CREATE, 0, object, NULL, NULL, NULL))
PETSC_INTERNAL_FORWARD(PetscLogHandlerObjectDestroy(PetscLogHandler handler, PetscObject object), flopwatch_petsc_send(handler, FLOPWATCH_OBJECT_DESTROY, 0, object, NULL, NULL, NULL))
PETSC_INTERNAL_FORWARD(PetscLogHandlerStagePush(PetscLogHandler handler, PetscLogStage stage), flopwatch_petsc_send(handler, FLOPWATCH_PUSH, stage, NULL, NULL, NULL, NULL))
PETSC_INTERNAL_FORWARD(PetscLogHandlerStagePop(PetscLogHandler handler, PetscLogStage stage), flopwatch_petsc_send(handler, FLOPWATCH_POP, stage, NULL, NULL, NULL, NULL))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerSetLogActions(PetscLogHandler handler, PetscBool on), flopwatch_list_actions(on))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerSetLogObjects(PetscLogHandler handler, PetscBool on), flopwatch_list_objects(on))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerEventDeactivatePush(PetscLogHandler handler, PetscLogStage stage, PetscLogEvent event), flopwatch_event_mute(event, flopwatch_petsc_stage(stage)))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerEventDeactivatePop(PetscLogHandler handler, PetscLogStage stage, PetscLogEvent event), flopwatch_event_unmute(event, flopwatch_petsc_stage(stage)))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerEventsPause(PetscLogHandler handler), flopwatch_pause())
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerEventsResume(PetscLogHandler handler), flopwatch_resume())
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerDump(PetscLogHandler handler, const char* name), flopwatch_dump(name))
PETSC_INTERNAL_IF_DEFAULT(PetscLogHandlerStageSetVisible(PetscLogHandler handler, PetscLogStage stage, PetscBool on), flopwatch_stage_set_visible(flopwatch_petsc_stage(stage), on))
PETSC_INTERNAL_GETTER(PetscLogHandlerStageGetVisible(PetscLogHandler handler, PetscLogStage stage, PetscBool* result), flopwatch_petsc_is_default(handler) && flopwatch_stage_is_visible(flopwatch_petsc_stage(stage)))
PETSC_INTERNAL_GETTER(PetscLogHandlerGetNumObjects(PetscLogHandler handler, PetscInt* result), flopwatch_petsc_is_default(handler) ? (PetscInt)flopwatch_listed_objects() : 0)
#define PetscLogHandlerLogObjectState(handler, ...) (flopwatch_petsc_is_default(handler) ? flopwatch_petsc_object_state(__VA_ARGS__) : PETSC_SUCCESS)
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_PETSCLOGHANDLER_H */
