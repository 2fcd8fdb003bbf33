// The entry points that tell a running program its own figures, and take those that only it knows.
#include <flopwatch/flopwatch.h>

#include <optional>

#include "handlers/summary.hpp"
#include "runtime/request.hpp"

namespace {

using namespace flopwatch::impl;

flopwatch_figures as_figures(const Request& /*request*/, const Values& values) {
  flopwatch_figures figures{};
  figures.count = static_cast<std::int64_t>(values[metric::count]);
  figures.open = static_cast<std::int64_t>(values[metric::open]);
  figures.time = values[metric::time];
  figures.thread_time = values[metric::thread_time];
  figures.mpi_time = values[metric::mpi_time];
  figures.flops = values[metric::flops];
  figures.sends = values[metric::sends];
  figures.sent_bytes = values[metric::sent_bytes];
  figures.receives = values[metric::receives];
  figures.received_bytes = values[metric::received_bytes];
  figures.reductions = values[metric::reductions];
  figures.reduction_bytes = values[metric::reduction_bytes];
  figures.gpu_flops = values[metric::gpu_flops];
  figures.gpu_time = values[metric::gpu_time];
  figures.copies_to_gpu = values[metric::copies_to_gpu];
  figures.bytes_to_gpu = values[metric::bytes_to_gpu];
  figures.copies_from_gpu = values[metric::copies_from_gpu];
  figures.bytes_from_gpu = values[metric::bytes_from_gpu];
  figures.sync_time = values[metric::sync_time];
  figures.heap_change = values[metric::heap_change];
  figures.passing_memory = values[metric::passing_memory];
  figures.peak_rise = values[metric::peak_rise];
  figures.resident_change = values[metric::resident_change];
  const bool annotated = values[metric::annotated] != 0;
  for (MetricId slot = 0; slot < annotation_slots; ++slot) {
    figures.dof[slot] = annotated ? values[metric::first_dof + slot] : -1;
    figures.errors[slot] = annotated ? values[metric::first_error + slot] : -1;
  }
  return figures;
}

void add_figures_of_others(const Request& request, EventId event, StageId stage, Values& values) {
  for (const auto& handler : request.session().handlers().all_standard())
    handler->add_figures(event, stage, values);
}

auto amount_of(CounterId counter) {
  return [counter](const Request& request, const Values& values) {
    return values[metric_of(request.counter(counter))];
  };
}

// Without an event, it reads the stage itself.
template <class Result, class Pick>
Status query(const char* call, std::optional<EventId> event, StageId stage, Result* result,
             Pick pick, std::optional<HandlerId> handler = std::nullopt) {
  if (result != nullptr) *result = {};
  return Request::serve(call, [&](const Request& request) {
    request.not_null(result);
    if (event) request.event(*event);
    const StageId where = request.stage_or_all(stage);
    const HandlerTable& handlers = request.session().handlers();
    const auto summary = handler ? std::dynamic_pointer_cast<Summary>(request.handler(*handler))
                                 : handlers.standard<Summary>();
    if (!summary) return FLOPWATCH_NOT_RECORDING;
    Values values = event ? summary->of_event(*event, where) : summary->of_stage(where);
    add_figures_of_others(request, event.value_or(no_id), where, values);
    *result = pick(request, values);
    return FLOPWATCH_OK;
  });
}

Status annotate(const char* call, EventId event, MetricId first, int slot, double value) {
  return Request::perform(call, [&](const Request& request) {
    if (position(slot) >= annotation_slots)
      request.refuse(FLOPWATCH_BAD_ARGUMENT, "was given a slot outside 0 to 7");
    request.logger().sites().annotate(request.event(event), request.stage(FLOPWATCH_CURRENT_STAGE),
                                      first + position(slot), value);
  });
}

}  // namespace

flopwatch_status flopwatch_event_figures(flopwatch_event event, flopwatch_stage stage,
                                         flopwatch_figures* figures) {
  return query(__func__, event, stage, figures, as_figures);
}

flopwatch_status flopwatch_stage_figures(flopwatch_stage stage, flopwatch_figures* figures) {
  return query(__func__, std::nullopt, stage, figures, as_figures);
}

flopwatch_status flopwatch_event_counter(flopwatch_event event, flopwatch_stage stage,
                                         flopwatch_counter counter, double* amount) {
  return query(__func__, event, stage, amount, amount_of(counter));
}

flopwatch_status flopwatch_stage_counter(flopwatch_stage stage, flopwatch_counter counter,
                                         double* amount) {
  return query(__func__, std::nullopt, stage, amount, amount_of(counter));
}

flopwatch_status flopwatch_handler_figures(flopwatch_handler handler, flopwatch_event event,
                                           flopwatch_stage stage, flopwatch_figures* figures) {
  return query(__func__, event != no_id ? std::optional{event} : std::nullopt, stage, figures,
               as_figures, handler);
}

flopwatch_status flopwatch_totals(flopwatch_figures* figures) {
  if (figures != nullptr) *figures = {};
  return Request::perform(__func__, [&](const Request& request) {
    const Logger& logger = request.logger();
    Values totals;
    logger.for_each_thread([&](const Recorder& thread) {
      Values own = work_of(thread);
      if (thread.slot() != 0) own.set(metric::mpi_time, 0);  // it would overlap the main thread's
      totals.add(own);
    });
    ticks_to_seconds(totals, logger.clock().seconds_per_tick());
    add_figures_of_others(request, no_id, all_stages, totals);
    *request.not_null(figures) = as_figures(request, totals);
  });
}

flopwatch_status flopwatch_event_set_dof(flopwatch_event event, int slot, double dof) {
  return annotate(__func__, event, metric::first_dof, slot, dof);
}

flopwatch_status flopwatch_event_set_error(flopwatch_event event, int slot, double error) {
  return annotate(__func__, event, metric::first_error, slot, error);
}
