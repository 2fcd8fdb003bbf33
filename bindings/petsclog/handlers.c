/* PETSc's handler objects, each standing for one of flopwatch's handlers. */
#include <petscsys.h>

struct flopwatch_petsc_kept_info {
  PetscLogStage stage;
  PetscLogEvent event;
  PetscEventPerfInfo info;
  struct flopwatch_petsc_kept_info* next;
};

struct registered_type {
  char* name;
  PetscErrorCode (*constructor)(PetscLogHandler);
  struct registered_type* next;
};

struct legacy_callbacks {
  flopwatch_petsc_legacy_event begin, end;
  flopwatch_petsc_legacy_object create, destroy;
};

static PetscLogHandler all_handlers;
static struct registered_type* all_types;

/* ---- From flopwatch's callbacks to a handler's operations ---- */

#define OBJECT(i) ((PetscObject)moment->objects[i])
#define RELAY(operation, ...)                                                   \
  static void relay_##operation(void* state, const flopwatch_moment* moment) {  \
    PetscLogHandler handler = state;                                            \
    if (handler->ops->operation) handler->ops->operation(handler, __VA_ARGS__); \
  }

RELAY(eventbegin, moment->event, OBJECT(0), OBJECT(1), OBJECT(2), OBJECT(3))
RELAY(eventend, moment->event, OBJECT(0), OBJECT(1), OBJECT(2), OBJECT(3))
RELAY(objectcreate, OBJECT(0))
RELAY(objectdestroy, OBJECT(0))
RELAY(stagepush, moment->stage)
RELAY(stagepop, moment->stage)

static void relay_eventsync(void* state, const flopwatch_moment* moment) {
  PetscLogHandler handler = state;
  if (handler->ops->eventsync)
    handler->call_sync(handler, moment->event, moment->objects[0]->barrier_context);
}

static flopwatch_handler relay_to(PetscLogHandler handler) {
  flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  table.begin = relay_eventbegin;
  table.end = relay_eventend;
  table.sync = relay_eventsync;
  table.object_create = relay_objectcreate;
  table.object_destroy = relay_objectdestroy;
  table.push = relay_stagepush;
  table.pop = relay_stagepop;
  return flopwatch_handler_create(&table, handler);
}

/* ---- The legacy type ---- */

#define LEGACY(name, parameters, ...)                                      \
  static PetscErrorCode legacy_##name parameters {                         \
    const struct legacy_callbacks* callbacks = handler->data;              \
    return callbacks->name ? callbacks->name(__VA_ARGS__) : PETSC_SUCCESS; \
  }
#define EVENT_PARAMETERS                                                                      \
  (PetscLogHandler handler, PetscLogEvent event, PetscObject a, PetscObject b, PetscObject c, \
   PetscObject d)

LEGACY(begin, EVENT_PARAMETERS, event, 0, a, b, c, d)
LEGACY(end, EVENT_PARAMETERS, event, 0, a, b, c, d)
LEGACY(create, (PetscLogHandler handler, PetscObject object), object)
LEGACY(destroy, (PetscLogHandler handler, PetscObject object), object)

static PetscErrorCode free_data(PetscLogHandler handler) { return PetscFree(handler->data); }

static PetscErrorCode construct_legacy(PetscLogHandler handler) {
  struct legacy_callbacks* callbacks = NULL;
  PetscCall(PetscNew(&callbacks));
  handler->data = callbacks;
  handler->ops->destroy = free_data;
  handler->ops->eventbegin = legacy_begin;
  handler->ops->eventend = legacy_end;
  handler->ops->objectcreate = legacy_create;
  handler->ops->objectdestroy = legacy_destroy;
  return PETSC_SUCCESS;
}

PetscErrorCode flopwatch_petsc_handler_set_legacy(PetscLogHandler handler,
                                                  flopwatch_petsc_legacy_event begin,
                                                  flopwatch_petsc_legacy_event end,
                                                  flopwatch_petsc_legacy_object create,
                                                  flopwatch_petsc_legacy_object destroy) {
  PetscCall(PetscLogHandlerSetType(handler, PETSCLOGHANDLERLEGACY));
  PetscCheck(handler->data, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "the legacy type has been replaced");
  *(struct legacy_callbacks*)handler->data = (struct legacy_callbacks){begin, end, create, destroy};
  return PETSC_SUCCESS;
}

/* ---- Types ---- */

flopwatch_handler flopwatch_petsc_trace(FILE* file) {
  if (!file) file = stdout;
  fflush(file);
  return flopwatch_handler_create_trace(fileno(file));
}

PetscErrorCode flopwatch_petsc_handler_register(const char* type,
                                                PetscErrorCode (*constructor)(PetscLogHandler)) {
  struct registered_type* entry = malloc(sizeof *entry);
  char* name = strdup(type);
  if (!entry || !name) return free(entry), free(name), PETSC_ERR_MEM;
  *entry = (struct registered_type){name, constructor, all_types};
  all_types = entry;
  return PETSC_SUCCESS;
}

static const struct registered_type* find_type(const char* name) {
  static const struct registered_type built_in[] = {
      {PETSCLOGHANDLERDEFAULT, NULL, NULL},
      {PETSCLOGHANDLERNESTED, NULL, NULL},
      {PETSCLOGHANDLERTRACE, NULL, NULL},
      {PETSCLOGHANDLERMPE, NULL, NULL},
      {PETSCLOGHANDLERPERFSTUBS, NULL, NULL},
      {PETSCLOGHANDLERNVTX, NULL, NULL},
      {PETSCLOGHANDLERLEGACY, construct_legacy, NULL}};
  for (const struct registered_type* type = all_types; type; type = type->next) {
    if (strcmp(type->name, name) == 0) return type;
  }
  for (size_t i = 0; i < sizeof built_in / sizeof *built_in; ++i) {
    if (strcmp(built_in[i].name, name) == 0) return &built_in[i];
  }
  return NULL;
}

static PetscErrorCode clear_type(PetscLogHandler handler) {
  if (handler->native != FLOPWATCH_INVALID) flopwatch_handler_destroy(handler->native);
  const PetscErrorCode code =
      handler->ops->destroy ? handler->ops->destroy(handler) : PETSC_SUCCESS;
  memset(handler->ops, 0, sizeof handler->ops);
  handler->native = FLOPWATCH_INVALID;
  handler->type = NULL;
  handler->data = NULL;
  return code;
}

PetscErrorCode flopwatch_petsc_handler_set_type(PetscLogHandler handler, const char* type,
                                                FILE* file) {
  if (handler->type && strcmp(handler->type, type) == 0) return PETSC_SUCCESS;
  const struct registered_type* found = find_type(type);
  PetscCheck(found, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "no log handler has the type %s",
             type);
  PetscCall(clear_type(handler));
  handler->type = found->name;
  if (found->constructor) {
    PetscCall(found->constructor(handler));
    handler->native = relay_to(handler);
  } else if (strcmp(type, PETSCLOGHANDLERTRACE) == 0) {
    handler->native = flopwatch_petsc_trace(file);
  } else if (flopwatch_petsc_is_default(handler)) {
    handler->native = flopwatch_handler_create_by_type("summary");
  } else if (strcmp(type, PETSCLOGHANDLERNESTED) == 0) {
    handler->native = flopwatch_handler_create_by_type("tree");
  } else { /* another profiler's; if that is missing, the handler does nothing */
    handler->native = flopwatch_handler_create_by_type(type);
    if (handler->native == FLOPWATCH_INVALID) handler->native = relay_to(handler);
  }
  // NOLINTNEXTLINE(readability-implicit-bool-conversion)
  return handler->started ? flopwatch_petsc_code(flopwatch_handler_start(handler->native))
                          : PETSC_SUCCESS;
}

/* ---- Lifetime. Being started holds a reference. ---- */

PetscErrorCode flopwatch_petsc_handler_create(struct flopwatch_petsc_object header,
                                              void (*call_sync)(PetscLogHandler, PetscLogEvent,
                                                                intptr_t),
                                              PetscLogHandler* handler) {
  PetscCall(PetscNew(handler));
  (*handler)->header = header;
  (*handler)->call_sync = call_sync;
  (*handler)->native = FLOPWATCH_INVALID;
  (*handler)->next = all_handlers;
  all_handlers = *handler;
  return PETSC_SUCCESS;
}

PetscErrorCode flopwatch_petsc_handler_destroy(PetscLogHandler* handler) {
  PetscLogHandler gone = *handler;
  *handler = NULL;
  if (!gone || --gone->header.references > 0) return PETSC_SUCCESS;

  PetscLogHandler* link = &all_handlers;
  while (*link != gone) link = &(*link)->next;
  *link = gone->next;
  const PetscErrorCode code = clear_type(gone);
  while (gone->infos) {
    struct flopwatch_petsc_kept_info* kept = gone->infos;
    gone->infos = kept->next;
    free(kept);
  }
  free(gone->header.name);
  free(gone);
  return code;
}

PetscErrorCode flopwatch_petsc_handler_run(PetscLogHandler handler, PetscBool start) {
  if (handler->started == start) return PETSC_SUCCESS;
  if (handler->native != FLOPWATCH_INVALID) {
    PetscCall(flopwatch_petsc_code(
        (start ? flopwatch_handler_start : flopwatch_handler_stop)(handler->native)));
  }
  handler->started = start;
  if (!start) return flopwatch_petsc_handler_destroy(&handler);
  ++handler->header.references;
  return PETSC_SUCCESS;
}

/* After the finish, which has destroyed flopwatch's own. */
void flopwatch_petsc_release_handlers(void) {
  for (PetscLogHandler handler = all_handlers; handler; handler = handler->next)
    handler->native = FLOPWATCH_INVALID;
  /* A destructor may destroy others, so the search starts anew each time. */
  for (PetscLogHandler handler = all_handlers; handler;) {
    if (handler->started) {
      PetscLogHandlerStop(handler);
      handler = all_handlers;
    } else {
      handler = handler->next;
    }
  }
}

PetscErrorCode flopwatch_petsc_default_handler(struct flopwatch_petsc_object header,
                                               PetscLogHandler* handler) {
  const flopwatch_handler native = flopwatch_handler_find("summary");
  /* Under FLOPWATCH_OFF there is no summary, but queries succeed, and so need a handler. */
  flopwatch_figures figures;
  const int answers = native != FLOPWATCH_INVALID ||
                      flopwatch_stage_figures(FLOPWATCH_MAIN_STAGE, &figures) == FLOPWATCH_OK;
  *handler = answers ? all_handlers : NULL;
  while (*handler && ((*handler)->native != native || !flopwatch_petsc_is_default(*handler)))
    *handler = (*handler)->next;
  if (*handler || !answers) return PETSC_SUCCESS;

  PetscCall(flopwatch_petsc_handler_create(header, NULL, handler));
  (*handler)->header.references = 2; /* the caller only borrows it, so a stop must not free it */
  (*handler)->native = native;
  (*handler)->type = PETSCLOGHANDLERDEFAULT;
  (*handler)->started = PETSC_TRUE;
  return PETSC_SUCCESS;
}

PetscErrorCode flopwatch_petsc_handler_info(PetscLogHandler handler, PetscLogStage stage,
                                            PetscLogEvent event, PetscEventPerfInfo** info) {
  *info = NULL;
  if (!flopwatch_petsc_is_default(handler)) return PETSC_SUCCESS;
  if (stage < 0) stage = flopwatch_stage_current();
  struct flopwatch_petsc_kept_info* kept = handler->infos;
  while (kept && (kept->stage != stage || kept->event != event)) kept = kept->next;
  if (!kept) {
    PetscCall(PetscNew(&kept));
    kept->stage = stage;
    kept->event = event;
    kept->next = handler->infos;
    handler->infos = kept;
  }
  *info = &kept->info;
  return flopwatch_petsc_perf_info(handler->native, stage, event, *info);
}
