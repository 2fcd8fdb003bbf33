/* Two threads each make 200,000 tiny calls of Entry, in 20 calls of Row. */
#include <flopwatch/flopwatch.h>
#include <pthread.h>

static void* assemble(void* unused) {
  const flopwatch_event row = flopwatch_event_register("Row");
  const flopwatch_event entry = flopwatch_event_register("Entry");
  for (int i = 0; i < 20; ++i) {
    flopwatch_event_begin(row);
    for (int j = 0; j < 10000; ++j) {
      flopwatch_event_begin(entry);
      flopwatch_add_flops(2);
      flopwatch_event_end(entry);
    }
    flopwatch_event_end(row);
  }
  return unused;
}

int main(int argc, char** argv) {
  flopwatch_init(argc, argv);
  pthread_t other;
  if (pthread_create(&other, NULL, assemble, NULL) != 0) return 1;
  assemble(NULL);
  return pthread_join(other, NULL);
}
