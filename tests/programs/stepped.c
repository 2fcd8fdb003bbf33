/* Marks so many steps, of which each has two events and every tenth a third. */
#include <flopwatch/flopwatch.h>
#include <stdlib.h>

static void work(flopwatch_event event, double flops) {
  flopwatch_event_begin(event);
  flopwatch_add_flops(flops);
  flopwatch_event_end(event);
}

int main(int argc, char** argv) {
  const flopwatch_event assemble = flopwatch_event_register("Assemble");
  const flopwatch_event solve = flopwatch_event_register("Solve");
  const flopwatch_event output = flopwatch_event_register("Output");
  const long steps = argc > 1 ? atol(argv[1]) : 0;
  for (long step = 0; step != steps; ++step) {
    work(assemble, (double)(step % 13));
    work(solve, 1000);
    if (step % 10 == 0) work(output, 0);
    flopwatch_step();
  }
  return 0;
}
