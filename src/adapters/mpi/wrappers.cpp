// The one body that all wrappers share.
#pragma GCC diagnostic ignored "-Wshadow"  // see `from` below

#include "adapters/mpi/communicators.hpp"
#include "adapters/mpi/envelope.hpp"
#include "adapters/mpi/error_handlers.hpp"
#include "adapters/mpi/files.hpp"
#include "adapters/mpi/host.hpp"
#include "adapters/mpi/requests.hpp"
#include "adapters/mpi/rules.hpp"
#include "adapters/mpi/signature.hpp"
#include "adapters/mpi/sizes.hpp"
#include "profile/profile.hpp"
#include "runtime/untimed_poll.hpp"

using namespace flopwatch::impl::mpi;
namespace untimed_poll = flopwatch::impl::untimed_poll;

// A wrapper's parameters hide these, where it has them.
constexpr std::nullptr_t from{};
constexpr std::nullptr_t to{};
constexpr std::nullptr_t root{};
constexpr std::nullptr_t tag{};
constexpr std::nullptr_t rtag{};
constexpr std::nullptr_t comm{};
constexpr std::nullptr_t request{};

namespace {

// These act only on what the program's own calls have noted, so it is right to follow them from
// inside another call too.
constexpr bool acts_on_requests(std::string_view name) {
  return name.starts_with("Wait") || name.starts_with("Test") || name.starts_with("Start") ||
         name.starts_with("Request_");
}

// A nonblocking collective has an I in front, and a large-count form an ending.
constexpr CallKind kind_of_call(std::string_view function) {
  using namespace flopwatch::impl;
  if (is_mpi_poll(function)) return CallKind::poll;
  std::string_view name = MpiFunction{function}.name.substr(4);
  const bool is_nonblocking = name.starts_with('I');
  name.remove_prefix(is_nonblocking ? 2 : 1);
  const auto is_it = [=](std::string_view collective) { return collective.substr(1) == name; };
  return std::ranges::any_of(collective_names, is_it) ? CallKind::collective : CallKind::plain;
}

struct InsideUntimedPoll {
  InsideUntimedPoll() = default;
  InsideUntimedPoll(const InsideUntimedPoll&) = delete;
  [[gnu::always_inline]] ~InsideUntimedPoll() {
    if (!untimed_poll::try_leave()) [[unlikely]] {
      host->leave_call();
    }
  }
};

int after_making(std::nullptr_t /*no_request*/, int result) { return result; }
int after_making(const MPI_Request* handle, int result) {
  if (Requests::may_be_outdated() && result == MPI_SUCCESS) requests().note_reuse(*handle);
  return result;
}

}  // namespace

#define WRAPPED_BY_HAND(name, parameters)                         \
  FLOPWATCH_CHAINED_WRAPPER(name, parameters);                    \
  FLOPWATCH_WRAPPER(name, parameters) {                           \
    return FLOPWATCH_CALL_CHAINED(name, parameters, PMPI_##name); \
  }

#define ENVELOPE(parameters) envelope_of<peer_role_in(#parameters)>(from, to, root, tag, rtag, comm)

#define FOLLOW(parameters, call, ...)                         \
  auto afterwards = __VA_ARGS__;                              \
  const int outcome = after_making(request, call parameters); \
  afterwards(outcome);                                        \
  return outcome

#define OBSERVE(name, parameters, call, ...)                                                \
  const InsideMpi<kind_of_call("MPI_" #name)> inside{function_##name, ENVELOPE(parameters), \
                                                     recording() && counting(),             \
                                                     __builtin_return_address(0)};          \
  if (constexpr bool always = acts_on_requests(#name);                                      \
      !always && inside.is_nested() && !host->is_from_callback(function_##name))            \
    return after_making(request, call parameters);                                          \
  FOLLOW(parameters, call, __VA_ARGS__)

// The observing is a function of its own so that the wrapper is only a test and a jump.
#define OBSERVERS(name, parameters, when, ...)                                              \
  static constinit flopwatch::impl::MpiFunction function_##name{"MPI_" #name,               \
                                                                peer_role_in(#parameters)}; \
  [[gnu::noinline]] static int observe_##name(FLOPWATCH_PARAMETERS(name, parameters)) {     \
    OBSERVE(name, parameters, PMPI_##name, __VA_ARGS__);                                    \
  }                                                                                         \
  FLOPWATCH_CHAINED_WRAPPER(name, parameters) {                                             \
    if (!(when)) return real parameters;                                                    \
    OBSERVE(name, parameters, real, __VA_ARGS__);                                           \
  }

#define WRAP(name, parameters, when, ...)        \
  OBSERVERS(name, parameters, when, __VA_ARGS__) \
  FLOPWATCH_WRAPPER(name, parameters) {          \
    if (when) return observe_##name parameters;  \
    return PMPI_##name parameters;               \
  }

#define POLL(name, parameters, when, rule, fits, cheaper_rule)                            \
  OBSERVERS(name, parameters, when, rule)                                                 \
  [[gnu::noinline]] static int untimed_##name(FLOPWATCH_PARAMETERS(name, parameters)) {   \
    const InsideUntimedPoll inside;                                                       \
    FOLLOW(parameters, PMPI_##name, cheaper_rule);                                        \
  }                                                                                       \
  FLOPWATCH_WRAPPER(name, parameters) {                                                   \
    if (!recording()) [[unlikely]] {                                                      \
      return (when) ? observe_##name parameters : PMPI_##name parameters;                 \
    }                                                                                     \
    const auto may = [=] { return (fits) && counting(); };                                \
    if (untimed_poll::is_possible() &&                                                    \
        untimed_poll::try_enter(function_##name, ENVELOPE(parameters), may)) [[likely]] { \
      return untimed_##name parameters;                                                   \
    }                                                                                     \
    return observe_##name parameters;                                                     \
  }

#include "adapters/mpi/calls.def"

// Only 0 and 1 have a meaning for all tools. Messages are still numbered and told to a
// timeline, so that the later ones are paired rightly.
int flopwatch_MPI_Pcontrol(int level, ...) {
  if (!attached() || (level != 0 && level != 1)) return MPI_SUCCESS;
  if (level == 0) host->remark("MPI_Pcontrol", "the program kept some of its MPI calls uncounted");
  is_counting = level == 1;
  is_observing = level == 1 || tracing() || following_partners();
  return MPI_SUCCESS;
}
