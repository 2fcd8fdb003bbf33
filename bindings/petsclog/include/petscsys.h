/* The little of PETSc that a program needs around its logging calls, without PETSc.
 * Everything named Petsc* here is inline, so that no symbol can clash with a real PETSc's. */
#ifndef FLOPWATCH_PETSCSYS_H
#define FLOPWATCH_PETSCSYS_H

#include <flopwatch/flopwatch.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FLOPWATCH_PETSC_MPI
#include <flopwatch/mpi.h>
#else
/* A job of one rank. */
typedef int MPI_Comm;
enum { MPI_COMM_WORLD, MPI_COMM_SELF, MPI_SUCCESS = 0 };
static inline int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  return (void)comm, *rank = 0, MPI_SUCCESS;
}
static inline int MPI_Comm_size(MPI_Comm comm, int* size) {
  return (void)comm, *size = 1, MPI_SUCCESS;
}
static inline int MPI_Barrier(MPI_Comm comm) { return (void)comm, MPI_SUCCESS; }
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types ---- */

typedef int PetscErrorCode;
typedef bool PetscBool;
typedef int PetscInt;
typedef int PetscMPIInt;
typedef int64_t PetscInt64;
typedef int64_t PetscObjectId;
typedef double PetscReal;
typedef double PetscScalar;
typedef double PetscLogDouble;
typedef int PetscClassId;

#define PETSC_TRUE true
#define PETSC_FALSE false
#define PetscInt_FMT "d"
#define PETSC_COMM_WORLD (*flopwatch_petsc_comm_world())
#define PETSC_COMM_SELF MPI_COMM_SELF
#define PETSC_DECIDE (-1)
#define PETSC_DETERMINE PETSC_DECIDE
#define PETSC_DEFAULT (-2)
#define PETSC_SMALLEST_CLASSID 1211211
#define PETSC_USE_LOG 1
#define PETSC_UNUSED __attribute__((unused))
#define PETSC_FUNCTION_NAME __func__
#define PETSC_MAX_PATH_LEN 4096
#ifdef __cplusplus
#define PETSC_EXTERN extern "C" __attribute__((visibility("default")))
#else
#define PETSC_EXTERN extern __attribute__((visibility("default")))
#endif
#define PetscDefined(feature) PETSC_INTERNAL_IS_ONE(PETSC_##feature)
#define PETSC_INTERNAL_IS_ONE(value) PETSC_INTERNAL_PROBE(value)
#define PETSC_INTERNAL_PROBE(value) PETSC_INTERNAL_SECOND(PETSC_INTERNAL_IF_##value 1, 0, 0)
#define PETSC_INTERNAL_IF_1 0,
#define PETSC_INTERNAL_SECOND(...) PETSC_INTERNAL_PICK(__VA_ARGS__)
#define PETSC_INTERNAL_PICK(first, second, ...) second

enum {
  PETSC_SUCCESS = 0,
  PETSC_ERR_MEM = 55,
  PETSC_ERR_SUP = 56,
  PETSC_ERR_SUP_SYS = 57,
  PETSC_ERR_ARG_SIZ = 60,
  PETSC_ERR_ARG_WRONG = 62,
  PETSC_ERR_ARG_OUTOFRANGE = 63,
  PETSC_ERR_FILE_OPEN = 65,
  PETSC_ERR_FILE_WRITE = 67,
  PETSC_ERR_ARG_WRONGSTATE = 73,
  PETSC_ERR_LIB = 76,
  PETSC_ERR_PLIB = 77,
  PETSC_ERR_USER = 83,
  PETSC_ERR_ARG_NULL = 85,
  PETSC_ERR_ARG_UNKNOWN_TYPE = 86,
  PETSC_ERR_WRONG_MPI_SIZE = 94,
  PETSC_ERR_MPI = 98
};

/* Every object starts with this. Its communicator is in `log`, as a Fortran handle, so that the
 * library behind these headers serves any MPI. */
typedef struct flopwatch_petsc_object {
  flopwatch_object log;
  PetscClassId classid;
  int references;
  char* name;
} * PetscObject;

typedef struct flopwatch_petsc_container {
  struct flopwatch_petsc_object header;
  void* pointer;
  PetscBool owns_comm;
} * PetscContainer;

/* ---- What the library holds ---- */

FLOPWATCH_INTERNAL_EXPORT extern struct flopwatch_petsc_globals {
  PetscBool initialized;
  PetscBool finalized;
  PetscBool started_mpi;
  PetscBool preloading_on;
  PetscBool preloading_used;
} flopwatch_petsc;

/* Room for any MPI's communicator. `is_new` is true the first time. */
FLOPWATCH_API void* flopwatch_petsc_room_for_world(PetscBool* is_new);

/* The program may set it before PetscInitialize, to confine PETSc and its reports to some ranks. */
static inline MPI_Comm* flopwatch_petsc_comm_world(void) {
  PetscBool is_new = PETSC_FALSE;
  MPI_Comm* world = (MPI_Comm*)flopwatch_petsc_room_for_world(&is_new);
  if (is_new) *world = MPI_COMM_WORLD;
  return world;
}

#ifdef FLOPWATCH_PETSC_MPI
void flopwatch_MPI_confine_to(MPI_Comm comm);
#endif

/* Prints where an error is, with the message if there is one, and returns `code`. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_error(const char* file, int line, const char* function,
                                                   PetscErrorCode code, const char* format, ...)
    __attribute__((format(printf, 5, 6)));
FLOPWATCH_API PetscErrorCode flopwatch_petsc_set_name(PetscObject object, const char* name);
FLOPWATCH_API void flopwatch_petsc_release_handlers(void);
/* Copies PETSC_OPTIONS and the command line, for petscoptions.h. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_read_options(int argc, char** argv);
FLOPWATCH_API void flopwatch_petsc_release_options(void);

/* ---- Errors ---- */

#define PetscFunctionBegin ((void)0)
#define PetscFunctionBeginUser ((void)0)
#define PetscFunctionBeginHot ((void)0)
#define PetscFunctionReturn(...) return __VA_ARGS__
#define PetscFunctionReturnVoid() return

#define PETSC_INTERNAL_ERROR(code, ...) \
  flopwatch_petsc_error(__FILE__, __LINE__, __func__, code, __VA_ARGS__)
#define PETSC_INTERNAL_CALL(on_error, text, ...)            \
  do {                                                      \
    const PetscErrorCode petsc_code_ = __VA_ARGS__;         \
    if (petsc_code_ != PETSC_SUCCESS) {                     \
      PETSC_INTERNAL_ERROR(petsc_code_, "%s failed", text); \
      on_error;                                             \
    }                                                       \
  } while (0)

#define PetscCall(...) PETSC_INTERNAL_CALL(return petsc_code_, #__VA_ARGS__, __VA_ARGS__)
#define PetscCallMPI(...) PETSC_INTERNAL_CALL(return PETSC_ERR_MPI, #__VA_ARGS__, __VA_ARGS__)
#define PetscCallVoid(...) PETSC_INTERNAL_CALL(return, #__VA_ARGS__, __VA_ARGS__)
#define PetscCallContinue(...) PETSC_INTERNAL_CALL((void)0, #__VA_ARGS__, __VA_ARGS__)
#define PetscCallAbort(comm, ...) PETSC_INTERNAL_CALL(abort(), #__VA_ARGS__, __VA_ARGS__)
#define CHKERRQ PetscCall
#define SETERRQ(comm, code, ...) return PETSC_INTERNAL_ERROR(code, __VA_ARGS__)
#define PetscCheck(condition, comm, code, ...)          \
  do {                                                  \
    if (!(condition)) SETERRQ(comm, code, __VA_ARGS__); \
  } while (0)
#define PetscAssert PetscCheck

/* Misuse that flopwatch repairs is no error here, since PetscCall would end the run over it. */
static inline PetscErrorCode flopwatch_petsc_code(flopwatch_status status) {
  if (status == FLOPWATCH_OK) return PETSC_SUCCESS;
  if (status == FLOPWATCH_BAD_HANDLE || status == FLOPWATCH_BAD_ARGUMENT)
    return PETSC_ERR_ARG_OUTOFRANGE;
  return PETSC_SUCCESS;
}

/* For the calls that are checked only while something is recorded. They draw a warning then, but
 * what they return must not depend on it. */
static inline PetscErrorCode flopwatch_petsc_no_error(flopwatch_status status) {
  return (void)status, PETSC_SUCCESS;
}

/* ---- Start and end ---- */

static inline PetscErrorCode PetscInitialize(int* argc, char*** argv, const char* file,
                                             const char* help) {
  (void)file, (void)help;
  if (flopwatch_petsc.initialized) return PETSC_SUCCESS;
  flopwatch_use_petsc_options();
#ifdef FLOPWATCH_PETSC_MPI
  {
    int running = 0;
    MPI_Initialized(&running);
    flopwatch_petsc.started_mpi = running == 0;
    if (running == 0) PetscCallMPI(MPI_Init(argc, argv));
    flopwatch_MPI_confine_to(PETSC_COMM_WORLD);
  }
#endif
  PetscCall(flopwatch_petsc_read_options(argc ? *argc : 0, argv ? *argv : NULL));
  flopwatch_init(argc && argv ? *argc : 0, argv ? *argv : NULL);
  flopwatch_totals_start();
  flopwatch_petsc.initialized = PETSC_TRUE;
  flopwatch_petsc.finalized = PETSC_FALSE;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscInitializeNoArguments(void) {
  return PetscInitialize(NULL, NULL, NULL, NULL);
}

static inline PetscErrorCode PetscFinalize(void) {
  PetscCheck(flopwatch_petsc.initialized, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "PetscInitialize has not been called");
  flopwatch_finish();
  flopwatch_petsc_release_handlers();
  flopwatch_petsc_release_options();
  flopwatch_petsc.initialized = PETSC_FALSE;
  flopwatch_petsc.finalized = PETSC_TRUE;
#ifdef FLOPWATCH_PETSC_MPI
  if (flopwatch_petsc.started_mpi) PetscCallMPI(MPI_Finalize());
#endif
  return PETSC_SUCCESS;
}

/* Defines a call that only gives a value. */
#define PETSC_INTERNAL_GETTER(signature, value) \
  static inline PetscErrorCode signature {      \
    *result = (value);                          \
    return PETSC_SUCCESS;                       \
  }
/* Defines a call that is one of flopwatch's. */
#define PETSC_INTERNAL_FORWARD(signature, call) \
  static inline PetscErrorCode signature { return flopwatch_petsc_code(call); }
#define PETSC_INTERNAL_RECORD(signature, call) \
  static inline PetscErrorCode signature { return flopwatch_petsc_no_error(call); }

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscInitialized(PetscBool* result), flopwatch_petsc.initialized)
PETSC_INTERNAL_GETTER(PetscFinalized(PetscBool* result), flopwatch_petsc.finalized)
/* clang-format on */

/* ---- Printing and memory ---- */

static inline int flopwatch_petsc_rank(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

#define PETSC_INTERNAL_PRINT(wanted, file, format)             \
  va_list arguments;                                           \
  va_start(arguments, format);                                 \
  if (wanted) vfprintf(file, format, arguments), fflush(file); \
  va_end(arguments);                                           \
  return PETSC_SUCCESS

__attribute__((format(printf, 2, 3))) static inline PetscErrorCode PetscPrintf(MPI_Comm comm,
                                                                               const char* format,
                                                                               ...) {
  PETSC_INTERNAL_PRINT(flopwatch_petsc_rank(comm) == 0, stdout, format);
}

__attribute__((format(printf, 3, 4))) static inline PetscErrorCode PetscFPrintf(MPI_Comm comm,
                                                                                FILE* file,
                                                                                const char* format,
                                                                                ...) {
  PETSC_INTERNAL_PRINT(flopwatch_petsc_rank(comm) == 0, file, format);
}

/* The text is cut to fit `size`. */
__attribute__((format(printf, 3, 4))) static inline PetscErrorCode PetscSNPrintf(char* text,
                                                                                 size_t size,
                                                                                 const char* format,
                                                                                 ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return PETSC_SUCCESS;
}

#define PETSC_STDOUT stdout
#define PETSC_STDERR stderr

static inline PetscErrorCode flopwatch_petsc_allocate(size_t count, size_t size, void* result) {
  void* memory = calloc(count, size);
  memcpy(result, &memory, sizeof memory);
  return memory || count == 0 ? PETSC_SUCCESS : PETSC_ERR_MEM;
}

#define PetscCalloc1(count, result) \
  flopwatch_petsc_allocate((size_t)(count), sizeof **(result), result)
#define PetscMalloc1 PetscCalloc1
#define PetscNew(result) PetscCalloc1(1, result)
#define PetscFree(pointer) (free((void*)(pointer)), (pointer) = NULL, PETSC_SUCCESS)

/* ---- Classes and objects ---- */

static inline PetscClassId flopwatch_petsc_classid(flopwatch_class group) {
  return group < 0 ? -1 : PETSC_SMALLEST_CLASSID + 1 + group;
}

/* FLOPWATCH_INVALID if no class has that id. */
static inline flopwatch_class flopwatch_petsc_class(PetscClassId classid) {
  const bool known = classid > PETSC_SMALLEST_CLASSID &&
                     classid - PETSC_SMALLEST_CLASSID <= flopwatch_class_count();
  return known ? classid - PETSC_SMALLEST_CLASSID - 1 : FLOPWATCH_INVALID;
}

#define PETSC_OBJECT_CLASSID flopwatch_petsc_classid(flopwatch_class_register("Object"))
#define PETSC_CONTAINER_CLASSID flopwatch_petsc_classid(flopwatch_class_register("Container"))

/* An object that is not counted. */
static inline struct flopwatch_petsc_object flopwatch_petsc_header(MPI_Comm comm) {
  struct flopwatch_petsc_object header = {
      {0, FLOPWATCH_INVALID, NULL, 0, NULL, {0, 0, 0}}, -1, 1, NULL};
#ifdef FLOPWATCH_PETSC_MPI
  flopwatch_object_set_comm(&header.log, comm);
#else
  header.log.barrier_context = comm;
#endif
  return header;
}

static inline MPI_Comm flopwatch_petsc_comm(intptr_t handle) {
#ifdef FLOPWATCH_PETSC_MPI
  return MPI_Comm_f2c((MPI_Fint)handle);
#else
  return (MPI_Comm)handle;
#endif
}

static inline MPI_Comm PetscObjectComm(PetscObject object) {
  return flopwatch_petsc_comm(object->log.barrier_context);
}

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscClassIdRegister(const char* name, PetscClassId* result), flopwatch_petsc_classid(flopwatch_class_register(name)))
PETSC_INTERNAL_GETTER(PetscObjectGetComm(PetscObject object, MPI_Comm* result), PetscObjectComm(object))
PETSC_INTERNAL_GETTER(PetscObjectGetClassId(PetscObject object, PetscClassId* result), object->classid)
PETSC_INTERNAL_GETTER(PetscObjectGetId(PetscObject object, PetscObjectId* result), object->log.id)
PETSC_INTERNAL_GETTER(PetscObjectGetName(PetscObject object, const char** result), object->name ? object->name : "")
/* clang-format on */

/* There are three kinds of object here, and log handlers have no class in the log. */
static inline PetscErrorCode PetscObjectGetClassName(PetscObject object, const char** name) {
  const flopwatch_class group = flopwatch_petsc_class(object->classid);
  const bool is_viewer = group == flopwatch_class_find("Viewer");
  *name = group < 0 ? "PetscLogHandler" : is_viewer ? "PetscViewer" : "PetscContainer";
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscObjectSetName(PetscObject object, const char* name) {
  return flopwatch_petsc_set_name(object, name);
}

static inline PetscErrorCode PetscLogObjectCreate(PetscObject object) {
  object->log.group = flopwatch_petsc_class(object->classid);
  return flopwatch_petsc_no_error(flopwatch_object_announce(&object->log));
}

static inline PetscErrorCode PetscLogObjectDestroy(PetscObject object) {
  return flopwatch_petsc_no_error(flopwatch_object_destroy(&object->log, object->name));
}

static inline PetscErrorCode PetscContainerCreate(MPI_Comm comm, PetscContainer* container) {
  PetscCall(PetscNew(container));
#ifdef FLOPWATCH_PETSC_MPI
  /* Barriers may need the communicator after the program has freed it. */
  (*container)->owns_comm =
      comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && flopwatch_option_is_on("-log_sync");
  if ((*container)->owns_comm) PMPI_Comm_dup(comm, &comm);
#endif
  (*container)->header = flopwatch_petsc_header(comm);
  (*container)->header.classid = PETSC_CONTAINER_CLASSID;
  return PetscLogObjectCreate(&(*container)->header);
}

static inline PetscErrorCode PetscContainerGetPointer(PetscContainer container, void* result) {
  memcpy(result, &container->pointer, sizeof container->pointer);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscContainerSetPointer(PetscContainer container, void* pointer) {
  container->pointer = pointer;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscContainerDestroy(PetscContainer* container) {
  if (!*container) return PETSC_SUCCESS;
  PetscLogObjectDestroy(&(*container)->header);
#ifdef FLOPWATCH_PETSC_MPI
  MPI_Comm comm = PetscObjectComm(&(*container)->header);
  if ((*container)->owns_comm) PMPI_Comm_free(&comm);
#endif
  free((*container)->header.name);
  return PetscFree(*container);
}

static inline PetscErrorCode PetscBarrier(PetscObject object) {
  PetscCallMPI(MPI_Barrier(object ? PetscObjectComm(object) : PETSC_COMM_WORLD));
  return PETSC_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#include <petsclog.h>
#include <petscoptions.h>
#include <petsctime.h>

#endif /* FLOPWATCH_PETSCSYS_H */
