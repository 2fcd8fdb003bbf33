/* A program's own options, from PETSC_OPTIONS and the command line. */
#include <petscsys.h>

#ifndef FLOPWATCH_PETSCOPTIONS_H
#define FLOPWATCH_PETSCOPTIONS_H

#ifdef __cplusplus
extern "C" {
#endif

/* There is only the global database, which the calls name with NULL. */
typedef struct flopwatch_petsc_options* PetscOptions;

/* Each looks for `name` with `prefix` after its dash, and leaves `value` alone if the option is not
 * there or is bad. `prefix` and `set` may be NULL. A number's option without a value is not set. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_option_bool(PetscOptions options, const char* prefix,
                                                         const char* name, PetscBool* value,
                                                         PetscBool* set);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_option_int(PetscOptions options, const char* prefix,
                                                        const char* name, PetscInt* value,
                                                        PetscBool* set);
FLOPWATCH_API PetscErrorCode flopwatch_petsc_option_real(PetscOptions options, const char* prefix,
                                                         const char* name, PetscReal* value,
                                                         PetscBool* set);
/* The value is cut to fit `size`, which includes the terminator. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_option_string(PetscOptions options, const char* prefix,
                                                           const char* name, char* value,
                                                           size_t size, PetscBool* set);

/* clang-format off */
#define PetscOptionsGetBool flopwatch_petsc_option_bool
#define PetscOptionsGetInt flopwatch_petsc_option_int
#define PetscOptionsGetReal flopwatch_petsc_option_real
#define PetscOptionsGetScalar flopwatch_petsc_option_real
#define PetscOptionsGetString flopwatch_petsc_option_string
#define PetscOptionsHasName(options, prefix, name, set) PetscOptionsGetString(options, prefix, name, NULL, 0, set)

/* A block only supplies the prefix. The other arguments are for -help, which is left out. */
#define PetscOptionsBegin(comm, prefix, title, section) do { PETSC_UNUSED const char* const petsc_prefix_ = (prefix); (void)(comm), (void)(title), (void)(section)
#define PetscOptionsEnd() } while (0)
#define PETSC_INTERNAL_OPTION(get, name, text, page, ...) ((void)(text), (void)(page), get(NULL, petsc_prefix_, name, __VA_ARGS__))
#define PetscOptionsBool(name, text, page, current, value, set) ((void)(current), PETSC_INTERNAL_OPTION(PetscOptionsGetBool, name, text, page, value, set))
#define PetscOptionsInt(name, text, page, current, value, set) ((void)(current), PETSC_INTERNAL_OPTION(PetscOptionsGetInt, name, text, page, value, set))
#define PetscOptionsReal(name, text, page, current, value, set) ((void)(current), PETSC_INTERNAL_OPTION(PetscOptionsGetReal, name, text, page, value, set))
#define PetscOptionsScalar PetscOptionsReal
#define PetscOptionsString(name, text, page, current, value, size, set) ((void)(current), PETSC_INTERNAL_OPTION(PetscOptionsGetString, name, text, page, value, size, set))
#define PetscOptionsName(name, text, page, set) PETSC_INTERNAL_OPTION(PetscOptionsGetString, name, text, page, NULL, 0, set)
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_PETSCOPTIONS_H */
