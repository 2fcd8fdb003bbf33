// A PETSc log handler that passes stages, events, flops and objects on to flopwatch.
// Messages are left to the MPI layer, which sees them all.
#include <flopwatch/flopwatch.h>
#include <petsc/private/loghandlerimpl.h>

#include <array>
#include <cstddef>
#include <mutex>
#include <new>
#include <unordered_map>
#include <utility>
#include <vector>

#include "adapters/with_host.hpp"

namespace flopwatch::impl::petsc {
namespace {

constexpr const char* handler_type = "flopwatch";

#if defined(PETSC_HAVE_THREADSAFETY)
#define PER_THREAD thread_local
#else
#define PER_THREAD
#endif

// PetscBool is an enumeration in some releases, and bool in others.
int as_int(PetscBool flag) { return static_cast<int>(flag); }

// PETSc only keeps a running total, so flops are passed on whenever it tells of something else.
constinit PER_THREAD double flops_passed_on = 0;

void pass_on_flops() {
  const double gain = petsc_TotalFlops_th - std::exchange(flops_passed_on, petsc_TotalFlops_th);
  if (gain > 0) flopwatch_add_flops(gain);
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
    const flopwatch_event known = flopwatch_event_find(info.name);
    return known != FLOPWATCH_INVALID
               ? known
               : flopwatch_event_register_in(info.name, class_of(info.classid));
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
  std::mutex mutex_;
  std::vector<flopwatch_event> events_;  // by PETSc's number
  std::unordered_map<PetscClassId, flopwatch_class> classes_;
  std::unordered_map<PetscObject, flopwatch_object> objects_;
};

// Every callback goes through here. None fails, since that would end the program.
template <class Work>
PetscErrorCode relay(PetscLogHandler handler, Work work) noexcept {
  pass_on_flops();
  with_host([&](const ToolHost& /*host*/) { work(Bridge::of(handler)); });
  return PETSC_SUCCESS;
}

template <flopwatch_status (*call)(flopwatch_event)>
PetscErrorCode on_event(PetscLogHandler handler, PetscLogEvent id, PetscObject, PetscObject,
                        PetscObject, PetscObject) {
  return relay(handler, [id](Bridge& bridge) { call(bridge.event(id)); });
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

PetscErrorCode construct(PetscLogHandler handler) {
  handler->data = new (std::nothrow) Bridge{handler};
  if (handler->data == nullptr) return PETSC_ERR_MEM;
  auto& ops = *handler->ops;
  ops.eventbegin = on_event<flopwatch_event_begin>;
  ops.eventend = on_event<flopwatch_event_end>;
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

// The version and the MPI are in this library's name. But configure options change PETSc's private
// structures too, so this tests that a field behind the table of callbacks is where it is expected.
bool has_the_layout_built_for(PetscLogHandler handler) {
  return PetscLogHandlerSetState(handler, petsc_log_state) == PETSC_SUCCESS &&
         handler->state == petsc_log_state;
}

const char* start(PetscLogHandler handler) {
  if (!has_the_layout_built_for(handler))
    return "the bridge was built for one with other configure options";
  flops_passed_on = petsc_TotalFlops_th;
  const bool started = PetscLogHandlerRegister(handler_type, construct) == PETSC_SUCCESS &&
                       PetscLogHandlerSetType(handler, handler_type) == PETSC_SUCCESS &&
                       PetscLogHandlerStart(handler) == PETSC_SUCCESS;
  if (!started)
    with_host([](const ToolHost& host) {
      host.report_misuse(
          "PETSc has no room for another log handler, so its events are left out; give it fewer "
          "-log_* options");
    });
  return nullptr;
}

const char* attach() {
  std::size_t integer_size = 0;
  if (PetscDataTypeGetSize(PETSC_INT, &integer_size) != PETSC_SUCCESS ||
      integer_size != sizeof(PetscInt))
    return "the bridge was built for one with integers of another size";
  PetscLogHandler handler = nullptr;
  if (petsc_log_state == nullptr ||
      PetscLogHandlerCreate(PETSC_COMM_SELF, &handler) != PETSC_SUCCESS)
    return "it makes no log handlers";
  const char* const refusal = start(handler);
  static_cast<void>(PetscLogHandlerDestroy(&handler));  // PETSc keeps one that has started
  return refusal;
}

}  // namespace
}  // namespace flopwatch::impl::petsc

// To be called after PetscInitialize. Returns null, or else why this PETSc was refused.
extern "C" [[gnu::visibility("default")]] const char* flopwatch_petsc_attach() {
  using namespace flopwatch::impl;
  with_host([](const ToolHost& host) { host.start_as_tool(); });
  static_cast<void>(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  const char* const refusal = petsc::attach();
  static_cast<void>(PetscPopErrorHandler());
  if (std::array<char, 256> version{};
      PetscGetVersion(version.data(), version.size()) == PETSC_SUCCESS)
    flopwatch_set_metadata("PETSc", version.data());
  return refusal;
}
