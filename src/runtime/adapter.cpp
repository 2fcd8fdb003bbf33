#include "ports/adapter.hpp"

#include <new>

#include "ports/tool_host.hpp"
#include "runtime/request.hpp"
#include "runtime/this_thread.hpp"
#include "runtime/untimed_poll.hpp"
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

[[gnu::noinline]] bool enter_slow(MpiFunction& function, Envelope envelope, int bits,
                                  bool is_poll = false) {
  const bool needs_event = (bits & (gate::mpi_events | gate::transfers)) != 0;
  const EventId event = needs_event ? event_of(function) : no_id;
  return record([&function, envelope, bits, event, is_poll](Recorder& recorder) {
           recorder.announce_mpi_call(function, envelope);
           return (bits & gate::mpi_events) != 0
                      ? recorder.enter_mpi(event, is_poll)
                      : recorder.enter_mpi_for_subscribers(event, is_poll);
         }) == FLOPWATCH_OK;
}

bool enter_call(MpiFunction& function, Envelope envelope) {
  const int bits = gate::get();
  if (FastPaths& paths = *this_thread::paths; paths.takes_calls()) [[likely]] {
    Recorder& recorder = this_thread::recorder_behind(paths);
    if (recorder.announce_mpi_call(function, envelope) &&
        recorder.try_enter_mpi(tag_of(function, bits), ProcessorTicks{})) [[likely]] {
      return true;
    }
  }
  return enter_slow(function, envelope, bits);
}

void leave_call() {
  FastPaths& paths = *this_thread::paths;
  if (paths.takes_calls() && this_thread::recorder_behind(paths).try_leave_mpi(ProcessorTicks{}))
      [[likely]] {
    return;
  }
  record([](Recorder& recorder) { return recorder.leave_mpi(); });
}

[[gnu::noinline]] void leave_collective_slow(std::uintptr_t call_site) {
  record([=](Recorder& recorder) {
    const Status status = recorder.leave_mpi();
    recorder.tell_of_collective(call_site);
    return status;
  });
}

void leave_collective(std::uintptr_t call_site) {
  FastPaths& paths = *this_thread::paths;
  if (paths.takes_calls() && this_thread::recorder_behind(paths).try_leave_mpi(ProcessorTicks{}))
      [[likely]] {
    return this_thread::recorder_behind(paths).tell_of_collective(call_site);
  }
  leave_collective_slow(call_site);
}

bool enter_poll(MpiFunction& function, Envelope envelope) {
  FastPaths& paths = *this_thread::paths;
  const FastPaths::Calls calls = paths.calls();
  if (calls == FastPaths::Calls::exact) return enter_call(function, envelope);
  const int bits = gate::get();
  if (calls == FastPaths::Calls::in_budget) [[likely]] {
    Recorder& recorder = this_thread::recorder_behind(paths);
    if (recorder.announce_mpi_call(function, envelope) &&
        recorder.try_enter_poll_in_budget(tag_of(function, bits), ProcessorTicks{})) [[likely]] {
      return true;
    }
  }
  return enter_slow(function, envelope, bits, true);
}

// The bytes are the next metric.
template <MetricId times>
void count(double bytes) {
  FastPaths& paths = *this_thread::paths;
  if (paths.takes_calls() && this_thread::recorder_behind(paths).try_add_message<times>(bytes))
      [[likely]] {
    return;
  }
  record([bytes](Recorder& recorder) {
    recorder.add(times, 1);
    recorder.add(times + 1, bytes);
    return FLOPWATCH_OK;
  });
}
static_assert(metric::sent_bytes == metric::sends + 1 &&
              metric::received_bytes == metric::receives + 1 &&
              metric::reduction_bytes == metric::reductions + 1);

Ticket tell_of_transfer(const Transfer& transfer) {
  Ticket ticket = 0;
  record([&](Recorder& recorder) {
    ticket = recorder.tell(transfer);
    return FLOPWATCH_OK;
  });
  return ticket;
}

void before_leaving_job() {
  Request::perform("MPI_Finalize", [](const Request& request) {
    for (Feature* feature : features()) feature->before_leaving_job(request.session());
  });
}

void remark(const char* key, const char* value) {
  Request::serve(key, [=](const Request& request) {
    return request.session().set_metadata(std::string{uncounted_prefix} + key, value);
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
    .about_to_leave_job = before_leaving_job,
    .has_left_job = [] { guarded([] { Runtime::instance().begin_shut_down(); }); },
    .about_to_abort =
        [](int code) noexcept {
          abort_features({true, code});
        },
    .offer_mpe =
        [](const MpeCalls& calls) { guarded([&] { Runtime::instance().offer_mpe(calls); }); },
    .offer_pending_receives =
        [](ListReceives* list) {
          guarded([=] { Runtime::instance().offer_pending_receives(list); });
        },
    .offer_traffic =
        [](const TrafficSource& source) {
          guarded([&] { Runtime::instance().offer_traffic(source); });
        },
    .warn = warn,
    .ran_out_of_memory = [] { guarded([] { throw std::bad_alloc{}; }); },
    .remark = remark,
    .enter_call = enter_call,
    .leave_call = leave_call,
    .leave_collective = leave_collective,
    .is_from_callback =
        [](const MpiFunction& function) {
          const Recorder* const bound = this_thread::bound_recorder();
          return bound != nullptr && bound->is_from_callback(function);
        },
    .enter_start = [](MpiFunction& function) { return enter_slow(function, {}, gate::mpi_events); },
    .enter_poll = enter_poll,
    .sent = count<metric::sends>,
    .received = count<metric::receives>,
    .received_unknown_bytes =
        [] {
          Request::perform(
              "", [](const Request& request) { request.session().withhold_received_bytes(); });
        },
    .reduced = count<metric::reductions>,
    .accessed =
        [](double bytes) {
          record([bytes](Recorder& recorder) {
            recorder.add(metric::one_sided_bytes, bytes);
            return FLOPWATCH_OK;
          });
        },
    .spent =
        [](double seconds) {
          if (Recorder* const bound = this_thread::bound_recorder()) bound->add_own_cost(seconds);
        },
    .transferred = tell_of_transfer,
    .used_file =
        [](const FileCall& call, std::string_view path) {
          record([&](Recorder& recorder) {
            recorder.tell(call, path);
            return FLOPWATCH_OK;
          });
        },
    .sampled =
        [](const CallPart& part) {
          sample::Threshold threshold = sample::all;
          record([&](Recorder& recorder) {
            threshold = recorder.tell(part);
            return FLOPWATCH_OK;
          });
          return threshold;
        },
    .sampled_call_received =
        [](std::int32_t receives) {
          record([=](Recorder& recorder) {
            recorder.tell_of_receives(receives);
            return FLOPWATCH_OK;
          });
        },
    .entered =
        [] {
          Recorder* const bound = this_thread::bound_recorder();
          return bound != nullptr ? bound->entry_to_mpi() : 0;
        },
    .tools = &tool_host,
};

}  // namespace
}  // namespace flopwatch::impl

const flopwatch::impl::AdapterHost* flopwatch_internal_adapter_host(int adapter_version) {
  using namespace flopwatch::impl;
  if (is_switched_off()) return nullptr;
  if (adapter_version == flopwatch::impl::adapter_version) return &host;
  warn("an adapter such as the MPI layer stays off: it was not built with this libflopwatch, ",
       FLOPWATCH_VERSION);
  return nullptr;
}
