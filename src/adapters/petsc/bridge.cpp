#include "adapters/petsc/bridge.hpp"

#include <dlfcn.h>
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

// PETSc only keeps running totals, so work is passed on whenever it tells of something else.
class Total {
 public:
  constexpr Total() = default;
  // The linker could bind a name only to a variable that is thread-local, or only to one that is
  // not. dlsym gives the calling thread's, and also finds a copy that was moved into the program.
  explicit Total(const char* name) : now_{static_cast<const double*>(dlsym(RTLD_DEFAULT, name))} {}

  bool exists() const { return now_ != nullptr; }
  double now() const { return *now_; }
  double take_gain() {
    const double total = now();
    return total - std::exchange(passed_on_, total);
  }

 private:
  const double* now_ = nullptr;
  double passed_on_ = 0;
};

struct Copies {
  Total count;
  Total bytes;

  void pass_on(flopwatch_status (*add)(double)) {
    const auto gain = static_cast<std::int64_t>(count.take_gain());
    for (std::int64_t copy = 0; copy < gain; ++copy) add(bytes.take_gain());
  }
};

struct Totals {
  Total flops;
  Total gpu_flops;  // these are among the flops too
  Total gpu_seconds;
  Copies to_gpu;
  Copies from_gpu;

  static Totals of_this_thread() {
    return {Total{"petsc_TotalFlops_th"},
            Total{"petsc_gflops_th"},
            Total{"petsc_gtime_th"},
            {Total{"petsc_ctog_ct_th"}, Total{"petsc_ctog_sz_th"}},
            {Total{"petsc_gtoc_ct_th"}, Total{"petsc_gtoc_sz_th"}}};
  }

  std::array<Total*, 7> all() {
    return {&flops,        &gpu_flops,      &gpu_seconds,   &to_gpu.count,
            &to_gpu.bytes, &from_gpu.count, &from_gpu.bytes};
  }

  void pass_on() {
    const double on_gpu = std::max(gpu_flops.take_gain(), 0.0);
    const double on_host = flops.take_gain() - on_gpu;
    const double seconds = gpu_seconds.take_gain();
    if (on_host > 0) flopwatch_add_flops(on_host);
    if (on_gpu > 0) flopwatch_add_gpu_flops(on_gpu);
    if (seconds > 0) flopwatch_add_gpu_time(seconds);
    to_gpu.pass_on(flopwatch_add_copy_to_gpu);
    from_gpu.pass_on(flopwatch_add_copy_from_gpu);
  }

  // The same, for less, until a GPU has been used.
  void pass_on_flops() {
    if (const double gain = flops.take_gain(); gain > 0) flopwatch_add_flops(gain);
  }

  bool has_used_gpu() const {
    return gpu_flops.now() + gpu_seconds.now() + to_gpu.count.now() + from_gpu.count.now() != 0;
  }

  // PETSc times a GPU, and so waits for it, only under its own -log_view_gpu_time.
  bool only_launches_kernels() const { return gpu_flops.now() > 0 && gpu_seconds.now() == 0; }
};

constinit bool threads_log = false;
constinit Totals process_totals;  // unless threads log

Totals& totals() {
  if (!threads_log) return process_totals;
  thread_local Totals own = Totals::of_this_thread();
  return own;
}

// These end with a result on the host, so their times hold.
bool is_a_solver(std::string_view event) {
  return event == "KSPSolve" || event == "SNESSolve" || event == "TSStep" || event == "TaoSolve";
}

// One handler's, from PetscInitialize to PetscFinalize, since PETSc's numbers last that long.
class Bridge {
 public:
  Bridge(const Layout& layout, State* state) : layout_{layout}, state_{state} {}

  flopwatch_event event(EventId id) {
    const auto lock = lock_if_threads_log();
    const auto index = static_cast<std::size_t>(id);
    if (index >= events_.size()) events_.resize(index + 1, FLOPWATCH_INVALID);
    if (events_[index] == FLOPWATCH_INVALID) events_[index] = new_event(id);
    return events_[index];
  }

  // Null unless it is registered, and needs nothing but its begin and end. It takes no lock.
  const flopwatch_event* plain_event(EventId id) const {
    const auto index = static_cast<std::size_t>(id);
    const bool is_plain = index < events_.size() && events_[index] != FLOPWATCH_INVALID &&
                          id != step_event_.load(std::memory_order_relaxed);
    return is_plain ? &events_[index] : nullptr;
  }

  // A stepper may use others inside its steps, as a multirate method does.
  void note_begin(EventId id) {
    if (id == step_event_) ++open_steps_;
  }
  bool ends_a_step(EventId id) { return id == step_event_ && --open_steps_ == 0; }

  // As in PETSc's own log, once there is work on a GPU.
  void withhold_launch_times(const ToolHost& host) {
    const auto lock = lock_if_threads_log();
    for (const flopwatch_event event : std::exchange(with_times_, {})) host.withhold_time(event);
  }

  static flopwatch_stage stage(StageId id) {
    const char* name = nullptr;
    if (id < 0 || PetscLogStageGetName(id, &name) != success) return FLOPWATCH_CURRENT_STAGE;
    return flopwatch_stage_register(name);
  }

  // Both logs have Main Stage at the bottom of their stacks.
  void push(StageId id) {
    if (stage_depth_++ == 0) return;
    const flopwatch_stage pushed = stage(id);
    int answer = 0;
    const int active = PetscLogStageGetActive(id, &answer) != success || answer != 0 ? 1 : 0;
    if (flopwatch_stage_is_active(pushed) != active) flopwatch_stage_set_active(pushed, active);
    flopwatch_stage_push(pushed);
  }

  void pop() {
    if (--stage_depth_ > 0) flopwatch_stage_pop();
  }

  void create(Object* object) {
    const auto lock = lock_if_threads_log();
    ClassId id = 0;
    if (PetscObjectGetClassId(object, &id) != success) return;
    const flopwatch_class group = class_of(id);
    if (group != FLOPWATCH_INVALID) flopwatch_object_create(&objects_[object], group);
  }

  void destroy(Object* object) {
    const auto lock = lock_if_threads_log();
    if (const auto known = objects_.extract(object))
      flopwatch_object_destroy(&known.mapped(), layout_.name_of(object));
  }

 private:
  std::unique_lock<std::mutex> lock_if_threads_log() {
    return threads_log ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
  }

  flopwatch_event new_event(EventId id) {
    const char* name = nullptr;
    EventInfo info{};
    if (PetscLogEventGetName(id, &name) != success ||
        PetscLogStateEventGetInfo(state_, id, &info) != success)
      return FLOPWATCH_INVALID;
    if (std::string_view{name} == "TSStep") step_event_ = id;
    const flopwatch_event known = flopwatch_event_find(name);
    const flopwatch_event event = known != FLOPWATCH_INVALID
                                      ? known
                                      : flopwatch_event_register_in(name, class_of(info.class_id));
    if (event != FLOPWATCH_INVALID && !is_a_solver(name)) with_times_.push_back(event);
    return event;
  }

  flopwatch_class class_of(ClassId id) {
    if (const auto known = classes_.find(id); known != classes_.end()) return known->second;
    int index = -1;
    const char* name = nullptr;
    if (PetscLogStateGetClassFromClassId(state_, id, &index) != success || index < 0 ||
        PetscLogClassIdGetName(id, &name) != success)
      return FLOPWATCH_INVALID;
    return classes_[id] = flopwatch_class_register(name);
  }

  Layout layout_;
  State* state_;
  int stage_depth_ = 0;
  std::atomic<EventId> step_event_{-1};
  std::atomic<int> open_steps_{0};
  std::mutex mutex_;
  std::vector<flopwatch_event> events_;      // by PETSc's number
  std::vector<flopwatch_event> with_times_;  // whose times may have to be withheld
  std::unordered_map<ClassId, flopwatch_class> classes_;
  std::unordered_map<Object*, flopwatch_object> objects_;
};

constinit Bridge* the_bridge = nullptr;

// Callbacks go through here. None fails, since that would end the program.
template <class Work>
Error relay(Work work) noexcept {
  with_host([&](const ToolHost& /*host*/) {
    totals().pass_on();
    work(*the_bridge);
  });
  return success;
}

[[gnu::noinline]] Error on_any_begin(Object*, EventId id, Object*, Object*, Object*, Object*) {
  return relay([id](Bridge& bridge) {
    flopwatch_event_begin(bridge.event(id));
    bridge.note_begin(id);
  });
}

[[gnu::noinline]] Error on_any_end(Object*, EventId id, Object*, Object*, Object*, Object*) {
  return relay([id](Bridge& bridge) {
    flopwatch_event_end(bridge.event(id));
    if (bridge.ends_a_step(id)) with_host([](const ToolHost& host) { host.end_step(); });
    if (totals().only_launches_kernels())
      with_host([&](const ToolHost& host) { bridge.withhold_launch_times(host); });
  });
}

// The fast path, for a PETSc in which only one thread logs.
template <bool begins>
Error on_event(Object* handler, EventId id, Object* a, Object* b, Object* c, Object* d) {
  const flopwatch_event* const plain = the_bridge->plain_event(id);
  if (plain == nullptr || process_totals.has_used_gpu()) [[unlikely]] {
    return (begins ? on_any_begin : on_any_end)(handler, id, a, b, c, d);
  }
  const flopwatch_event event = *plain;
  process_totals.pass_on_flops();
  begins ? flopwatch_event_begin(event) : flopwatch_event_end(event);
  return success;
}

template <flopwatch_status (*call)(flopwatch_event, flopwatch_stage)>
Error on_muting(Object* /*handler*/, StageId stage, EventId event) {
  return relay([=](Bridge& bridge) { call(bridge.event(event), Bridge::stage(stage)); });
}

template <flopwatch_status (*call)()>
Error on_pausing(Object* /*handler*/) {
  return relay([](Bridge& /*bridge*/) { call(); });
}

Error on_hiding(Object* /*handler*/, StageId stage, BoolArgument visible) {
  return relay([=](Bridge& /*bridge*/) {
    flopwatch_stage_set_visible(Bridge::stage(stage), visible != 0 ? 1 : 0);
  });
}

// PETSc looks these up by name. A debug build complains of any that a dying object still has.
Error offer_switches(Object* handler, bool offered) {
  const auto offer = [=](const char* name, auto* function) {
    auto* const untyped = offered ? reinterpret_cast<void (*)()>(function) : nullptr;
    return PetscObjectComposeFunction_Private(handler, name, untyped) == success;
  };
  const bool done =
      offer("PetscLogHandlerEventDeactivatePush_C", on_muting<flopwatch_event_mute>) &&
      offer("PetscLogHandlerEventDeactivatePop_C", on_muting<flopwatch_event_unmute>) &&
      offer("PetscLogHandlerEventsPause_C", on_pausing<flopwatch_pause>) &&
      offer("PetscLogHandlerEventsResume_C", on_pausing<flopwatch_resume>) &&
      offer("PetscLogHandlerStageSetVisible_C", on_hiding);
  return done ? success : out_of_memory;
}

constinit pthread_t petscs_thread{};

// `call` is the library's own function, since this library's calls are not diverted.
template <auto call, class... Arguments>
flopwatch_status after_passing_on_work(Arguments... arguments) {
  if (threads_log || pthread_equal(pthread_self(), petscs_thread) != 0) totals().pass_on();
  return call(arguments...);
}

// What PetscLogFlops adds must also reach an event or a stage that PETSc does not know of.
void pass_on_work_at_programs_calls() {
  const auto own = LoadedObject::holding(address_in(totals));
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

bool has_totals() {
  Totals found = Totals::of_this_thread();
  return std::ranges::all_of(found.all(), &Total::exists);
}

Error construct_bridge(Object* handler, const Layout& layout, State* state, bool is_thread_safe) {
  the_bridge = new (std::nothrow) Bridge{layout, state};
  if (the_bridge == nullptr) return out_of_memory;
  threads_log = is_thread_safe;
  petscs_thread = pthread_self();
  totals() = Totals::of_this_thread();
  for (Total* const total : totals().all()) total->take_gain();
  with_host([](const ToolHost& /*host*/) { pass_on_work_at_programs_calls(); });

  Callbacks& table = layout.callbacks_of(handler);
  table.begin = threads_log ? on_any_begin : on_event<true>;
  table.end = threads_log ? on_any_end : on_event<false>;
  table.push = [](Object*, StageId id) { return relay([id](Bridge& bridge) { bridge.push(id); }); };
  table.pop = [](Object*, StageId) { return relay([](Bridge& bridge) { bridge.pop(); }); };
  table.create_object = [](Object*, Object* object) {
    return relay([object](Bridge& bridge) { bridge.create(object); });
  };
  table.destroy_object = [](Object*, Object* object) {
    return relay([object](Bridge& bridge) { bridge.destroy(object); });
  };
  table.destroy = [](Object* self) {
    delete std::exchange(the_bridge, nullptr);
    return offer_switches(self, false);
  };
  return offer_switches(handler, true);
}

}  // namespace flopwatch::impl::petsc
