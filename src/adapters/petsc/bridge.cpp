#include "adapters/petsc/bridge.hpp"

#include <flopwatch/flopwatch.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <new>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "adapters/with_host.hpp"
#include "system/diversion.hpp"

namespace flopwatch::impl::petsc {
namespace {

#if defined(PETSC_HAVE_THREADSAFETY)
#define PER_THREAD thread_local
#else
#define PER_THREAD
#endif

// PetscBool is an enumeration in some releases, and bool in others.
int as_int(PetscBool flag) { return static_cast<int>(flag); }

// PETSc only keeps running totals, so work is passed on whenever it tells of something else.
struct Total {
  double passed_on = 0;

  double gain_until(double now) { return now - std::exchange(passed_on, now); }
};

struct Copies {
  Total count;
  Total bytes;
};

struct Totals {
  Total flops;
  Total gpu_flops;  // these are among the flops too
  Total gpu_seconds;
  Copies to_gpu;
  Copies from_gpu;
};
constinit PER_THREAD Totals totals;

void pass_on(Copies& copies, double count, double bytes, flopwatch_status (*add)(double)) {
  const auto gain = static_cast<std::int64_t>(copies.count.gain_until(count));
  for (std::int64_t copy = 0; copy < gain; ++copy) add(copies.bytes.gain_until(bytes));
}

void pass_on_work() {
  const double on_gpu = std::max(totals.gpu_flops.gain_until(petsc_gflops_th), 0.0);
  const double on_host = totals.flops.gain_until(petsc_TotalFlops_th) - on_gpu;
  const double seconds = totals.gpu_seconds.gain_until(petsc_gtime_th);
  if (on_host > 0) flopwatch_add_flops(on_host);
  if (on_gpu > 0) flopwatch_add_gpu_flops(on_gpu);
  if (seconds > 0) flopwatch_add_gpu_time(seconds);
  pass_on(totals.to_gpu, petsc_ctog_ct_th, petsc_ctog_sz_th, flopwatch_add_copy_to_gpu);
  pass_on(totals.from_gpu, petsc_gtoc_ct_th, petsc_gtoc_sz_th, flopwatch_add_copy_from_gpu);
}

bool has_used_gpu() {
  return petsc_gflops_th + petsc_gtime_th + petsc_ctog_ct_th + petsc_gtoc_ct_th != 0;
}

// The same, for less, until a GPU has been used.
void pass_on_flops() {
  if (const double flops = totals.flops.gain_until(petsc_TotalFlops_th); flops > 0)
    flopwatch_add_flops(flops);
}

// PETSc times a GPU, and so waits for it, only under its own -log_view_gpu_time.
bool only_launches_kernels() { return petsc_gflops_th > 0 && petsc_gtime_th == 0; }

// These end with a result on the host, so their times hold.
bool is_a_solver(std::string_view event) {
  return event == "KSPSolve" || event == "SNESSolve" || event == "TSStep" || event == "TaoSolve";
}

// One handler's, from PetscInitialize to PetscFinalize, since PETSc's numbers last that long.
class Bridge {
 public:
  explicit Bridge(PetscLogHandler handler) : handler_{handler} {}

  static Bridge& of(PetscLogHandler handler) { return *static_cast<Bridge*>(handler->data); }

  flopwatch_event event(PetscLogEvent id) {
    const auto lock = lock_if_threads_log();
    const auto index = static_cast<std::size_t>(id);
    if (index >= events_.size()) events_.resize(index + 1, FLOPWATCH_INVALID);
    if (events_[index] == FLOPWATCH_INVALID) events_[index] = new_event(id);
    return events_[index];
  }

  // Null unless it is registered, and needs nothing but its begin and end.
  const flopwatch_event* plain_event(PetscLogEvent id) const {
    const auto index = static_cast<std::size_t>(id);
    const bool is_plain = !PetscDefined(HAVE_THREADSAFETY) && index < events_.size() &&
                          events_[index] != FLOPWATCH_INVALID &&
                          id != step_event_.load(std::memory_order_relaxed);
    return is_plain ? &events_[index] : nullptr;
  }

  // A stepper may use others inside its steps, as a multirate method does.
  void note_begin(PetscLogEvent id) {
    if (id == step_event_) ++open_steps_;
  }
  bool ends_a_step(PetscLogEvent id) { return id == step_event_ && --open_steps_ == 0; }

  // As in PETSc's own log, once there is work on a GPU.
  void withhold_launch_times(const ToolHost& host) {
    const auto lock = lock_if_threads_log();
    for (const flopwatch_event event : std::exchange(with_times_, {})) host.withhold_time(event);
  }

  flopwatch_stage stage(PetscLogStage id) const {
    PetscLogStageInfo info{};
    if (id < 0 || PetscLogStateStageGetInfo(handler_->state, id, &info) != PETSC_SUCCESS)
      return FLOPWATCH_CURRENT_STAGE;
    return flopwatch_stage_register(info.name);
  }

  // Both logs have Main Stage at the bottom of their stacks.
  void push(PetscLogStage id) {
    if (stage_depth_++ == 0) return;
    const flopwatch_stage pushed = stage(id);
    PetscBool active = PETSC_TRUE;
    static_cast<void>(PetscLogStateStageGetActive(handler_->state, id, &active));
    if (flopwatch_stage_is_active(pushed) != as_int(active))
      flopwatch_stage_set_active(pushed, as_int(active));
    flopwatch_stage_push(pushed);
  }

  void pop() {
    if (--stage_depth_ > 0) flopwatch_stage_pop();
  }

  void create(PetscObject object) {
    const auto lock = lock_if_threads_log();
    const flopwatch_class group = class_of(object->classid);
    if (group != FLOPWATCH_INVALID) flopwatch_object_create(&objects_[object], group);
  }

  void destroy(PetscObject object) {
    const auto lock = lock_if_threads_log();
    if (const auto known = objects_.extract(object))
      flopwatch_object_destroy(&known.mapped(), object->name);
  }

 private:
  std::unique_lock<std::mutex> lock_if_threads_log() {
    return PetscDefined(HAVE_THREADSAFETY) ? std::unique_lock{mutex_}
                                           : std::unique_lock<std::mutex>{};
  }

  flopwatch_event new_event(PetscLogEvent id) {
    PetscLogEventInfo info{};
    if (PetscLogStateEventGetInfo(handler_->state, id, &info) != PETSC_SUCCESS)
      return FLOPWATCH_INVALID;
    if (std::string_view{info.name} == "TSStep") step_event_ = id;
    const flopwatch_event known = flopwatch_event_find(info.name);
    const flopwatch_event event =
        known != FLOPWATCH_INVALID ? known
                                   : flopwatch_event_register_in(info.name, class_of(info.classid));
    if (event != FLOPWATCH_INVALID && !is_a_solver(info.name)) with_times_.push_back(event);
    return event;
  }

  flopwatch_class class_of(PetscClassId id) {
    if (const auto known = classes_.find(id); known != classes_.end()) return known->second;
    PetscLogClass index = -1;
    PetscLogClassInfo info{};
    if (PetscLogStateGetClassFromClassId(handler_->state, id, &index) != PETSC_SUCCESS ||
        index < 0 || PetscLogStateClassGetInfo(handler_->state, index, &info) != PETSC_SUCCESS)
      return FLOPWATCH_INVALID;
    return classes_[id] = flopwatch_class_register(info.name);
  }

  PetscLogHandler handler_;
  int stage_depth_ = 0;
  std::atomic<PetscLogEvent> step_event_{-1};
  std::atomic<int> open_steps_{0};
  std::mutex mutex_;
  std::vector<flopwatch_event> events_;      // by PETSc's number
  std::vector<flopwatch_event> with_times_;  // whose times may have to be withheld
  std::unordered_map<PetscClassId, flopwatch_class> classes_;
  std::unordered_map<PetscObject, flopwatch_object> objects_;
};

// Callbacks go through here. None fails, since that would end the program.
template <class Work>
PetscErrorCode relay(PetscLogHandler handler, Work work) noexcept {
  pass_on_work();
  with_host([&](const ToolHost& /*host*/) { work(Bridge::of(handler)); });
  return PETSC_SUCCESS;
}

[[gnu::noinline]] PetscErrorCode on_any_begin(PetscLogHandler handler, PetscLogEvent id) {
  return relay(handler, [id](Bridge& bridge) {
    flopwatch_event_begin(bridge.event(id));
    bridge.note_begin(id);
  });
}

[[gnu::noinline]] PetscErrorCode on_any_end(PetscLogHandler handler, PetscLogEvent id) {
  return relay(handler, [id](Bridge& bridge) {
    flopwatch_event_end(bridge.event(id));
    if (bridge.ends_a_step(id)) with_host([](const ToolHost& host) { host.end_step(); });
    if (only_launches_kernels())
      with_host([&](const ToolHost& host) { bridge.withhold_launch_times(host); });
  });
}

template <bool begins>
PetscErrorCode on_event(PetscLogHandler handler, PetscLogEvent id, PetscObject, PetscObject,
                        PetscObject, PetscObject) {
  const flopwatch_event* const plain = Bridge::of(handler).plain_event(id);
  if (plain == nullptr || has_used_gpu()) [[unlikely]] {
    return begins ? on_any_begin(handler, id) : on_any_end(handler, id);
  }
  const flopwatch_event event = *plain;
  pass_on_flops();
  begins ? flopwatch_event_begin(event) : flopwatch_event_end(event);
  return PETSC_SUCCESS;
}

template <flopwatch_status (*call)(flopwatch_event, flopwatch_stage)>
PetscErrorCode on_muting(PetscLogHandler handler, PetscLogStage stage, PetscLogEvent event) {
  return relay(handler, [=](Bridge& bridge) { call(bridge.event(event), bridge.stage(stage)); });
}

template <flopwatch_status (*call)()>
PetscErrorCode on_pausing(PetscLogHandler handler) {
  return relay(handler, [](Bridge& /*bridge*/) { call(); });
}

PetscErrorCode on_hiding(PetscLogHandler handler, PetscLogStage stage, PetscBool visible) {
  return relay(handler, [=](Bridge& bridge) {
    flopwatch_stage_set_visible(bridge.stage(stage), as_int(visible));
  });
}

// PETSc looks these up by name. A debug build complains of any that a dying object still has.
PetscErrorCode offer_switches(PetscLogHandler handler, bool offered) {
  const auto offer = [=](const char* name, auto* function) {
    return PetscObjectComposeFunction(reinterpret_cast<PetscObject>(handler), name,
                                      offered ? function : nullptr) == PETSC_SUCCESS;
  };
  const bool done =
      offer("PetscLogHandlerEventDeactivatePush_C", on_muting<flopwatch_event_mute>) &&
      offer("PetscLogHandlerEventDeactivatePop_C", on_muting<flopwatch_event_unmute>) &&
      offer("PetscLogHandlerEventsPause_C", on_pausing<flopwatch_pause>) &&
      offer("PetscLogHandlerEventsResume_C", on_pausing<flopwatch_resume>) &&
      offer("PetscLogHandlerStageSetVisible_C", on_hiding);
  return done ? PETSC_SUCCESS : PETSC_ERR_MEM;
}

constinit pthread_t petscs_thread{};

// `call` is the library's own function, since this library's calls are not diverted.
template <auto call, class... Arguments>
flopwatch_status after_passing_on_work(Arguments... arguments) {
  if (PetscDefined(HAVE_THREADSAFETY) || pthread_equal(pthread_self(), petscs_thread) != 0)
    pass_on_work();
  return call(arguments...);
}

// What PetscLogFlops adds must also reach an event or a stage that PETSc does not know of.
void pass_on_work_at_programs_calls() {
  const auto own = LoadedObject::holding(address_in(pass_on_work));
  if (!own) return;
  Diversion diversion;
#define DIVERT(name) diversion.add<decltype(name)>(#name, after_passing_on_work<name>)
  DIVERT(flopwatch_event_begin);
  DIVERT(flopwatch_event_begin_with);
  DIVERT(flopwatch_event_end);
  DIVERT(flopwatch_event_end_with);
  DIVERT(flopwatch_stage_push);
  DIVERT(flopwatch_stage_pop);
  DIVERT(flopwatch_stage_leave);
#undef DIVERT
  diversion.apply({&*own, 1});
}

}  // namespace

PetscErrorCode construct_bridge(PetscLogHandler handler) {
  totals = {Total{petsc_TotalFlops_th},
            Total{petsc_gflops_th},
            Total{petsc_gtime_th},
            {Total{petsc_ctog_ct_th}, Total{petsc_ctog_sz_th}},
            {Total{petsc_gtoc_ct_th}, Total{petsc_gtoc_sz_th}}};
  petscs_thread = pthread_self();
  with_host([](const ToolHost& /*host*/) { pass_on_work_at_programs_calls(); });
  handler->data = new (std::nothrow) Bridge{handler};
  if (handler->data == nullptr) return PETSC_ERR_MEM;
  auto& ops = *handler->ops;
  ops.eventbegin = on_event<true>;
  ops.eventend = on_event<false>;
  ops.stagepush = [](PetscLogHandler self, PetscLogStage id) {
    return relay(self, [id](Bridge& bridge) { bridge.push(id); });
  };
  ops.stagepop = [](PetscLogHandler self, PetscLogStage /*id*/) {
    return relay(self, [](Bridge& bridge) { bridge.pop(); });
  };
  ops.objectcreate = [](PetscLogHandler self, PetscObject object) {
    return relay(self, [object](Bridge& bridge) { bridge.create(object); });
  };
  ops.objectdestroy = [](PetscLogHandler self, PetscObject object) {
    return relay(self, [object](Bridge& bridge) { bridge.destroy(object); });
  };
  ops.destroy = [](PetscLogHandler self) {
    delete &Bridge::of(self);
    return offer_switches(self, false);
  };
  return offer_switches(handler, true);
}

}  // namespace flopwatch::impl::petsc
