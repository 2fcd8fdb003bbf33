#include "ports/adapter.hpp"

#include <new>

#include "ports/tool_host.hpp"
#include "runtime/live/live.hpp"
#include "runtime/request.hpp"
#include "runtime/this_thread.hpp"
#include "runtime/timeline/timelines.hpp"
#include "system/run_variables.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

using this_thread::record;

EventId register_event(std::string_view name) {
  return guarded(no_id, [name] {
    Registry& registry = Runtime::instance().registry();
    return registry.events.add({std::string{name}, registry.classes.add({std::string{mpi_class}})});
  });
}

EventId event_of(MpiFunction& function) {
  EventId event = function.event.load(std::memory_order_acquire);
  if (event == no_id) function.event = event = register_event(function.name);
  return event;
}

template <class Enter>
bool announce_and_enter(MpiFunction& function, Envelope envelope, Enter enter) {
  return record([&function, envelope, enter](Recorder& recorder) {
           recorder.announce_mpi_call(function, envelope);
           return enter(recorder);
         }) == FLOPWATCH_OK;
}

[[gnu::noinline]] bool enter_as_event(MpiFunction& function, Envelope envelope,
                                      bool may_be_batched) {
  const EventId event = event_of(function);
  return announce_and_enter(function, envelope, [=](Recorder& recorder) {
    return (gate::get() & gate::mpi_events) != 0 ? recorder.enter_mpi(event, may_be_batched)
                                                 : recorder.enter_mpi_for_transfers(event);
  });
}

bool enter_call(MpiFunction& function, Envelope envelope) {
  if ((gate::get() & (gate::mpi_events | gate::transfers)) != 0)
    return enter_as_event(function, envelope, false);
  return announce_and_enter(function, envelope,
                            [](Recorder& recorder) { return recorder.enter_mpi(); });
}

bool enter_start(MpiFunction& function) {
  const EventId event = event_of(function);
  return announce_and_enter(function, {},
                            [=](Recorder& recorder) { return recorder.enter_mpi(event, false); });
}

void leave_call() {
  record([](Recorder& recorder) { return recorder.leave_mpi(); });
}

bool enter_poll(MpiFunction& function, Envelope envelope) {
  Recorder* const seated = this_thread::seated_recorder;
  if (seated != nullptr &&
      seated->enter_batched_poll(function.event.load(std::memory_order_relaxed)))
    return true;
  constexpr int both = gate::mpi_events | gate::batch_polls;
  return (gate::get() & both) == both ? enter_as_event(function, envelope, true)
                                      : enter_call(function, envelope);
}

void leave_poll() {
  Recorder* const seated = this_thread::seated_recorder;
  if (seated == nullptr || !seated->leave_batched_poll()) leave_call();
}

template <MetricId times, MetricId volume>
void count(double bytes) {
  record([bytes](Recorder& recorder) {
    recorder.add_inside_mpi(times, 1);
    recorder.add_inside_mpi(volume, bytes);
    return FLOPWATCH_OK;
  });
}

Ticket tell_of_transfer(const Transfer& transfer) {
  Ticket ticket = 0;
  record([&](Recorder& recorder) {
    ticket = recorder.tell(transfer);
    return FLOPWATCH_OK;
  });
  return ticket;
}

// The tool is about to start its own timer for that call, inside which ours cannot stop.
void stop_perfstubs_timers() {
  Request::perform("MPI_Finalize", [](const Request& request) {
    request.log().handlers().destroy_running("perfstubs");
  });
}

void remark(const char* key, const char* value) {
  Request::serve(key, [=](const Request& request) {
    return request.log().set_metadata(std::string{uncounted_prefix} + key, value);
  });
}

// They get the launcher's environment, which has flopwatch only if `run` was put around it.
void tell_of_spawned_processes() {
  static constinit std::atomic<bool> told{false};
  if (number_in_variable(run_variable::outside) != 0 || told.exchange(true)) return;
  remark("MPI_Comm_spawn", "the processes that the program spawned are not in this profile");
  if (is_first_rank())
    warn("the processes that MPI_Comm_spawn starts are not recorded. ",
         "To get a profile of them too, put 'flopwatch run --' before mpiexec");
}

constexpr AdapterHost host{
    .expect_job =
        [](bool (*was_bypassed)()) {
          guarded([&] { Runtime::instance().expect_job(was_bypassed); });
        },
    .about_to_start_job =
        [] { return guarded(false, [] { return Runtime::instance().about_to_start_job(); }); },
    .join_job = [](Launch& job,
                   bool is_late) { guarded([&] { Runtime::instance().join_job(job, is_late); }); },
    .meet_job = [] { guarded([] { Runtime::instance().meet_job(); }); },
    .leave_job = [] { guarded([] { Runtime::instance().leave_job(); }); },
    .confine_to = [](Job& part) { guarded([&] { Runtime::instance().confine_to(part); }); },
    .spawned = tell_of_spawned_processes,
    .about_to_leave_job = stop_perfstubs_timers,
    .about_to_abort =
        [](int code) noexcept {
          live::about_to_abort(code);
          timelines::about_to_abort();
        },
    .offer_mpe =
        [](const MpeCalls& calls) {
          guarded([&] { Runtime::instance().forwarding().offer(calls); });
        },
    .warn = warn,
    .ran_out_of_memory = [] { guarded([] { throw std::bad_alloc{}; }); },
    .remark = remark,
    .enter_call = enter_call,
    .leave_call = leave_call,
    .is_from_callback =
        [](const MpiFunction& function) {
          const Recorder* const seated = this_thread::seated_recorder;
          return seated != nullptr && seated->is_from_callback(function);
        },
    .enter_start = enter_start,
    .enter_poll = enter_poll,
    .leave_poll = leave_poll,
    .sent = count<metric::sends, metric::sent_bytes>,
    .received = count<metric::receives, metric::received_bytes>,
    .received_unknown_bytes =
        [] {
          Request::perform("",
                           [](const Request& request) { request.log().withhold_received_bytes(); });
        },
    .reduced = count<metric::reductions, metric::reduction_bytes>,
    .spent =
        [](double seconds) {
          if (Recorder* const seated = this_thread::seated_recorder) seated->add_own_cost(seconds);
        },
    .transferred = tell_of_transfer,
    .tools = &tool_host,
};

}  // namespace
}  // namespace flopwatch::impl

const flopwatch::impl::AdapterHost* flopwatch_internal_adapter_host(int adapter_version) {
  using namespace flopwatch::impl;
  if (adapter_version == flopwatch::impl::adapter_version) return &host;
  warn("an adapter such as the MPI layer stays off: it was not built with this libflopwatch, ",
       FLOPWATCH_VERSION);
  return nullptr;
}
