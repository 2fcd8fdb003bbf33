#include "ports/tool_host.hpp"

#include "handlers/summary.hpp"
#include "runtime/core_options.hpp"
#include "runtime/names.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/request.hpp"
#include "runtime/run_mode.hpp"
#include "system/loaded_object.hpp"
#include "system/run_variables.hpp"
#include "system/spool.hpp"

namespace flopwatch::impl {
namespace {

// A skipped program has the run's tools loaded, but has left the run.
void start_as_tool() {
  if (!run_mode::is_on() && number_in_variable(run_variable::leader)) return;
  Request::perform("a tool's start", [](const Request& request) {
    const Options options = request.session().options();
    if (!options.given(option::view) && !asks_for_a_report(options) &&
        !options.any_is_on(&OptionInfo::asks_for_output) && !run_mode::is_on())
      Runtime::instance().set_options(option::view.name);
    if (!request.session().handlers().standard<Summary>()) request.session().start_summary();
  });
}

void start_as_perfstubs_tool() {
  guarded([] { Runtime::instance().note_serving_as_perfstubs_tool(); });
  start_as_tool();
}

void write_own_reports() {
  Request::serve("ps_tool_dump_data", [](const Request& request) {
    return Runtime::instance().view([&](Problems&) { return request.session().views(); }, false);
  });
}

EventId open_event(std::uint32_t index) {
  EventId event = no_id;
  this_thread::record([&](Recorder& recorder) {
    event = recorder.open_event(index);
    return FLOPWATCH_OK;
  });
  return event;
}

template <class Figure, std::vector<Figure> (*read)(const Summary&, std::int32_t)>
std::vector<Figure> from_summary(std::int32_t id) {
  return Request::ask("a query", std::vector<Figure>{}, [&](const Request& request) {
    const auto summary = request.session().handlers().standard<Summary>();
    return summary ? read(*summary, id) : std::vector<Figure>{};
  });
}

std::vector<EventTotal> event_totals(const Summary& summary, EventId event) {
  std::vector<EventTotal> totals;
  for (const Values& values : summary.of_event_by_thread(event))
    totals.push_back({values[metric::count], values[metric::time]});
  return totals;
}

std::vector<Samples> gauge_samples(const Summary& summary, GaugeId gauge) {
  return summary.of_gauge_by_thread(gauge);
}

}  // namespace

constinit const ToolHost tool_host{
    .start_as_tool = start_as_tool,
    .start_as_perfstubs_tool = start_as_perfstubs_tool,
    .claim_run = [] { guarded([] { run_mode::claim(); }); },
    .start_provisional_log =
        [](bool has_mpi) { guarded([=] { Runtime::instance().start_provisional_log(has_mpi); }); },
    .will_report_provisional_log =
        [] {
          const spool::SignalSafeCalls signal_safe;
          return plain_program::has_started() && !plain_program::gives_way(true);
        },
    .leave_run_to_another = plain_program::note_inner_run,
    .note_openmp_runtime =
        [](std::uintptr_t address) {
          guarded([=] {
            const auto library = LoadedObject::holding(address);
            for (Feature* feature : features()) {
              if (library) feature->on_openmp_runtime(*library);
            }
          });
        },
    .write_own_reports = write_own_reports,
    .begin_unrecorded =
        [](EventId event) {
          this_thread::record([=](Recorder& recorder) { return recorder.begin_unrecorded(event); });
        },
    .open_event = open_event,
    .report_misuse =
        [](const char* what) {
          Request::serve("", [=](const Request& request) {
            return request.logger().misuses().report(FLOPWATCH_UNMATCHED, what);
          });
        },
    .withhold_time =
        [](EventId event) {
          Request::perform("",
                           [=](const Request& request) { request.session().withhold_time(event); });
        },
    .end_step =
        [] {
          this_thread::record(
              [](Recorder& recorder) { return recorder.end_step(StepSource::petsc); });
        },
    .register_gauge = [](const char* name) { return enrol(&Registry::gauges, name); },
    .sample =
        [](GaugeId gauge, double value) {
          this_thread::record([=](Recorder& recorder) { return recorder.sample(gauge, value); });
        },
    .read_event = from_summary<EventTotal, event_totals>,
    .read_gauge = from_summary<Samples, gauge_samples>,
    .read_metadata =
        [] {
          return Request::ask("a query", std::vector<Metadata>{},
                              [](const Request& request) { return request.session().metadata(); });
        },
};

}  // namespace flopwatch::impl
