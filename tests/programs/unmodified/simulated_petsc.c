/* A library with as much of PETSc's interface as the bridge uses, for the builds that no package
 * has. It has no MPI, and one event. These macros vary it:
 *   PER_THREAD        __thread for a thread-safe PETSc
 *   HEADER_WORDS      the size of the rest of an object's header
 *   BEFORE, AFTER     more fields around the callbacks
 *   SLOTS             how many handlers can run
 * With PROGRAM, this is instead a program that uses the library. */
#ifdef PROGRAM
#include <pthread.h>
#include <stdio.h>

int PetscInitialize(void);
void work(double flops);

static void* work_on_a_thread(void* unused) { return work(20), unused; }

int main(void) {
  pthread_t thread;
  PetscInitialize();
  work(1);
  pthread_create(&thread, NULL, work_on_a_thread, NULL);
  pthread_join(thread, NULL);
  work(300);
  return puts("done") < 0;
}
#else
#include <stdlib.h>

typedef struct handler handler;
typedef int callback(handler*);
typedef int event_callback(handler*, int, void*, void*, void*, void*);

struct handler {
  const char* name;
  void* header[HEADER_WORDS];
  callback* destroy;
  BEFORE
  event_callback *begin, *end;
  void* sync;
  int (*create_object)(handler*, void*), (*destroy_object)(handler*, void*);
  int (*push)(handler*, int), (*pop)(handler*, int);
  void* view;
  AFTER
  void* state;
};

struct {
  handler* started;
  void* callbacks[5];
} PetscLogHandlers[SLOTS];
PER_THREAD double petsc_TotalFlops_th, petsc_gflops_th, petsc_gtime_th, petsc_ctog_ct_th,
    petsc_ctog_sz_th, petsc_gtoc_ct_th, petsc_gtoc_sz_th;
void* MPIUNI_TMP;
static int is_running;

#define DOES(signature, ...) \
  int signature { return __VA_ARGS__, 0; }
#define CALLS(signature, slot, ...) \
  int signature { return h->slot ? h->slot(__VA_ARGS__) : 0; }

/* clang-format off */
DOES(PetscInitialize(void), is_running = 1)
DOES(PetscInitialized(int* answer), *answer = is_running)
DOES(PetscFinalized(int* answer), *answer = 0)
DOES(PetscGetVersion(char* text), *text = 0)
DOES(PetscGetVersionNumber(int* major, int* minor), *major = 3, *minor = 99)
DOES(PetscPushErrorHandler(void), 0)
DOES(PetscPopErrorHandler(void), 0)
DOES(PetscReturnErrorHandler(void), 0)
DOES(PetscObjectGetClassId(void), 0)
DOES(PetscObjectGetName(handler* h, const char** name), *name = h->name)
DOES(PetscObjectSetName(handler* h, const char* name), h->name = name)
DOES(PetscObjectComposeFunction_Private(void), 0)
DOES(PetscLogGetState(void** state), *state = &is_running)
DOES(PetscLogIsActive(void), 0)
DOES(PetscLogClassIdGetName(void), 0)
DOES(PetscLogEventGetName(int event, const char** name), *name = "Work")
DOES(PetscLogStageGetName(void), 0)
DOES(PetscLogStageGetActive(void), 0)
DOES(PetscLogStateEventGetInfo(void), 0)
DOES(PetscLogStateGetClassFromClassId(void), 0)
DOES(PetscLogHandlerRegister(void), 0)
DOES(PetscLogHandlerCreate(int comm, handler** h), *h = comm == 1 ? calloc(1, sizeof **h) : NULL)
DOES(PetscLogHandlerSetState(handler* h, void* state), h->state = state)
DOES(PetscLogHandlerStart(handler* h), PetscLogHandlers->started = h)
DOES(PetscLogHandlerStop(void), 0)
DOES(PetscLogHandlerDestroy(handler** h), *h != PetscLogHandlers->started && (*h)->destroy && (*h)->destroy(*h))
CALLS(PetscLogHandlerSetType(handler* h), destroy, h)
CALLS(PetscLogHandlerEventBegin(handler* h), begin, h, 0, NULL, NULL, NULL, NULL)
CALLS(PetscLogHandlerEventEnd(handler* h), end, h, 0, NULL, NULL, NULL, NULL)
CALLS(PetscLogHandlerObjectCreate(handler* h, void* object), create_object, h, object)
CALLS(PetscLogHandlerObjectDestroy(handler* h, void* object), destroy_object, h, object)
CALLS(PetscLogHandlerStagePush(handler* h, int stage), push, h, stage)
CALLS(PetscLogHandlerStagePop(handler* h, int stage), pop, h, stage)
/* clang-format on */

void work(double flops) {
  handler* h = PetscLogHandlers->started;
  if (h) PetscLogHandlerEventBegin(h);
  petsc_TotalFlops_th += flops;
  if (h) PetscLogHandlerEventEnd(h);
}
#endif
