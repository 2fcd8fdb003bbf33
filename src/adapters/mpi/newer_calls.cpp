// A layer also serves later releases of its MPI, which have calls that it cannot declare.
#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "adapters/mpi/diversion.hpp"
#include "adapters/mpi/host.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl::mpi {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): too many to deduce
constexpr const char* known_calls[] = {
#define EVERY_CALL
#define WRAP(name, ...) "PMPI_" #name,
#define WRAPPED_BY_HAND WRAP
#include "adapters/mpi/calls.def"
};

// Every argument of MPI's takes one word, and no call has more than 14.
using Word = std::uintptr_t;
using AnyCall = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                    Word);

struct NewerCall {
  const char* name;
  AnyCall* original;
  std::atomic<bool> was_made;
};
constinit std::array<NewerCall, 256> newer_calls{};

[[gnu::noinline]] AnyCall* note_call(NewerCall& call) {
  about_to_start_mpi();  // it may be MPI_Session_init
  if (recording() && !call.was_made.exchange(true)) {
    constexpr const char* why =
        " is not counted: flopwatch's MPI layer was built for an older release of this MPI. "
        "Build it again with this one";
    host->remark(call.name, why + std::string_view{" is "}.size());
    if (is_first_rank()) host->warn(call.name, why);
  }
  return call.original;
}

template <std::size_t index, class... Words>
int stand_in(Words... words) {
  return note_call(newer_calls[index])(words...);
}

constexpr auto stand_ins = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<AnyCall*, newer_calls.size()>{stand_in<index>...};
}
(std::make_index_sequence<newer_calls.size()>{});

}  // namespace

void add_newer_calls(Diversion& diversion, bool (*is_wrapped)(std::string_view name)) {
  std::size_t next = 0;
  for (const char* name : known_calls) {
    if (next == newer_calls.size() || is_wrapped(name)) continue;
    NewerCall& call = newer_calls[next];
    call.name = name + 1;
    call.original = diversion.add(name, stand_ins[next]);
    if (call.original != nullptr) diversion.add(call.name, stand_ins[next++]);
  }
}

}  // namespace flopwatch::impl::mpi
