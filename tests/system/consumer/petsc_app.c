#include <petscsys.h>

int main(int argc, char** argv) {
  PetscLogEvent event;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscLogEventRegister("Work", PETSC_OBJECT_CLASSID, &event));
  PetscCall(PetscLogEventBegin(event, 0, 0, 0, 0));
  PetscCall(PetscLogFlops(1000));
  PetscCall(PetscAReduce());
  PetscCall(PetscLogEventEnd(event, 0, 0, 0, 0));
  return PetscFinalize();
}
