// Starts the bridge in the program's PETSc, and keeps it out of the program's way.
#include <dlfcn.h>
#include <elf.h>
#include <flopwatch/flopwatch.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "adapters/petsc/bridge.hpp"
#include "adapters/with_host.hpp"
#include "system/diversion.hpp"

namespace flopwatch::impl::petsc {
namespace {

// Only to compare with, since PETSc destroys it at its end.
constinit Object* own_handler = nullptr;
constinit decltype(&PetscLogHandlerStart) real_start = nullptr;
constinit decltype(&PetscLogIsActive) real_is_active = nullptr;

bool is_started(const Object* handler) {
  return std::ranges::count(PetscLogHandlers, handler, &HandlerSlot::handler) > 0;
}

void tell_of_lack_of_room() {
  with_host([](const ToolHost& host) {
    host.report_misuse(
        "the program uses all of PETSc's places for log handlers, so PETSc's events from then on "
        "are left out; give it fewer -log_* options");
  });
}

// PETSc has four places for handlers, and the program may need them all.
Error start_programs_handler(Object* handler) {
  if (own_handler != nullptr && is_started(own_handler) && !is_started(nullptr) &&
      !is_started(handler)) {
    PetscLogHandlerStop(std::exchange(own_handler, nullptr));
    tell_of_lack_of_room();
  }
  return real_start(handler);
}

// Only PETSc knows the size of the result. While a handler runs, PetscFinalized writes false.
Error has_programs_handler(void* result) {
  const bool is_alone = own_handler != nullptr && is_started(own_handler) &&
                        std::ranges::all_of(PetscLogHandlers, [](const HandlerSlot& slot) {
                          return slot.handler == nullptr || slot.handler == own_handler;
                        });
  return is_alone ? PetscFinalized(result) : real_is_active(result);
}

void hide_from_the_program(const LoadedObject& library) {
  if (real_start != nullptr) return;
  Diversion diversion{library};
  real_start = diversion.add("PetscLogHandlerStart", start_programs_handler);
  real_is_active = diversion.add("PetscLogIsActive", has_programs_handler);
  diversion.apply();
}

// MPI_COMM_SELF, or 0 for an unknown family. Making a handler on PETSC_COMM_WORLD would be a
// collective operation, and other ranks may run without flopwatch.
Communicator own_communicator(std::string_view mpi) {
  if (mpi == "openmpi") return address_in(dlsym(RTLD_DEFAULT, "ompi_mpi_comm_self"));
  if (mpi == "mpich") return 0x44000001;
  if (mpi == "standard") return 0x102;
  return mpi == "mpiuni" ? 1 : 0;
}

bool has_known_slots(const LoadedObject& library) {
  const LoadedObject::Symbol* const slots = library.find("PetscLogHandlers");
  return slots != nullptr && slots->st_size == sizeof PetscLogHandlers;
}

bool is_thread_safe(const LoadedObject& library) {
  const LoadedObject::Symbol* const total = library.find("petsc_TotalFlops_th");
  return total != nullptr && ELF64_ST_TYPE(total->st_info) == STT_TLS;
}

const char* start(Object* handler, State* state, const LoadedObject& library) {
  const auto layout = Layout::find_in(handler, state);
  if (!layout) return "its log handlers have an unknown layout";
  if (construct_bridge(handler, *layout, state, is_thread_safe(library)) != success)
    return "memory ran out";
  if (PetscLogHandlerStart(handler) == success) {
    own_handler = handler;
    with_host([&](const ToolHost& /*host*/) { hide_from_the_program(library); });
  } else {
    tell_of_lack_of_room();
  }
  return nullptr;
}

const char* attach(std::string_view mpi) {
  own_handler = nullptr;
  const Communicator self = own_communicator(mpi);
  if (self == 0) return "its MPI is of no known family; name a compatible one in --mpi";
  const auto library = LoadedObject::holding(address_in(PetscLogHandlerStop));
  if (!library || !has_known_slots(*library))
    return "its list of log handlers has an unknown layout";
  if (!has_totals()) return "it does not export its totals of flops and GPU work";
  State* state = nullptr;
  Object* handler = nullptr;
  if (PetscLogGetState(&state) != success || state == nullptr ||
      PetscLogHandlerCreate(self, &handler) != success)
    return "it makes no log handlers";
  const char* const refusal = start(handler, state, *library);
  PetscLogHandlerDestroy(&handler);  // PETSc keeps one that has started
  return refusal;
}

}  // namespace
}  // namespace flopwatch::impl::petsc

// To be called after PetscInitialize. `mpi` is the family of PETSc's MPI, as in the names of the
// MPI layers, or "mpiuni". Returns null, or else why this PETSc was refused.
extern "C" [[gnu::visibility("default")]] const char* flopwatch_petsc_attach(const char* mpi) {
  using namespace flopwatch::impl;
  using namespace flopwatch::impl::petsc;
  with_host([](const ToolHost& host) { host.start_as_tool(); });
  PetscPushErrorHandler(PetscReturnErrorHandler, nullptr);
  const char* const refusal = attach(mpi);
  PetscPopErrorHandler();
  if (std::array<char, 256> version{}; PetscGetVersion(version.data(), version.size()) == success)
    flopwatch_set_metadata("PETSc", version.data());
  return refusal;
}
