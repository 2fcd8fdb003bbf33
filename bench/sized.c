/* Uses so many of one thing.
 *
 *   sized name|events|stages|nodes|depth|threads|handlers|counters SIZE [OPTION...]
 *
 * It exits with 0 whatever flopwatch refuses. */
#include <flopwatch/flopwatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* name_of(long number) {
  static char name[32];
  snprintf(name, sizeof name, "Name%ld", number);
  return name;
}

/* A program would not use a handle that it was refused. */
static void run(flopwatch_event event) {
  if (event == FLOPWATCH_INVALID) return;
  flopwatch_event_begin(event);
  flopwatch_add_flops(1);
  flopwatch_event_end(event);
}

static void name(long size) {
  char* const text = calloc((size_t)size + 1, 1);
  memset(text, 'x', (size_t)size);
  run(flopwatch_event_register(text));
  free(text);
}

static void events(long size) {
  for (long i = 0; i < size; ++i) run(flopwatch_event_register(name_of(i)));
}

/* Each has an event of its own. */
static void stages(long size) {
  for (long i = 0; i < size; ++i) {
    const flopwatch_stage stage = flopwatch_stage_register(name_of(i));
    if (stage == FLOPWATCH_INVALID) continue;
    flopwatch_stage_push(stage);
    run(flopwatch_event_register(name_of(i)));
    flopwatch_stage_pop();
  }
}

static void nodes(long size) {
  enum { CHILDREN = 999 };
  for (long i = 0; i < size / (CHILDREN + 1); ++i) {
    const flopwatch_event parent = flopwatch_event_register(name_of(-1 - i));
    flopwatch_event_begin(parent);
    events(CHILDREN);
    flopwatch_event_end(parent);
  }
}

static void depth(long size) {
  for (long i = 0; i < size; ++i) flopwatch_event_begin(flopwatch_event_register(name_of(i)));
  for (long i = size; i-- > 0;) flopwatch_event_end(flopwatch_event_register(name_of(i)));
}

static void* run_once(void* unused) {
  run(flopwatch_event_register("Work"));
  return unused;
}

static void threads(long size) {
  for (long i = 0; i < size; ++i) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_once, NULL) == 0) pthread_join(thread, NULL);
  }
}

static void handlers(long size) {
  const flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  for (long i = 0; i < size; ++i) flopwatch_handler_start(flopwatch_handler_create(&table, NULL));
  events(1000);
}

static void counters(long size) {
  const flopwatch_event event = flopwatch_event_register("Work");
  flopwatch_event_begin(event);
  for (long i = 0; i < size; ++i) {
    const flopwatch_counter counter = flopwatch_counter_register(name_of(i), NULL);
    if (counter != FLOPWATCH_INVALID) flopwatch_counter_add(counter, 1);
  }
  flopwatch_event_end(event);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*use)(long size);
  } things[] = {{"name", name},         {"events", events},    {"stages", stages},
                {"nodes", nodes},       {"depth", depth},      {"threads", threads},
                {"handlers", handlers}, {"counters", counters}};
  flopwatch_init(argc, argv);
  for (size_t i = 0; argc > 2 && i < sizeof things / sizeof *things; ++i) {
    if (strcmp(argv[1], things[i].name) != 0) continue;
    things[i].use(atol(argv[2]));
    return 0;
  }
  return 2;
}
