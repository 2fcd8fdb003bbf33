// The MPI layer's link to the runtime.
#pragma once

#include <flopwatch/flopwatch.h>

#include <mpi.h>

#include <atomic>

#include "ports/adapter.hpp"
#include "ports/gate.hpp"

// A program of another MPI that links this layer by mistake still starts, and is told so.
#ifdef OPEN_MPI
#pragma weak OMPI_C_MPI_COMM_NULL_COPY_FN
#pragma weak ompi_message_no_proc
#pragma weak ompi_mpi_byte
#pragma weak ompi_mpi_comm_null
#pragma weak ompi_mpi_comm_self
#pragma weak ompi_mpi_comm_world
#pragma weak ompi_mpi_errors_return
#pragma weak ompi_mpi_info_null
#pragma weak ompi_mpi_op_no_op
#pragma weak ompi_request_null
#endif

namespace flopwatch::impl::mpi {

// Set when the layer is loaded. It stays null if the core is of another version, and then every
// call passes straight through.
inline constinit const AdapterHost* host = nullptr;

// Whether calls get any attention, which takes a host; and whether MPI_Pcontrol lets them count.
inline constinit std::atomic<bool> is_observing{false};
inline constinit std::atomic<bool> is_counting{true};

inline bool attached() { return host != nullptr; }
inline bool recording() {
  return FLOPWATCH_INTERNAL_OPEN(WORK) && is_observing.load(std::memory_order_relaxed);
}
inline bool counting() { return is_counting.load(std::memory_order_relaxed); }
inline bool tracing() { return __builtin_expect(gate::get() & gate::transfers, 0) != 0; }
inline bool following_partners() { return (gate::get() & gate::partners) != 0; }

// Those three at one moment, for code that asks more than once.
struct Wanted {
  bool tracing() const { return __builtin_expect(bits & gate::transfers, 0) != 0; }
  bool partners() const { return __builtin_expect(bits & gate::partners, gate::partners) != 0; }

  int bits = gate::get();
  bool counting = mpi::counting();
};

// Never destroyed, since MPI may be called from static destructors.
template <class T>
T& lasting() {
  static union Lasting {
    Lasting() : value{} {}
    ~Lasting() {}  // NOLINT(modernize-use-equals-default): that would delete it
    T value;
  } the;
  return the.value;
}

// Before MPI_Init, and before a session starts, since MPI_Init would then pass no keys round again.
void about_to_start_mpi();

// False, since the call itself needs no attention. It may come from inside another, in a handler.
inline bool note_abort(int code) {
  if (attached()) host->about_to_abort(code);
  return false;
}

enum class CallKind : std::uint8_t { plain, poll, collective };

// Counts its lifetime as time inside MPI, also when an error handler throws.
template <CallKind kind = CallKind::plain>
class InsideMpi {
 public:
  // `caller` is the wrapper's return address.
  InsideMpi(MpiFunction& function, Envelope envelope, bool wanted, const void* caller = nullptr)
      : counted_{wanted && (kind == CallKind::poll ? host->enter_poll : host->enter_call)(
                               function, envelope)},
        nested_{wanted && !counted_},
        caller_{caller} {}
  // A library or a language's binding makes all its calls from one address. The depth of the stack
  // tells its callers apart.
  ~InsideMpi() {
    if (!counted_) return;
    if constexpr (kind == CallKind::collective) {
      host->leave_collective(reinterpret_cast<std::uintptr_t>(caller_) +
                             (reinterpret_cast<std::uintptr_t>(this) << 32));
    } else {
      host->leave_call();
    }
  }
  InsideMpi(const InsideMpi&) = delete;
  InsideMpi& operator=(const InsideMpi&) = delete;

  // Whether the call comes from inside another: from MPI itself, a callback, or another tool.
  bool is_nested() const { return nested_; }

 private:
  bool counted_;
  bool nested_;
  const void* caller_;
};

}  // namespace flopwatch::impl::mpi
