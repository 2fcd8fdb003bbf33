/* Questions about the one global state. Included by petsclog.h. */
#ifndef FLOPWATCH_PETSCLOGSTATE_H
#define FLOPWATCH_PETSCLOGSTATE_H

/* There is only one, so the calls ignore the one that they are given. */
typedef struct flopwatch_petsc_globals* PetscLogState;
#define petsc_log_state (flopwatch_petsc.initialized ? &flopwatch_petsc : (PetscLogState)NULL)
#define PETSC_INTERNAL_STATE PETSC_UNUSED PetscLogState state

typedef struct {
  char* name;
  PetscClassId classid;
  PetscBool collective;
} PetscLogEventInfo;

typedef struct {
  char* name;
} PetscLogStageInfo;

typedef struct {
  char* name;
  PetscClassId classid;
} PetscLogClassInfo;

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscLogGetState(PetscLogState* result), petsc_log_state)
PETSC_INTERNAL_GETTER(PetscLogStateGetCurrentStage(PETSC_INTERNAL_STATE, PetscLogStage* result), flopwatch_stage_current())
PETSC_INTERNAL_GETTER(PetscLogStateStageGetActive(PETSC_INTERNAL_STATE, PetscLogStage stage, PetscBool* result), flopwatch_stage_is_active(flopwatch_petsc_stage(stage)) != 0)
PETSC_INTERNAL_GETTER(PetscLogStateEventGetActive(PETSC_INTERNAL_STATE, PetscLogStage stage, PetscLogEvent event, PetscBool* result), flopwatch_event_is_active(event, flopwatch_petsc_stage(stage)) != 0)
PETSC_INTERNAL_GETTER(PetscLogStateGetEventFromName(PETSC_INTERNAL_STATE, const char* name, PetscLogEvent* result), flopwatch_event_find(name))
PETSC_INTERNAL_GETTER(PetscLogStateGetStageFromName(PETSC_INTERNAL_STATE, const char* name, PetscLogStage* result), flopwatch_stage_find(name))
PETSC_INTERNAL_GETTER(PetscLogStateGetClassFromName(PETSC_INTERNAL_STATE, const char* name, PetscLogClass* result), flopwatch_class_find(name))
PETSC_INTERNAL_GETTER(PetscLogStateGetClassFromClassId(PETSC_INTERNAL_STATE, PetscClassId classid, PetscLogClass* result), flopwatch_petsc_class(classid))
PETSC_INTERNAL_GETTER(PetscLogStateGetNumEvents(PETSC_INTERNAL_STATE, PetscInt* result), flopwatch_event_count())
PETSC_INTERNAL_GETTER(PetscLogStateGetNumStages(PETSC_INTERNAL_STATE, PetscInt* result), flopwatch_stage_count())
PETSC_INTERNAL_GETTER(PetscLogStateGetNumClasses(PETSC_INTERNAL_STATE, PetscInt* result), flopwatch_class_count())
/* clang-format on */

#define PetscLogStateStageEventIsActive(state, stage, event) \
  ((void)(state), (stage) >= 0 && flopwatch_event_is_active(event, stage))
#define PetscLogStateEventCurrentlyActive(state, event) \
  ((state) && flopwatch_event_is_active(event, FLOPWATCH_CURRENT_STAGE))

static inline PetscErrorCode PetscLogStateEventGetInfo(PETSC_INTERNAL_STATE, PetscLogEvent event,
                                                       PetscLogEventInfo* info) {
  info->name = (char*)flopwatch_event_name(event);
  if (!info->name) return PETSC_ERR_ARG_OUTOFRANGE;
  info->classid = flopwatch_petsc_classid(flopwatch_event_class(event));
  info->collective = flopwatch_event_is_collective(event) != 0;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscLogStateStageGetInfo(PETSC_INTERNAL_STATE, PetscLogStage stage,
                                                       PetscLogStageInfo* info) {
  info->name = (char*)flopwatch_stage_name(stage);
  return info->name ? PETSC_SUCCESS : PETSC_ERR_ARG_OUTOFRANGE;
}

static inline PetscErrorCode PetscLogStateClassGetInfo(PETSC_INTERNAL_STATE, PetscLogClass group,
                                                       PetscLogClassInfo* info) {
  info->name = (char*)flopwatch_class_name(group);
  info->classid = flopwatch_petsc_classid(group);
  return info->name ? PETSC_SUCCESS : PETSC_ERR_ARG_OUTOFRANGE;
}

#endif /* FLOPWATCH_PETSCLOGSTATE_H */
