// How an MPI call is described to the recorder.
#pragma once

#include <flopwatch/types.h>

#include <atomic>
#include <cstdint>
#include <string_view>

#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// Each lasts for ever.
struct MpiFunction {
  // A large-count form goes by the usual one's name, so that runs on different MPIs compare.
  constexpr explicit MpiFunction(std::string_view symbol, PeerRole its_peer = PeerRole::none)
      : name{symbol.substr(0, symbol.size() - (symbol.ends_with("_c") ? 2 : 0))}, peer{its_peer} {}

  // Those that copy or delete a communicator's attributes.
  bool runs_callbacks() const {
    return name == "MPI_Comm_free" || name == "MPI_Comm_disconnect" ||
           name.starts_with("MPI_Comm_dup") || name.starts_with("MPI_Comm_idup");
  }

  std::string_view name;
  PeerRole peer;
  std::atomic<flopwatch_event> event{FLOPWATCH_INVALID};  // the runtime's to set
};

// A call's arguments as MPI has them, in one word, so that noting them is one store.
class Envelope {
 public:
  Envelope() = default;
  Envelope(std::int32_t peer, std::int32_t tag, bool in_world)
      : bits_{static_cast<std::uint32_t>(peer) |
              std::uint64_t{static_cast<std::uint32_t>(tag)} << 33 | (in_world ? world_bit : 0)} {}

  // Wildcards are small negative numbers in every MPI.
  std::int32_t peer() const { return or_any(static_cast<std::int32_t>(bits_)); }
  std::int32_t tag() const {
    const auto tag = static_cast<std::int32_t>(bits_ >> 33);
    return tag > INT32_MAX - 16 ? OpenMpiCall::any : tag;
  }
  bool in_world() const { return (bits_ & world_bit) != 0; }

 private:
  static constexpr std::uint64_t world_bit = std::uint64_t{1} << 32;
  static std::int32_t or_any(std::int32_t rank) { return rank < 0 ? OpenMpiCall::any : rank; }

  std::uint64_t bits_ = 0;
};

}  // namespace flopwatch::impl
