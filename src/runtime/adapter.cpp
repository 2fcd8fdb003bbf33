#include "runtime/adapter.hpp"

#include <new>

#include "runtime/runtime.hpp"
#include "runtime/streams.hpp"
#include "runtime/this_thread.hpp"

namespace flopwatch::impl {
namespace {

template <class Action>
void record(Action action) {
  this_thread::record([action](Recorder& recorder) {
    action(recorder);
    return FLOPWATCH_OK;
  });
}

void count(MetricId times, MetricId volume, double bytes) {
  record([=](Recorder& recorder) {
    recorder.add(times, 1);
    recorder.add(volume, bytes);
  });
}

constexpr AdapterHost host{
    .expect_job =
        [](bool (*was_bypassed)()) {
          guarded([&] { Runtime::instance().expect_job(was_bypassed); });
        },
    .log_has_started =
        [] { return guarded(false, [] { return Runtime::instance().log_has_started(); }); },
    .join_job = [](Job& job) { guarded([&] { Runtime::instance().join_job(job); }); },
    .leave_job = [] { guarded([] { Runtime::instance().leave_job(); }); },
    .ran_out_of_memory = [] { guarded([] { throw std::bad_alloc{}; }); },
    .enter_call = [](const char*) { record([](Recorder& recorder) { recorder.enter_mpi(); }); },
    .leave_call = [] { record([](Recorder& recorder) { recorder.leave_mpi(); }); },
    .sent = [](const Message& message) { count(metric::sends, metric::sent_bytes, message.bytes); },
    .received =
        [](const Message& message) {
          count(metric::receives, metric::received_bytes, message.bytes);
        },
    .reduced = [](double bytes) { count(metric::reductions, metric::reduction_bytes, bytes); },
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
