#include <petscsys.h>

#ifndef FLOPWATCH_PETSCTIME_H
#define FLOPWATCH_PETSCTIME_H

#ifdef __cplusplus
extern "C" {
#endif

FLOPWATCH_API double flopwatch_petsc_seconds(void);
FLOPWATCH_API void flopwatch_petsc_sleep(double seconds);

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscTime(PetscLogDouble* result), flopwatch_petsc_seconds())
PETSC_INTERNAL_GETTER(PetscTimeAdd(PetscLogDouble* result), *result + flopwatch_petsc_seconds())
PETSC_INTERNAL_GETTER(PetscTimeSubtract(PetscLogDouble* result), *result - flopwatch_petsc_seconds())
PETSC_INTERNAL_FORWARD(PetscSleep(PetscReal seconds), (flopwatch_petsc_sleep(seconds), FLOPWATCH_OK))
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_PETSCTIME_H */
