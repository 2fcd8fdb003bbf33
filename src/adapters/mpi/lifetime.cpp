// Joins the job in MPI_Init, and leaves it in MPI_Finalize.
#include <mpi.h>

#include <array>
#include <optional>
#include <string_view>

#include "adapters/mpi/communicators.hpp"
#include "adapters/mpi/diversion.hpp"
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/requests.hpp"
#include "adapters/mpi/signature.hpp"
#include "adapters/mpi/world.hpp"
#include "ports/gate.hpp"

namespace flopwatch::impl::mpi {
namespace {

constinit std::optional<World> world;

// MPI allows this one question before it starts and after it ends.
bool mpi_was_started() {
  int started = 0;
  PMPI_Initialized(&started);
  return started != 0;
}

[[gnu::constructor(101)]] void attach() {
  static const bool once = [] {
    host = flopwatch_internal_adapter_host(adapter_version);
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
  return MPI_SUCCESS;
}

void join() {
  int threading = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&threading);
  Requests::set_concurrent(threading == MPI_THREAD_MULTIPLE);

  // MPI_Finalize deletes this attribute while MPI still works, whichever language calls it. Being
  // the first one set, it is deleted last, after other libraries have done their final work.
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);

  communicators().note_predefined();
  host->join_job(world.emplace());
}

// If nothing has started the log, it starts when MPI has, and so leaves out MPI's start-up.
template <class Start>
int start_and_join(const char* call, Start start) {
  static MpiFunction function{call};
  attach();  // another library's constructor may be the caller
  if (attached() && runs_with_another_mpi()) {
    host->warn(
        "the program uses another MPI than the one that its flopwatch MPI layer was built for, ",
        "so the layer stays off; link the layer for the program's MPI");
    host = nullptr;
  }
  if (!attached()) return start();
  const bool counted =
      (gate::get() & gate::unknown) == 0 && recording() && host->enter_start(function);
  const int result = start();
  if (result == MPI_SUCCESS && !world) join();
  if (counted) host->leave_call();
  return result;
}

template <class... Arguments>
int start_and_divert(int (*start)(Arguments...), const char* call, Arguments... arguments) {
  const int result = start_and_join(call, [&] { return start(arguments...); });
  if (result == MPI_SUCCESS) divert_calls();
  return result;
}

void await_start() {
  divert_starts(
      [](int* argc, char*** argv) { return start_and_divert(PMPI_Init, "MPI_Init", argc, argv); },
      [](int* argc, char*** argv, int required, int* provided) {
        return start_and_divert(PMPI_Init_thread, "MPI_Init_thread", argc, argv, required,
                                provided);
      });
}

void join_late() {
  int ended = 0;
  PMPI_Finalized(&ended);
  if (ended != 0 || !attached()) return;
  if (!world) join();
  divert_calls();
}

}  // namespace
}  // namespace flopwatch::impl::mpi

using namespace flopwatch::impl::mpi;

// For those that load the layer at run time: `flopwatch run`, and any_mpi.h.
extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_divert_calls() { divert_calls(); }

extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_await() {
  if (!mpi_was_started()) await_start();
}

extern "C" [[gnu::visibility("default")]] void flopwatch_MPI_join() {
  mpi_was_started() ? join_late() : await_start();
}

FLOPWATCH_CHAINED_WRAPPER(Init, (argc, argv)) {
  return start_and_join("MPI_Init", [&] { return real(argc, argv); });
}

FLOPWATCH_CHAINED_WRAPPER(Init_thread, (argc, argv, required, provided)) {
  return start_and_join("MPI_Init_thread", [&] { return real(argc, argv, required, provided); });
}

int flopwatch_MPI_Finalize_chained(int (*real)()) {
  if (world) host->about_to_leave_job();
  return real();
}
