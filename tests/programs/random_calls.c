/* Plays a seeded sequence of valid calls, and prints the figures. It is written for PETSc, and is
 * compiled both against that and against flopwatch. */
#include <petscsys.h>

enum { EVENTS = 6, STAGES = 4, DEPTH = 6 };

static PetscClassId classes[2];
static PetscLogEvent events[EVENTS];
static PetscLogStage stages[STAGES];
static int open_calls[EVENTS], all_open_calls, pushes[STAGES], paused, muted;
static unsigned long long state;

static int draw(int below) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((state >> 33) % (unsigned)below);
}

static PetscErrorCode play(int depth);

static PetscErrorCode call(int depth) {
  const int e = draw(EVENTS);
  if (paused && open_calls[e]) return PETSC_SUCCESS;
  ++open_calls[e], ++all_open_calls;
  PetscCall(PetscLogEventBegin(events[e], 0, 0, 0, 0));
  PetscCall(play(depth + 1));
  PetscCall(PetscLogEventEnd(events[e], 0, 0, 0, 0));
  --open_calls[e], --all_open_calls;
  return PETSC_SUCCESS;
}

static PetscErrorCode visit_stage(int depth) {
  const int s = draw(STAGES);
  ++pushes[s];
  PetscCall(PetscLogStagePush(stages[s]));
  PetscCall(play(depth + 1));
  PetscCall(PetscLogStagePop());
  --pushes[s];
  return PETSC_SUCCESS;
}

/* PETSc goes wrong when something open is switched, so that is not done. */
static PetscErrorCode flip_a_switch(void) {
  const int e = draw(EVENTS);
  const int s = draw(STAGES);
  const int on = draw(3) > 0;
  const int kind = draw(4);
  if (kind == 0 && !open_calls[e])
    PetscCall(on ? PetscLogEventActivate(events[e]) : PetscLogEventDeactivate(events[e]));
  if (kind == 1 && !pushes[s])
    PetscCall(PetscLogStageSetActive(stages[s], on ? PETSC_TRUE : PETSC_FALSE));
  if (kind == 2 && !all_open_calls)
    PetscCall(on ? PetscLogEventActivateClass(classes[e % 2])
                 : PetscLogEventDeactivateClass(classes[e % 2]));
  if (kind == 3 && !all_open_calls)
    PetscCall(on ? PetscLogEventIncludeClass(classes[e % 2])
                 : PetscLogEventExcludeClass(classes[e % 2]));
  return PETSC_SUCCESS;
}

static PetscErrorCode mute(int depth) {
  const int e = draw(EVENTS);
  PetscCall(PetscLogEventDeactivatePush(events[e]));
  ++muted;
  PetscCall(play(depth + 1));
  --muted;
  return PetscLogEventDeactivatePop(events[e]);
}

static PetscErrorCode pause_awhile(int depth) {
  PetscCall(PetscLogEventsPause());
  ++paused;
  PetscCall(play(depth + 1));
  --paused;
  return PetscLogEventsResume();
}

static PetscErrorCode play(int depth) {
  for (int steps = depth == 0 ? 150 : draw(4); steps > 0; --steps) {
    const int choice = depth < DEPTH ? draw(16) : 15;
    if (choice < 7) PetscCall(call(depth));
    if (choice == 7 || choice == 8) PetscCall(visit_stage(depth));
    if (choice == 9) PetscCall(flip_a_switch());
    if (choice == 10 && !paused) PetscCall(mute(depth));
    /* PETSc takes a muted event for an open one, which a pause would freeze. */
    if (choice == 11 && !paused && !muted) PetscCall(pause_awhile(depth));
    PetscCall(PetscLogFlops(draw(100)));
  }
  return PETSC_SUCCESS;
}

static PetscErrorCode print_figures(PetscLogStage stage) {
  PetscEventPerfInfo info;
  PetscCall(PetscLogStageGetPerfInfo(stage, &info));
  printf("stage %d: %d %.0f\n", stage, info.count, info.flops);
  for (int e = 0; e < EVENTS; ++e) {
    PetscCall(PetscLogEventGetPerfInfo(stage, events[e], &info));
    printf("stage %d event %d: %d %.0f\n", stage, e, info.count, info.flops);
  }
  return PETSC_SUCCESS;
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  state = strtoull(argv[1], NULL, 10);
  PetscCall(PetscClassIdRegister("Even", &classes[0]));
  PetscCall(PetscClassIdRegister("Odd", &classes[1]));
  for (int i = 0; i < EVENTS; ++i) {
    const char event[] = {'E', (char)('0' + i), 0};
    const char stage[] = {'S', (char)('0' + i), 0};
    PetscCall(PetscLogEventRegister(event, classes[i % 2], &events[i]));
    if (i < STAGES) PetscCall(PetscLogStageRegister(stage, &stages[i]));
  }
  PetscCall(play(0));

  /* PETSc's figures leave out the current stage's running part. */
  PetscCall(PetscLogStagePush(stages[0]));
  PetscCall(PetscLogStagePop());
  for (int stage = 0; stage <= STAGES; ++stage) PetscCall(print_figures(stage));
  PetscLogDouble flops = 0;
  PetscCall(PetscGetFlops(&flops));
  printf("all: %.0f\n", flops);
  return PetscFinalize();
}
