/* For programs that include all of PETSc, but use only its logging. */
#include <petscsys.h>
