// What a live snapshot says beyond its figures: where the rank is, or how it ended.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/fields.hpp"

namespace flopwatch::impl {

using Rank = std::int32_t;

inline constexpr std::array<std::string_view, 2> step_kind_names{"event", "stage"};

// An open event, or the stage that the steps after it are in.
struct Step {
  std::string name;
  bool is_stage = false;
  double seconds = 0;  // for which an event has been open

  static void fields(auto& self, auto&& field) {
    field("kind", self.is_stage, Form{.words = step_kind_names});
    field("name", self.name);
    if (!self.is_stage) field("seconds", self.seconds);
  }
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

// A receive that has been posted, and that no wait or test has completed.
struct PendingReceive {
  Rank peer = -1;  // or any
  std::int32_t tag = -1;
  bool in_world = false;

  static void fields(auto& self, auto&& field) {
    field("peer", self.peer, Form{.is_nullable = true});
    field("tag", self.tag, Form{.is_nullable = true});
    field("in_world", self.in_world);
  }
  bool operator==(const PendingReceive&) const = default;
};

struct OpenMpiCall {
  static constexpr std::int32_t any = -1;

  std::string function;  // empty outside MPI
  double seconds = 0;
  PeerRole role = PeerRole::none;
  Rank peer = any;
  std::int32_t tag = any;
  bool in_world = false;  // if not, `peer` is a rank of another communicator

  static void fields(auto& self, auto&& field) {
    field("function", self.function, Form{.least = 1});
    field("seconds", self.seconds);
    field("peer_is", self.role, Form{.words = peer_role_names});
    field("peer", self.peer, Form{.is_nullable = true});
    field("tag", self.tag, Form{.is_nullable = true});
    field("in_world", self.in_world);
  }
  bool operator==(const OpenMpiCall&) const = default;
};

// A function that a thread is in. It stands by itself, since `top` reads only the states.
struct StackFrame {
  std::string function;
  std::string binary{};  // its path and id, as in Binary
  std::string binary_id{};
  std::int64_t address = 0;
  std::string file{};
  std::int32_t line = 0;

  static void fields(auto& self, auto&& field) {
    field("function", self.function);
    field("binary", self.binary, Form{.is_optional = true});
    field("binary_id", self.binary_id, Form{.is_optional = true});
    field("address", self.address, Form{.is_optional = true});
    field("file", self.file, Form{.is_optional = true});
    field("line", self.line, Form{.is_optional = true});
  }
  bool operator==(const StackFrame&) const = default;
};

struct ThreadState {
  std::int32_t thread = 0;  // the slot; 0 is the main thread
  std::vector<Step> path;   // outermost first, from inside Main Stage
  OpenMpiCall mpi;
  std::vector<StackFrame> stack{};  // of its latest sample, outermost first

  static void fields(auto& self, auto&& field) {
    field("thread", self.thread);
    field("path", self.path);
    field("mpi", self.mpi, Form{.is_optional = true});
    field("stack", self.stack, Form{.is_optional = true});
  }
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
  double steps = 0;
  bool steps_are_inferred = false;
  double resident = 0;  // at the later snapshot
  double resident_change = 0;

  static void fields(auto& self, auto&& field) {
    field("seconds", self.seconds);
    field("mpi_time", self.mpi_time);
    field("calls", self.calls);
    field("flops", self.flops);
    field("sends", self.sends);
    field("sent_bytes", self.sent_bytes);
    field("steps", self.steps, Form{.is_optional = true});
    field("steps_are_inferred", self.steps_are_inferred, Form{.is_optional = true});
    field("resident", self.resident, Form{.is_optional = true});
    field("resident_change", self.resident_change, Form{.is_optional = true});
  }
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

  static void fields(auto& self, auto&& field) {
    field("job", self.job);
    field("job_size", self.job_size);
    field("program", self.program);
    field("host", self.host);
    field("process", self.process);
    field("process_space", self.process_space);
    field("started", self.started);
  }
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
  std::vector<PendingReceive> pending_receives;  // the first few

  // These are not saved, but found by whoever reads the snapshot.
  double age = 0;
  bool process_is_gone = false;

  // It does not once it has missed two snapshots.
  bool seems_to_run() const {
    return ending == Ending::none && !process_is_gone && taken > 0 && age <= 2 * interval + 5;
  }

  static void fields(auto& self, auto&& field) {
    field("rank", self.rank, Form{.most = INT32_MAX - 1});
    field(flattened, self.origin);
    field("taken", self.taken);
    field("interval", self.interval);
    field("ending", self.ending, Form{.words = ending_names});
    field("signal", self.signal);
    field("abort_code", self.abort_code, Form{.least = INT32_MIN});
    field("recent", self.recent);
    field("threads", self.threads, Form{.least = 1});
    field("pending_receives", self.pending_receives, Form{.is_optional = true});
  }
  bool operator==(const RankState&) const = default;
};

}  // namespace flopwatch::impl
