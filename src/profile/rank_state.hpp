// What a live snapshot says beyond its figures: where the rank is, or how it ended.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flopwatch::impl {

using Rank = std::int32_t;

// An open event, or the stage that the steps after it are in.
struct Step {
  std::string name;
  bool is_stage = false;
  double seconds = 0;  // for which an event has been open

  bool operator==(const Step&) const = default;
};

// What the other rank is to a call.
enum class PeerRole : std::uint8_t { none, source, destination, root };
inline constexpr std::array<std::string_view, 4> peer_role_names{"none", "source", "destination",
                                                                 "root"};

// Time in these calls goes to the launcher and to connecting, not to the program's messages.
constexpr bool starts_mpi(std::string_view function) {
  return function == "MPI_Init" || function == "MPI_Init_thread";
}

struct OpenMpiCall {
  static constexpr std::int32_t any = -1;

  std::string function;  // empty outside MPI
  double seconds = 0;
  PeerRole role = PeerRole::none;
  Rank peer = any;
  std::int32_t tag = any;
  bool in_world = false;  // if not, `peer` is a rank of another communicator

  bool operator==(const OpenMpiCall&) const = default;
};

struct ThreadState {
  std::int32_t thread = 0;  // the slot; 0 is the main thread
  std::vector<Step> path;   // outermost first, from inside Main Stage
  OpenMpiCall mpi;

  bool operator==(const ThreadState&) const = default;
};

// `exit` is one between MPI_Init and MPI_Finalize.
enum class Ending : std::uint8_t { none, finished, exit, abort, signal };
inline constexpr std::array<std::string_view, 5> ending_names{"none", "finished", "exit", "abort",
                                                              "signal"};

// What a rank did between two snapshots.
struct Activity {
  double seconds = 0;
  double mpi_time = 0;
  double calls = 0;  // of events
  double flops = 0;
  double sends = 0;
  double sent_bytes = 0;

  bool operator==(const Activity&) const = default;
};

// A snapshot's file is named JOB.rankN.json.

struct Origin {
  std::string job;            // the same on all its ranks, and on no other job's
  std::int32_t job_size = 1;  // 0 if unknown
  std::string program;
  std::string host;
  std::int32_t process = 0;
  std::string process_space;  // where `process` has its meaning
  double started = 0;         // seconds since 1970

  bool operator==(const Origin&) const = default;
};

struct RankState {
  Rank rank = 0;
  Origin origin;
  double taken = 0;  // seconds since 1970
  double interval = 0;
  Ending ending = Ending::none;
  std::string signal;  // such as "SIGTERM". With `abort`, the one that was being handled
  std::int32_t abort_code = 0;
  Activity recent;
  std::vector<ThreadState> threads;  // the main one, and others that have something open

  // These are not saved, but found by whoever reads the snapshot.
  double age = 0;
  bool process_is_gone = false;

  // It does not once it has missed two snapshots.
  bool seems_to_run() const {
    return ending == Ending::none && !process_is_gone && taken > 0 && age <= 2 * interval + 5;
  }

  bool operator==(const RankState&) const = default;
};

}  // namespace flopwatch::impl
