// The plain value that stands between recording and every report.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/metrics.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// One metric over the ranks that have a cell. A tie goes to the lowest rank. Any part may be
// unknown.
struct Spread {
  double min = 0;
  double max = 0;
  double sum = 0;
  Rank min_rank = 0;
  Rank max_rank = 0;

  bool operator==(const Spread& other) const;
};

inline constexpr Spread unknown_spread{unknown, unknown, unknown, unknown_rank, unknown_rank};

Spread joined(const Spread& a, const Spread& b);

// The values of one rank or, once a profile is over its budget, the sums of neighbouring ranks.
struct Bin {
  Rank first_rank = 0;  // the lowest of those that have the cell
  std::int32_t ranks = 0;
  Values sums;

  bool operator==(const Bin&) const = default;
};

// What the ranks measured for the whole run, for a stage, or for an event in a stage.
struct Cell {
  std::int32_t ranks = 0;       // how many have it
  std::vector<Spread> spreads;  // by metric, without trailing zeros
  std::vector<Bin> bins;        // in rank order

  static Cell of_rank(Rank rank, Values values);
  // The extremes are those of the bins' means.
  static Cell of_bins(std::vector<Bin> bins);
  // For the cell of one rank.
  void add(const Values& more);
  Spread operator[](MetricId id) const { return id < spreads.size() ? spreads[id] : zero(); }
  Spread zero() const {
    const Rank first = bins.empty() ? 0 : bins.front().first_rank;
    return {0, 0, 0, first, first};
  }
  // Over all ranks.
  Values sums() const;
  bool operator==(const Cell& other) const;
};

// A cell may hold nothing but what the program has said of the event.
inline bool has_run(const Cell& event) { return event[metric::count].sum != 0; }

// The class of the events that stand for MPI's functions.
inline constexpr std::string_view mpi_class = "MPI";

constexpr bool is_mpi_poll(std::string_view function) {
  return function.starts_with("MPI_Test") || function == "MPI_Iprobe" || function == "MPI_Improbe";
}

// How often a program makes these calls depends on how soon its messages come.
constexpr bool is_repeated_until_done(std::string_view function) {
  return is_mpi_poll(function) || function.starts_with("MPI_Request_get_status") ||
         function == "MPI_Waitsome" || function == "MPI_Win_test" || function == "MPI_Parrived";
}

// Under this prefix and the name of an MPI function, metadata says what the profile leaves out.
inline constexpr std::string_view uncounted_prefix = "uncounted:";
constexpr bool tells_of_uncounted_calls(std::string_view key) {
  return key.starts_with(uncounted_prefix);
}

struct EventInfo {
  std::string name;
  std::string class_name;  // empty if it has none

  bool operator==(const EventInfo&) const = default;
};

// Summed over ranks.
struct ObjectCount {
  std::string class_name;
  std::int64_t created = 0;
  std::int64_t destroyed = 0;

  bool operator==(const ObjectCount&) const = default;
};

// Cells by position in Profile::events.
struct EventCells : std::map<std::uint32_t, Cell> {
  EventCells() = default;
  // Unlike the map's own copy, this allocates in order, which makes each later pass much faster.
  EventCells(const EventCells& other) : map(other.begin(), other.end()) {}
  EventCells(EventCells&&) = default;
  EventCells& operator=(const EventCells& other) { return *this = EventCells{other}; }
  EventCells& operator=(EventCells&&) = default;
  ~EventCells() = default;
};

struct StageProfile {
  std::string name;
  bool visible = true;
  Cell total;         // without the stages pushed inside it
  EventCells events;  // those that ran

  std::vector<ObjectCount> objects;

  bool operator==(const StageProfile&) const = default;
};

inline bool is_listed(const StageProfile& stage) {
  return stage.visible && (stage.total.ranks > 0 || !stage.events.empty());
}

enum class NodeKind : std::uint8_t { stage, event, other_threads };
inline constexpr std::array<std::string_view, 3> node_kind_names{"stage", "event", "other_threads"};

inline constexpr std::uint32_t no_parent = UINT32_MAX;

struct TreeNode {
  std::uint32_t parent = no_parent;  // a position in Profile::tree, before this node's
  NodeKind kind = NodeKind::stage;
  std::uint32_t name = 0;  // a position in Profile::stages or Profile::events
  Cell cell;               // with the children

  bool operator==(const TreeNode&) const = default;
};

struct OpenEvent {
  Rank rank = 0;
  std::int32_t thread = 0;  // the slot; 0 is the main thread
  std::string stage;
  std::string event;
  double seconds = 0;

  bool operator==(const OpenEvent&) const = default;
};

struct Misuse {
  std::string what;
  std::int64_t times = 0;
  std::int32_t ranks = 0;
  Rank first_rank = 0;

  bool operator==(const Misuse&) const = default;
};

// Listed among the misuses, with the number of calls that failed.
inline constexpr std::string_view failed_call =
    "a call failed, as for lack of memory; what it was to record is missing";

// Readings of something that goes up and down, such as a queue's length.
struct Samples {
  double count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
  double squared_deviations = 0;  // from the mean; a plain sum of squares would lose their digits

  double mean() const { return count > 0 ? sum / count : 0; }

  void add(const Samples& more);
  bool operator==(const Samples&) const = default;
};

struct Gauge {
  std::string name;
  Samples samples;  // of all threads and ranks

  bool operator==(const Gauge&) const = default;
};

struct Metadata {
  std::string key;
  std::string value;     // of the first rank that set it
  bool differs = false;  // some other rank set another value

  bool operator==(const Metadata&) const = default;
};

struct Option {
  std::string name;
  std::string value;
  std::string source;

  bool operator==(const Option&) const = default;
};

inline constexpr double default_threshold = 0.01;
// Some kinds of log. The last two do not tell stages from events.
inline constexpr std::string_view text_summary = "text summary";
inline constexpr std::string_view xml_tree = "call tree in XML";
inline constexpr std::string_view folded_stacks = "flame graph";

// The key of the metadata that says what was wrong with a log that was read all the same.
inline constexpr std::string_view incomplete_key = "incomplete";

// Who ran what, as the first rank saw it.
struct Run {
  std::string program;
  std::string architecture;
  std::string host;
  std::string user;
  std::string date;
  std::string producer = "flopwatch";  // or "PETSc"
  std::string version;                 // the producer's
  std::string read_from;  // the kind of log, such as text_summary; empty for a measured profile
  std::string build;      // PETSc's configure options
  std::string clock;
  double seconds_per_clock_read = 0;
  double seconds_per_pair = 0;
  std::int32_t job_size = 1;  // can exceed the ranks in the profile; 0 if unknown
  bool counts_mpi = false;
  bool synchronised = false;  // by -log_sync
  bool debug_build = false;
  bool waits_for_gpu = false;            // after each kernel, as PETSc does to time it
  double threshold = default_threshold;  // percent of the run, below which a tree hides a node
  std::vector<Option> options;
  std::string job;                 // the same on all its ranks, and on no other job's; or empty
  std::optional<int> exit_status;  // of a rank that failed, or else the first rank's
  std::string early_end;           // empty, or words such as "was cut short by SIGTERM"

  bool operator==(const Run&) const = default;
};

// Names are in order of registration, lower ranks first. The default value covers no rank, and
// merging with it changes nothing.
struct Profile {
  Run run;
  std::vector<Metric> metrics;
  std::vector<EventInfo> events;
  std::vector<StageProfile> stages;
  std::vector<TreeNode> tree;  // empty if it was not gathered
  Cell total;
  std::int32_t bin_width = 1;  // a power of two: a bin holds the ranks with equal rank / bin_width
  std::vector<OpenEvent> open_events;  // by rank and thread, outermost first
  std::vector<Misuse> misuses;
  std::vector<Metadata> metadata;
  std::vector<Gauge> gauges;
  std::vector<RankState> states;  // by rank; only live snapshots have them

  std::int32_t ranks() const { return total.ranks; }
  // A flame graph does not say, and is read as one rank.
  bool knows_ranks() const { return run.job_size > 0 || run.read_from.empty(); }
  bool knows_stages() const { return run.read_from != xml_tree && run.read_from != folded_stacks; }
  bool is_incomplete() const;
  bool knows(MetricId id) const { return id < metrics.size() && metrics[id].known; }

  bool operator==(const Profile&) const = default;
};

// Throws std::invalid_argument, with the reason, unless each rank has a bin of its own.
void require_every_rank(const Profile& profile);

}  // namespace flopwatch::impl
