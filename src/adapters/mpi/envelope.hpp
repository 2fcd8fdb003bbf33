// Finds a call's peer and tag by the names of its parameters in calls.def.
#pragma once

#include <mpi.h>

#include <string_view>
#include <type_traits>

#include "ports/mpi_function.hpp"

namespace flopwatch::impl::mpi {

// A call that receives and sends waits for its source.
constexpr PeerRole peer_role_in(std::string_view parameters) {
  const auto has = [=](std::string_view name) {
    return parameters.find(name) != std::string_view::npos;
  };
  if (has(" tag,") && has("from,")) return PeerRole::source;
  if (has(" tag,") && has(" to,")) return PeerRole::destination;
  return has(" root,") ? PeerRole::root : PeerRole::none;
}

template <PeerRole role>
Envelope envelope_of(auto from, auto to, auto root, auto tag, auto rtag, auto comm) {
  if constexpr (role == PeerRole::none) {
    return {};
  } else if constexpr (role == PeerRole::root) {
    return {root, 0, comm == MPI_COMM_WORLD};
  } else if constexpr (role == PeerRole::destination) {
    return {to, tag, comm == MPI_COMM_WORLD};
  } else if constexpr (std::is_same_v<decltype(rtag), int>) {
    return {from, rtag, comm == MPI_COMM_WORLD};
  } else {
    return {from, tag, comm == MPI_COMM_WORLD};
  }
}

}  // namespace flopwatch::impl::mpi
