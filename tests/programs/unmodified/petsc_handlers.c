/* Uses PETSc's own logging as far as it goes. With an argument, it logs work as on a GPU. */
#include <petscsys.h>

static PetscErrorCode work_as_on_a_gpu(void) {
  PetscLogEvent launch = 0;
  PetscLogEvent solve = 0;
  PetscCall(PetscLogEventRegister("Launch", PETSC_OBJECT_CLASSID, &launch));
  PetscCall(PetscLogEventRegister("KSPSolve", PETSC_OBJECT_CLASSID, &solve));
  PetscCall(PetscLogEventBegin(solve, 0, 0, 0, 0));
  PetscCall(PetscLogEventBegin(launch, 0, 0, 0, 0));
  /* What PetscLogGpuFlops(100) and two calls of PetscLogCpuToGpu(8) do in a build with a device. */
  petsc_TotalFlops_th += 100, petsc_gflops_th += 100;
  petsc_ctog_ct_th += 2, petsc_ctog_sz_th += 16;
  PetscCall(PetscLogFlops(10));
  PetscCall(PetscLogEventEnd(launch, 0, 0, 0, 0));
  return PetscLogEventEnd(solve, 0, 0, 0, 0);
}

static PetscErrorCode start_four_handlers(void) {
  PetscBool before = PETSC_TRUE;
  PetscBool after = PETSC_FALSE;
  PetscCall(PetscLogIsActive(&before));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(PetscLogIsActive(&after));
  PetscCall(PetscLogNestedBegin());
  PetscCall(PetscLogTraceBegin(fopen("/dev/null", "w")));
  PetscCall(PetscLogLegacyCallbacksBegin(NULL, NULL, NULL, NULL));
  return PetscPrintf(PETSC_COMM_WORLD, "%d %d\n", (int)before, (int)after);
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(argc > 1 ? work_as_on_a_gpu() : start_four_handlers());
  return PetscFinalize();
}
