/* 25 steps of decay in real PETSc, which knows nothing of flopwatch. */
#include <petscts.h>

static PetscErrorCode decay(TS stepper, PetscReal time, Vec state, Vec rate, void* context) {
  PetscCall(VecCopy(state, rate));
  return VecScale(rate, -1);
}

int main(int argc, char** argv) {
  TS stepper;
  Vec state;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, PETSC_DECIDE, 100, &state));
  PetscCall(VecSet(state, 1));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &stepper));
  PetscCall(TSSetType(stepper, TSRK));
  PetscCall(TSSetRHSFunction(stepper, NULL, decay, NULL));
  PetscCall(TSSetTimeStep(stepper, 0.01));
  PetscCall(TSSetMaxSteps(stepper, 25));
  PetscCall(TSSetExactFinalTime(stepper, TS_EXACTFINALTIME_STEPOVER));
  PetscCall(TSSolve(stepper, state));
  PetscCall(TSDestroy(&stepper));
  PetscCall(VecDestroy(&state));
  return PetscFinalize();
}
