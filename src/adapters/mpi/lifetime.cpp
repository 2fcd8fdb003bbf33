// Joins the job in MPI_Init, and leaves it in MPI_Finalize.
#include <mpi.h>

#include <array>
#include <atomic>
#include <exception>
#include <optional>
#include <string_view>
#include <utility>

#include "adapters/mpi/communicators.hpp"
#include "adapters/mpi/diversion.hpp"
#include "adapters/mpi/fatal_errors.hpp"
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/launcher.hpp"
#include "adapters/mpi/partners.hpp"
#include "adapters/mpi/requests.hpp"
#include "adapters/mpi/signature.hpp"
#include "adapters/mpi/world.hpp"
#include "ports/gate.hpp"

namespace flopwatch::impl::mpi {
namespace {

constinit std::optional<World> world;
constinit std::optional<Part> part;

// MPI allows this one question before it starts and after it ends.
bool mpi_was_started() {
  int started = 0;
  PMPI_Initialized(&started);
  return started != 0;
}

[[gnu::constructor(101)]] void attach() {
  static const bool once = [] {
    host = flopwatch_internal_adapter_host(adapter_version);
    is_observing = attached();
    if (attached()) host->expect_job(mpi_was_started);
    return true;
  }();
  static_cast<void>(once);
}

// Asked before any handle is used, since those differ. Vendors rename their MPIs, so only the other
// family's own name counts as proof.
bool runs_with_another_mpi() {
  std::array<char, 16'384> version{};  // more than any MPI writes
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
#if defined(OPEN_MPI)
  return std::string_view{version.data()}.starts_with("MPICH");
#elif defined(MPICH)
  return std::string_view{version.data()}.starts_with("Open MPI");
#else
  return false;
#endif
}

int leave(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  host->leave_job();
  if (world) world->disconnect();
  if (part) part->disconnect();
  communicators().note_end_of_world();
  partners().note_end_of_world();
  return MPI_SUCCESS;
}

void join(bool is_late) {
  int threading = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&threading);
  Requests::set_concurrent(threading == MPI_THREAD_MULTIPLE);

  // MPI_Finalize deletes this attribute while MPI still works, whichever language calls it. Being
  // the first one set, it is deleted last, after other libraries have done their final work.
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);

  host->offer_pending_receives(
      [](std::span<Envelope> list) { return requests().list_pending(list); });
  communicators().note_predefined();
  partners().note_world(threading == MPI_THREAD_MULTIPLE);
  static constexpr TrafficSource source{[] { partners().clear(); },
                                        [] { return partners().traffic(); }};
  host->offer_traffic(source);
  watch_for_newer_calls();
  watch_for_fatal_errors();
  try {
    world.emplace(is_late);
  } catch (const std::exception&) {
    return host->ran_out_of_memory();
  }
  launcher::note_start(world->size());
  host->join_job(*world, is_late);
}

// If nothing has started the log, it starts when MPI has, and so leaves out MPI's start-up.
template <class Start>
int start_and_join(const char* call, Start start) {
  static MpiFunction function{call};
  static constinit bool is_starting = false;  // one call can pass through two wrappers
  attach();                                   // another library's constructor may be the caller
  if (attached() && runs_with_another_mpi()) {
    host->warn(
        "the program uses another MPI than the one that its flopwatch MPI layer was built for, ",
        "so the layer stays off; link the layer for the program's MPI");
    is_observing = false;
    host = nullptr;
  }
  if (!attached() || world || mpi_was_started() || std::exchange(is_starting, true)) return start();

  about_to_start_mpi();
  const bool counted =
      (gate::get() & gate::unknown) == 0 && recording() && host->enter_start(function);
  const bool was_observing = is_observing.exchange(false);  // MPI's calls of itself
  const int result = start();
  is_observing = was_observing;
  if (result == MPI_SUCCESS) join(false);
  if (counted) host->leave_call();
  is_starting = false;
  return result;
}

int finalize(int (*real)()) {
  const int result = real();
  if (world) host->has_left_job();
  return result;
}

bool mpi_is_running() {
  int ended = 0;
  PMPI_Finalized(&ended);
  return mpi_was_started() && ended == 0;
}

}  // namespace

void about_to_start_mpi() {
  static constinit std::atomic<bool> done{false};
  if (attached() && !done && !done.exchange(true) && !mpi_was_started() &&
      host->about_to_start_job())
    launcher::announce();
}

}  // namespace flopwatch::impl::mpi

using namespace flopwatch::impl::mpi;

// For those that load the layer at run time: `flopwatch run`, and any_mpi.h. It never waits.
extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_attach() {
  divert_calls();
  if (attached() && !world && mpi_is_running()) join(true);
}

extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_meet() {
  flopwatch_MPI_attach();
  if (world && mpi_is_running()) host->meet_job();
}

// For PetscInitialize of petscsys.h, on a communicator that may not be the world. Collective.
extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_confine_to(MPI_Comm comm) {
  int size = 0;
  if (!world || PMPI_Comm_size(comm, &size) != MPI_SUCCESS || size == world->size()) return;
  if (part) part->disconnect();
  host->confine_to(part.emplace(comm));
}

FLOPWATCH_CHAINED_WRAPPER(Init, (argc, argv)) {
  return start_and_join("MPI_Init", [&] { return real(argc, argv); });
}

FLOPWATCH_CHAINED_WRAPPER(Init_thread, (argc, argv, required, provided)) {
  return start_and_join("MPI_Init_thread", [&] { return real(argc, argv, required, provided); });
}

int flopwatch_MPI_Finalize() { return finalize(PMPI_Finalize); }

int flopwatch_MPI_Finalize_chained(int (*real)()) {
  if (world) host->about_to_leave_job();
  return finalize(real);
}
