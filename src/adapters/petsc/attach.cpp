// Starts the bridge in the program's PETSc, and keeps it out of the program's way.
#include <flopwatch/flopwatch.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "adapters/petsc/bridge.hpp"
#include "adapters/with_host.hpp"
#include "system/diversion.hpp"

namespace flopwatch::impl::petsc {
namespace {

constexpr const char* handler_type = "flopwatch";

// Only to compare with, since PETSc destroys it at its end.
constinit PetscLogHandler own_handler = nullptr;
constinit decltype(&PetscLogHandlerStart) real_start = nullptr;

template <class Test>
bool any_place_has(Test test) {
  return std::any_of(PetscLogHandlers, PetscLogHandlers + PETSC_LOG_HANDLER_MAX,
                     [&](const PetscLogHandlerHot& place) { return test(place.handler); });
}

bool is_started(PetscLogHandler handler) {
  return any_place_has([=](PetscLogHandler other) { return other == handler; });
}

void tell_of_lack_of_room() {
  with_host([](const ToolHost& host) {
    host.report_misuse(
        "the program uses all of PETSc's places for log handlers, so PETSc's events from then on "
        "are left out; give it fewer -log_* options");
  });
}

// PETSc has four places for handlers, and the program may need them all.
PetscErrorCode start_programs_handler(PetscLogHandler handler) {
  if (own_handler != nullptr && is_started(own_handler) && !is_started(nullptr) &&
      !is_started(handler)) {
    static_cast<void>(PetscLogHandlerStop(std::exchange(own_handler, nullptr)));
    tell_of_lack_of_room();
  }
  return real_start(handler);
}

PetscErrorCode has_programs_handler(PetscBool* is_active) {
  const bool has_one = any_place_has(
      [](PetscLogHandler handler) { return handler != nullptr && handler != own_handler; });
  *is_active = petsc_log_state != nullptr && has_one ? PETSC_TRUE : PETSC_FALSE;
  return PETSC_SUCCESS;
}

void hide_from_the_program() {
  const auto library = LoadedObject::holding(address_in(PetscLogHandlerStop));
  if (!library || real_start != nullptr) return;
  Diversion diversion{*library};
  real_start = diversion.add("PetscLogHandlerStart", start_programs_handler);
  diversion.add("PetscLogIsActive", has_programs_handler);
  diversion.apply();
}

// The version, the MPI and thread safety are in this library's name. But configure options change
// PETSc's private structures too, so this tests that a field behind the table of callbacks is where
// it is expected.
bool has_the_layout_built_for(PetscLogHandler handler) {
  return PetscLogHandlerSetState(handler, petsc_log_state) == PETSC_SUCCESS &&
         handler->state == petsc_log_state;
}

const char* start(PetscLogHandler handler) {
  if (!has_the_layout_built_for(handler))
    return "the bridge was built for one with other configure options";
  own_handler = nullptr;
  const bool started = PetscLogHandlerRegister(handler_type, construct_bridge) == PETSC_SUCCESS &&
                       PetscLogHandlerSetType(handler, handler_type) == PETSC_SUCCESS &&
                       PetscLogHandlerStart(handler) == PETSC_SUCCESS;
  if (started) {
    own_handler = handler;
    with_host([](const ToolHost& /*host*/) { hide_from_the_program(); });
  } else {
    tell_of_lack_of_room();
  }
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
