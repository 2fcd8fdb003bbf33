#include "adapters/mpi/error_handlers.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <utility>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/requests.hpp"

namespace flopwatch::impl::mpi {
namespace {

// That of communicators, windows, files and sessions alike.
using ErrorHandler = void(void* object, int* code, ...);

// A handler gets no context, so each function of the program's takes a stand-in of its own.
constexpr std::size_t most_handlers = 32;
constinit std::array<std::atomic<Address>, most_handlers> handlers{};

// Open MPI adds two arguments, and MPICH one.
template <std::size_t index>
void stand_in(void* object, int* code, ...) {
  Requests::note_doubt();
  if (recording()) host->leave_call();  // which ends any kind of call, if there is one
  va_list more;
  va_start(more, code);
  void* const first = va_arg(more, void*);
  void* const second = va_arg(more, void*);
  va_end(more);
  pointer_to<ErrorHandler>(handlers[index])(object, code, first, second);
}

constexpr auto stand_ins = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<ErrorHandler*, most_handlers>{stand_in<index>...};
}
(std::make_index_sequence<most_handlers>{});

}  // namespace

Address stand_in_for(Address handler) {
  if (!attached() || handler == 0 ||
      std::count(stand_ins.begin(), stand_ins.end(), pointer_to<ErrorHandler>(handler)) > 0)
    return handler;
  for (std::size_t index = 0; index < most_handlers; ++index) {
    Address taken = 0;
    if (handlers[index].compare_exchange_strong(taken, handler) || taken == handler)
      return address_in(stand_ins[index]);
  }
  return handler;
}

}  // namespace flopwatch::impl::mpi
