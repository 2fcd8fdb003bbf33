#include <flopwatch/flopwatch.h>

void plugin_work(void) {
  const flopwatch_event event = flopwatch_event_register("Plugin");
  flopwatch_event_begin(event);
  flopwatch_add_flops(1000);
  flopwatch_event_end(event);
}
