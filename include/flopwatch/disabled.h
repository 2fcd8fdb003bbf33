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
FLOPWATCH_INTERNAL_DONE(stage_leave(int32_t stage))
FLOPWATCH_INTERNAL_DONE(event_set_active(int32_t event, int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(class_set_active(int32_t group, int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(stage_set_active(int32_t stage, int active))
FLOPWATCH_INTERNAL_DONE(stage_set_visible(int32_t stage, int visible))
FLOPWATCH_INTERNAL_DONE(timeline_set_active(int active))
FLOPWATCH_INTERNAL_DONE(tree_start(void))
FLOPWATCH_INTERNAL_DONE(set_threshold(double percent))
FLOPWATCH_INTERNAL_DONE(use_petsc_options(void))
FLOPWATCH_INTERNAL_DONE(view_to(const char* format, int job, flopwatch_writer write, void* context))
FLOPWATCH_INTERNAL_DONE(view_from_options(void))
FLOPWATCH_INTERNAL_DONE(dump(const char* name))
FLOPWATCH_INTERNAL_DONE(add_send(double bytes))
FLOPWATCH_INTERNAL_DONE(add_receive(double bytes))
FLOPWATCH_INTERNAL_DONE(add_reduction(double bytes))
FLOPWATCH_INTERNAL_DONE(step(void))
FLOPWATCH_INTERNAL_DONE(event_set_dof(int32_t event, int slot, double dof))
FLOPWATCH_INTERNAL_DONE(event_set_error(int32_t event, int slot, double error))
FLOPWATCH_INTERNAL_DONE(event_mute(int32_t event, int32_t stage))
FLOPWATCH_INTERNAL_DONE(event_unmute(int32_t event, int32_t stage))
FLOPWATCH_INTERNAL_DONE(object_announce(flopwatch_object* object))
FLOPWATCH_INTERNAL_DONE(add_gpu_flops(double flops))
FLOPWATCH_INTERNAL_DONE(add_copy_to_gpu(double bytes))
FLOPWATCH_INTERNAL_DONE(add_copy_from_gpu(double bytes))
FLOPWATCH_INTERNAL_DONE(add_gpu_time(double seconds))
FLOPWATCH_INTERNAL_DONE(gpu_span_begin(void* stream))
FLOPWATCH_INTERNAL_DONE(gpu_span_end(void* stream))
FLOPWATCH_INTERNAL_DONE(gpu_wait(void))
FLOPWATCH_INTERNAL_DONE(perfstubs_start(void))
FLOPWATCH_INTERNAL_DONE(nvtx_start(void))
FLOPWATCH_INTERNAL_DONE(mpe_start(void))
FLOPWATCH_INTERNAL_DONE(mpe_dump(const char* name))
FLOPWATCH_INTERNAL_DONE(internal_callback_threw(void))
FLOPWATCH_INTERNAL_DONE(pause(void))
FLOPWATCH_INTERNAL_DONE(resume(void))
FLOPWATCH_INTERNAL_DONE(object_destroy(const flopwatch_object* object, const char* name))
FLOPWATCH_INTERNAL_DONE(object_set_state(const flopwatch_object* object, const char* text))
FLOPWATCH_INTERNAL_DONE(event_begin_with(int32_t event, const void* a, const void* b, const void* c, const void* d))
FLOPWATCH_INTERNAL_DONE(event_end_with(int32_t event, const void* a, const void* b, const void* c, const void* d))
FLOPWATCH_INTERNAL_DONE(list_actions(int on))
FLOPWATCH_INTERNAL_DONE(list_objects(int on))
FLOPWATCH_INTERNAL_DONE(event_sync(int32_t event, flopwatch_barrier barrier, intptr_t context))
FLOPWATCH_INTERNAL_DONE(event_set_collective(int32_t event, int collective))
FLOPWATCH_INTERNAL_DONE(preload_stage(const flopwatch_preload* block, const char* stage))
FLOPWATCH_INTERNAL_DONE(totals_start(void))
FLOPWATCH_INTERNAL_DONE(handler_register_type(const char* type, flopwatch_handler_factory make, void* context))
FLOPWATCH_INTERNAL_DONE(handler_start(int32_t handler))
FLOPWATCH_INTERNAL_DONE(handler_stop(int32_t handler))
FLOPWATCH_INTERNAL_DONE(handler_destroy(int32_t handler))
FLOPWATCH_INTERNAL_DONE(handler_view(int32_t handler, const char* spec))
FLOPWATCH_INTERNAL_DONE(handler_view_to(int32_t id, const char* format, int job, flopwatch_writer write, void* context))
FLOPWATCH_INTERNAL_DONE(handler_send(int32_t handler, flopwatch_happening what, int32_t id, const void* objects))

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
FLOPWATCH_INTERNAL_STUB(int, option_is_on(const char* name), 0)
FLOPWATCH_INTERNAL_STUB(int, event_is_collective(int32_t event), 0)
FLOPWATCH_INTERNAL_STUB(int, preload_next(flopwatch_preload* block), ++block->pass == 0)
FLOPWATCH_INTERNAL_STUB(double, threshold(void), 0)
FLOPWATCH_INTERNAL_STUB(int64_t, listed_objects(void), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, event_count(void), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, stage_count(void), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, class_count(void), 0)
FLOPWATCH_INTERNAL_STUB(int32_t, event_class(int32_t event), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, handler_find(const char* type), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, handler_create(const flopwatch_callbacks* table, void* state), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, handler_create_by_type(const char* type), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, handler_create_trace(int descriptor), FLOPWATCH_INVALID)
FLOPWATCH_INTERNAL_STUB(int32_t, callbacks_start(flopwatch_callback a, flopwatch_callback b,
    flopwatch_callback c, flopwatch_callback d, void* state), FLOPWATCH_INVALID)

FLOPWATCH_INTERNAL_ZEROS(event_figures(int32_t event, int32_t stage, flopwatch_figures* result))
FLOPWATCH_INTERNAL_ZEROS(stage_figures(int32_t stage, flopwatch_figures* result))
FLOPWATCH_INTERNAL_ZEROS(event_counter(int32_t event, int32_t stage, int32_t id, double* result))
FLOPWATCH_INTERNAL_ZEROS(stage_counter(int32_t stage, int32_t id, double* result))
FLOPWATCH_INTERNAL_ZEROS(totals(flopwatch_figures* result))
FLOPWATCH_INTERNAL_ZEROS(handler_figures(int32_t id, int32_t event, int32_t stage, flopwatch_figures* result))
/* clang-format on */

static inline flopwatch_status flopwatch_object_create(flopwatch_object* object, int32_t group) {
  memset(object, 0, sizeof *object);
  return FLOPWATCH_OK;
}

static inline flopwatch_preload flopwatch_preload_begin(int warm_up, const char* first_stage) {
  const flopwatch_preload once = {-1, 0, 0, 0, {0, 0}};
  return once;
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif /* FLOPWATCH_DISABLED_H */
