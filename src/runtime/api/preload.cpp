// The entry points for blocks that are run once to warm up.
#include <flopwatch/flopwatch.h>

#include "runtime/core_options.hpp"
#include "runtime/request.hpp"

using namespace flopwatch::impl;

namespace {

// The choices for the stage's events are left as they are.
Status enter_section(const char* call, const flopwatch_preload& block, StageId stage) {
  Request::perform(call, [&](const Request& request) {
    request.logger().switch_stage(request.stage(stage), block.pass == block.last_pass, false);
  });
  return flopwatch_stage_push(stage);
}

}  // namespace

flopwatch_preload flopwatch_preload_begin(int warm_up, const char* first_stage) {
  const StageId stage = flopwatch_stage_register(first_stage);
  flopwatch_preload block{-1, 0, stage, 0, {}};
  Request::perform(__func__, [&](const Request& request) {
    if (!request.session().options().given(option::preload).value_or(warm_up != 0)) return;
    block.last_pass = 1;
    if (!request.session().needs_warming_up(stage)) block.pass = 0;
  });
  return block;
}

int flopwatch_preload_next(flopwatch_preload* block) {
  if (block == nullptr || block->pass > block->last_pass) return 0;
  if (block->in_a_pass != 0) flopwatch_stage_pop();
  block->in_a_pass = ++block->pass <= block->last_pass ? 1 : 0;
  if (block->in_a_pass == 0) return 0;
  guarded([] { Runtime::instance().barrier(); });
  enter_section(__func__, *block, block->first_stage);
  return 1;
}

flopwatch_status flopwatch_preload_stage(const flopwatch_preload* block, const char* stage) {
  if (block == nullptr) return FLOPWATCH_BAD_ARGUMENT;
  flopwatch_stage_pop();
  return enter_section(__func__, *block, flopwatch_stage_register(stage));
}
