/* Prints the seconds that it takes to register, use and report 20,000 events. Built once against
 * flopwatch and once against PETSc. The report goes to the file that is its argument, since the two
 * have different launchers, which pass standard output on at different speeds. */
#include <mpi.h>

#include "timing.h"

#ifdef WITH_PETSC
#include <petscviewer.h>
static void start(int argc, char** argv) {
  PetscInitialize(&argc, &argv, NULL, NULL);
  PetscLogDefaultBegin();
}
static void use(const char* name) {
  PetscLogEvent event;
  PetscLogEventRegister(name, PETSC_OBJECT_CLASSID, &event);
  PetscLogEventBegin(event, 0, 0, 0, 0);
  PetscLogFlops(2);
  PetscLogEventEnd(event, 0, 0, 0, 0);
}
static void report(const char* file) {
  PetscViewer viewer;
  PetscViewerASCIIOpen(PETSC_COMM_WORLD, file, &viewer);
  PetscLogView(viewer);
  PetscViewerDestroy(&viewer);
}
#define stop PetscFinalize
#else
#include <flopwatch/flopwatch.h>
static void start(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  flopwatch_summary_start();
}
static void use(const char* name) {
  const flopwatch_event event = flopwatch_event_register(name);
  flopwatch_event_begin(event);
  flopwatch_add_flops(2);
  flopwatch_event_end(event);
}
#define report flopwatch_view
#define stop MPI_Finalize
#endif

int main(int argc, char** argv) {
  start(argc, argv);
  MPI_Barrier(MPI_COMM_WORLD);
  const double began = nanoseconds();
  for (int i = 0; i < 20000; ++i) {
    char name[32];
    snprintf(name, sizeof name, "Event%d", i);
    use(name);
  }
  report(argv[1]);
  fprintf(stderr, "%.6f\n", 1e-9 * (nanoseconds() - began));
  stop();
  return 0;
}
