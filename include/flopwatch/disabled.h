/* What FLOPWATCH_DISABLE puts in the place of each call. The program needs no library then.
 * Arguments are still evaluated, so that it behaves the same. */
#ifndef FLOPWATCH_DISABLED_H
#define FLOPWATCH_DISABLED_H

#include <flopwatch/types.h>
#include <string.h>

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

#define FLOPWATCH_INTERNAL_OPEN(bit) 0
#define FLOPWATCH_INTERNAL_STUB(type, call, result) \
  static inline type flopwatch_##call { return result; }
#define FLOPWATCH_INTERNAL_DONE(call) FLOPWATCH_INTERNAL_STUB(flopwatch_status, call, FLOPWATCH_OK)
#define FLOPWATCH_INTERNAL_ZEROS(call)              \
  static inline flopwatch_status flopwatch_##call { \
    if (result) memset(result, 0, sizeof *result);  \
    return FLOPWATCH_NOT_RECORDING;                 \
  }

/* clang-format off */
FLOPWATCH_INTERNAL_DONE(init(int argc, char* const* argv))
FLOPWATCH_INTERNAL_DONE(set_options(const char* options))
FLOPWATCH_INTERNAL_DONE(summary_start(void))
FLOPWATCH_INTERNAL_DONE(view(const char* spec))
FLOPWATCH_INTERNAL_DONE(view_rank(const char* spec))
FLOPWATCH_INTERNAL_DONE(finish(void))
FLOPWATCH_INTERNAL_DONE(set_metadata(const char* key, const char* value))
FLOPWATCH_INTERNAL_DONE(event_begin(int32_t event))
FLOPWATCH_INTERNAL_DONE(event_end(int32_t event))
FLOPWATCH_INTERNAL_DONE(add_flops(double flops))
FLOPWATCH_INTERNAL_DONE(counter_add(int32_t counter, double amount))
FLOPWATCH_INTERNAL_DONE(stage_push(int32_t stage))
FLOPWATCH_INTERNAL_DONE(stage_pop(void))
FLOPWATCH_INTERNAL_DONE(event_set_active(int32_t event, int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(class_set_active(int32_t group, int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(stage_set_active(int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(stage_set_visible(int32_t stage, int visible))

/* Registering succeeds, so that a program's own checks pass. */
FLOPWATCH_INTERNAL_STUB(int32_t, event_register(const char* name), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, event_register_in(const char* name, int32_t group), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, stage_register(const char* name), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, class_register(const char* name), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, counter_register(const char* name, const char* unit), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, event_find(const char* name), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, stage_find(const char* name), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, class_find(const char* name), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, counter_find(const char* name), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, stage_current(void), FLOPWATCH_MAIN_STAGE)
FLOPWATCH_INTERNAL_STUB(const char*, event_name(int32_t event), "")
FLOPWATCH_INTERNAL_STUB(const char*, stage_name(int32_t stage), "")
FLOPWATCH_INTERNAL_STUB(const char*, class_name(int32_t group), "")
FLOPWATCH_INTERNAL_STUB(const char*, counter_name(int32_t counter), "")
FLOPWATCH_INTERNAL_STUB(const char*, status_text(flopwatch_status status), "flopwatch is disabled")
FLOPWATCH_INTERNAL_STUB(const char*, version(void), FLOPWATCH_VERSION)
FLOPWATCH_INTERNAL_STUB(int, event_is_active(int32_t event, int32_t stage), 0)
FLOPWATCH_INTERNAL_STUB(int, stage_is_active(int32_t stage), 0)
FLOPWATCH_INTERNAL_STUB(int, stage_is_visible(int32_t stage), 0)
FLOPWATCH_INTERNAL_STUB(int, is_recording(void), 0)

FLOPWATCH_INTERNAL_ZEROS(event_figures(int32_t event, int32_t stage, flopwatch_figures* result))
FLOPWATCH_INTERNAL_ZEROS(stage_figures(int32_t stage, flopwatch_figures* result))
FLOPWATCH_INTERNAL_ZEROS(event_counter(int32_t event, int32_t stage, int32_t id, double* result))
FLOPWATCH_INTERNAL_ZEROS(stage_counter(int32_t stage, int32_t id, double* result))
/* clang-format on */

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif /* FLOPWATCH_DISABLED_H */
