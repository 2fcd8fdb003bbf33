/* Goes on after MPI_Finalize. With "fail" rank 1 then fails, and with "move" the profile is moved.
 */
#include <flopwatch/flopwatch.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const flopwatch_event whole = flopwatch_event_register("Whole");
  flopwatch_event_begin(whole);
  flopwatch_add_flops(10);
  MPI_Finalize();

  const flopwatch_event output = flopwatch_event_register("Output");
  int problems = flopwatch_is_recording();
  for (int i = 0; i < 3; ++i) {
    problems += flopwatch_event_begin(output) != FLOPWATCH_OK;
    flopwatch_add_flops(7);
    problems += flopwatch_event_end(output) != FLOPWATCH_OK;
  }
  problems += flopwatch_event_end(whole) != FLOPWATCH_OK;
  problems += flopwatch_stage_pop() != FLOPWATCH_OK;
  if (argc > 1 && argv[1][0] == 'm' && rank == 0) problems += rename("run.json", "moved.json") != 0;
  return argc > 1 && argv[1][0] == 'f' && rank == 1 ? 5 : problems;
}
