/* Millions of PETSc's calls on vectors of the length that is given. */
#include <petscvec.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const int length = (int)strtol(argv[1], NULL, 10);
  const long rounds = strtol(argv[2], NULL, 10);
  Vec x = NULL;
  Vec y = NULL;
  PetscScalar product = 0;
  PetscCall(PetscInitialize(NULL, NULL, NULL, NULL));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, length, &x));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecSet(x, 1));
  for (long round = 0; round < rounds; ++round) {
    PetscCall(VecCopy(x, y));
    PetscCall(VecAXPY(y, 0.5, x));
    PetscCall(VecScale(y, 0.9));
    PetscCall(VecDot(x, y, &product));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  return PetscFinalize();
}
