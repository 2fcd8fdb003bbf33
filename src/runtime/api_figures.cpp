// The entry points that tell a running program its own figures.
#include <flopwatch/flopwatch.h>

#include <optional>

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
  return figures;
}

auto amount_of(CounterId counter) {
  return [counter](const Request& request, const Values& values) {
    return values[metric_of(request.counter(counter))];
  };
}

// Without an event, it reads the stage itself.
template <class Result, class Pick>
Status query(const char* call, std::optional<EventId> event, StageId stage, Result* result,
             Pick pick) {
  if (result != nullptr) *result = {};
  return Request::serve(call, [&](const Request& request) {
    request.not_null(result);
    if (event) request.event(*event);
    const StageId where = request.stage_or_all(stage);
    const auto summary = request.log().summary();
    if (!summary) return FLOPWATCH_NOT_RECORDING;
    *result = pick(request, event ? summary->of_event(*event, where) : summary->of_stage(where));
    return FLOPWATCH_OK;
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
