// The plain value that stands between recording and every report.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/cell.hpp"
#include "profile/fields.hpp"
#include "profile/file_use.hpp"
#include "profile/hosts.hpp"
#include "profile/metrics.hpp"
#include "profile/parallel_region.hpp"
#include "profile/provenance.hpp"
#include "profile/rank_state.hpp"
#include "profile/remarks.hpp"
#include "profile/roles.hpp"
#include "profile/run.hpp"
#include "profile/spans.hpp"
#include "profile/stacks.hpp"
#include "profile/steps.hpp"
#include "profile/traffic.hpp"

namespace flopwatch::impl {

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
// Likewise for the work of a program's child processes, if it matters.
inline constexpr std::string_view uncounted_children = "uncounted:Child processes";
constexpr bool tells_of_uncounted_calls(std::string_view key) {
  return key.starts_with(uncounted_prefix);
}

struct EventInfo {
  std::string name;
  std::string class_name;  // empty if it has none

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("class", self.class_name);
  }
  bool operator==(const EventInfo&) const = default;
};

// Summed over ranks.
struct ObjectCount {
  std::string class_name;
  std::int64_t created = 0;
  std::int64_t destroyed = 0;

  static void fields(auto& self, auto&& field) {
    field("class", self.class_name);
    field("created", self.created);
    field("destroyed", self.destroyed);
  }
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

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("visible", self.visible);
    field("object_counts", self.objects);
    field(flattened, self.total);
    field("events", self.events, Form{.is_saved = false});
  }
  bool operator==(const StageProfile&) const = default;
};

// It has what rank 0 did after MPI_Finalize. That is no part of the log's total, so the stage is
// not visible in PETSc's formats.
inline constexpr std::string_view shut_down_stage = "After MPI_Finalize";

inline bool is_listed(const StageProfile& stage) {
  return stage.visible && (stage.total.ranks > 0 || !stage.events.empty());
}

enum class NodeKind : std::uint8_t { stage, event, other_threads };
inline constexpr std::array<std::string_view, 3> node_kind_names{"stage", "event", "other_threads"};

inline constexpr std::uint32_t no_parent = UINT32_MAX;

// A larger tree is saved by columns, and by default keeps no figures of single ranks.
inline constexpr std::size_t largest_small_tree = 2048;

struct TreeNode {
  std::uint32_t parent = no_parent;  // a position in Profile::tree, before this node's
  NodeKind kind = NodeKind::stage;
  std::uint32_t name = 0;  // a position in Profile::stages or Profile::events
  Cell cell;               // with the children

  static void fields(auto& self, auto&& field) {
    field("parent", self.parent, Form{.is_nullable = true});
    field("kind", self.kind, Form{.words = node_kind_names});
    field("name", self.name, Form{.is_saved = false});
    field(flattened, self.cell);
  }
  bool operator==(const TreeNode&) const = default;
};

// The key of the metadata that says what was wrong with a log that was read all the same.
inline constexpr std::string_view incomplete_key = "incomplete";

// Names are in order of registration, lower ranks first. The default value covers no rank, and
// merging with it changes nothing.
struct Profile {
  Run run;
  std::vector<Metric> metrics;
  std::vector<EventInfo> events;
  std::vector<StageProfile> stages;
  std::vector<TreeNode> tree;  // empty if it was not gathered
  Cell total;
  std::int32_t bin_width = 1;   // a power of two: a bin holds the ranks with equal rank / bin_width
  bool tree_is_summed = false;  // its cells have one bin for all ranks, whatever bin_width is
  std::vector<OpenEvent> open_events;  // by rank and thread, outermost first
  std::vector<Misuse> misuses;
  std::vector<Metadata> metadata;
  std::vector<Gauge> gauges;
  Provenance provenance;
  std::vector<Host> hosts;
  std::vector<Placement> placements;  // by rank
  std::vector<FileUse> files;
  std::vector<ParallelRegion> regions;
  Traffic traffic;
  std::vector<CommunicatorUse> communicators;
  std::vector<Role> roles;
  Stacks stacks;
  Stacks start_up_stacks;  // from before the log began
  Steps steps;
  Spans spans;
  std::vector<RankState> states;  // by rank; only live snapshots have them

  std::int32_t ranks() const { return total.ranks; }
  // A flame graph does not say, and is read as one rank.
  bool knows_ranks() const { return run.job_size > 0 || run.read_from.empty(); }
  bool knows_stages() const { return run.read_from != xml_tree && run.read_from != folded_stacks; }
  bool is_incomplete() const;
  bool has_large_tree() const { return tree.size() > largest_small_tree; }
  std::int32_t tree_bin_width() const { return tree_is_summed ? all_ranks : bin_width; }
  bool knows(MetricId id) const { return id < metrics.size() && metrics[id].known; }

  // A part is a member that stands by itself. Its line here has it merged, sent, saved and read,
  // and the cells in it binned within the budget. Beside its type, it declares
  //   join_part(into, from)          which adds the part of higher ranks, and is associative;
  //   keep_rank_of_part(part, rank)  if choosing one rank changes more than its cells.
  static void for_each_part(auto&& visit) {
    visit("open_events", &Profile::open_events, Form{});
    visit("misuses", &Profile::misuses, Form{});
    visit("metadata", &Profile::metadata, Form{});
    visit("sampled_values", &Profile::gauges, Form{});
    visit("provenance", &Profile::provenance, Form{.is_optional = true});
    visit("hosts", &Profile::hosts, Form{.is_optional = true});
    visit("placements", &Profile::placements, Form{.is_optional = true});
    visit("files", &Profile::files, Form{.is_optional = true});
    visit("parallel_regions", &Profile::regions, Form{.is_optional = true});
    visit("traffic", &Profile::traffic, Form{.is_optional = true});
    visit("communicators", &Profile::communicators, Form{.is_optional = true});
    visit("roles", &Profile::roles, Form{.is_optional = true});
    visit("sampled_stacks", &Profile::stacks, Form{.is_optional = true});
    visit("start_up_stacks", &Profile::start_up_stacks, Form{.is_optional = true});
    visit("steps", &Profile::steps, Form{.is_optional = true});
    visit("spans", &Profile::spans, Form{.is_optional = true});
  }

  // The states are never sent, and are saved ahead of these.
  static void fields(auto& self, auto&& field) {
    field("run", self.run);
    field("bin_width", self.bin_width, Form{.least = 1});
    field("tree_is_summed", self.tree_is_summed, Form{.is_optional = true});
    field("metrics", self.metrics);
    field("event_names", self.events);
    field("total", self.total);
    field("stages", self.stages);
    field("tree", self.tree);
    for_each_part(
        [&](std::string_view key, auto part, const Form& form) { field(key, self.*part, form); });
  }
  bool operator==(const Profile&) const = default;
};

// -log_sync puts barriers only before events that the program has given a communicator. A log of
// PETSc's does not say whether there were any.
bool has_added_barriers(const Profile& profile);

// Throws std::invalid_argument, with the reason, unless each rank has a bin of its own.
void require_every_rank(const Profile& profile);

}  // namespace flopwatch::impl
