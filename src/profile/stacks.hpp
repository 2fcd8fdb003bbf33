// The part of a profile that sampling gives: one tree of stages, events and functions.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/cell.hpp"
#include "profile/fields.hpp"

namespace flopwatch::impl {

inline constexpr std::uint32_t no_position = UINT32_MAX;

// A program or a shared library.
struct Binary {
  std::string path;  // on the first rank that ran it
  std::string id;    // its build-id, or else its size and time; empty if it is no file

  std::string_view name() const { return std::string_view{path}.substr(path.rfind('/') + 1); }

  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    field("id", self.id);
  }
  bool operator==(const Binary&) const = default;
};

// The first three are what is open, and stand above the others. `unnamed` is all the code of a
// binary that has no symbol, and a `gap` stands for frames that are not known or were not kept.
enum class ScopeKind : std::uint8_t {
  stage,
  event,
  other_threads,
  function,
  python,
  mpi,
  unnamed,
  gap
};
inline constexpr std::array<std::string_view, 8> scope_kind_names{
    "stage", "event", "other_threads", "function", "python", "mpi", "unnamed", "gap"};

// What a node of the tree stands for.
struct Scope {
  ScopeKind kind = ScopeKind::gap;
  std::string name;
  std::uint32_t binary = no_position;
  std::string file{};  // where it is defined, if that is known
  std::int32_t line = 0;
  // The main thread's own time, with what was inlined, over the ranks that have any.
  std::int32_t ranks = 0;
  Spread seconds{};
  bool is_unoptimised = false;  // as far as its machine code tells

  bool is_code() const { return kind > ScopeKind::other_threads; }

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind, Form{.words = scope_kind_names});
    field("name", self.name);
    field("binary", self.binary, Form{.is_nullable = true});
    field("file", self.file, Form{.is_optional = true});
    field("line", self.line, Form{.is_optional = true});
    field("ranks", self.ranks, Form{.is_optional = true});
    field("seconds", self.seconds, Form{.is_optional = true});
    field("unoptimised", self.is_unoptimised, Form{.is_optional = true});
  }
  bool operator==(const Scope&) const = default;
};

namespace scope {
inline Scope other_threads() { return {ScopeKind::other_threads, "Other threads"}; }
inline Scope truncated() { return {ScopeKind::gap, "[truncated]"}; }
inline Scope rare_stacks() { return {ScopeKind::gap, "[rare stacks]"}; }
}  // namespace scope

// The place in a function that was running, or that had made a call.
struct CodeLocation {
  std::int64_t address = 0;  // as in the binary's file; 0 if unknown
  std::int32_t line = 0;
  std::string file{};  // empty if it is the function's
  bool is_inlined = false;

  static void fields(auto& self, auto&& field) {
    field("address", self.address, Form{.is_optional = true});
    field("line", self.line, Form{.is_optional = true});
    field("file", self.file, Form{.is_optional = true});
    field("inlined", self.is_inlined, Form{.is_optional = true});
  }
  bool operator==(const CodeLocation&) const = default;
};

// Without the children, and summed over ranks. Other threads count only their time on a core.
struct SampledTime {
  double seconds = 0;
  double asleep = 0;  // a part of those
  double samples = 0;
  // Two more parts of the seconds: waiting in a call of MPI, and while other ranks waited for this.
  double waiting = 0;
  double late = 0;

  void add(const SampledTime& more) {
    seconds += more.seconds;
    asleep += more.asleep;
    samples += more.samples;
    waiting += more.waiting;
    late += more.late;
  }

  static void fields(auto& self, auto&& field) {
    field("seconds", self.seconds, Form{.is_optional = true});
    field("asleep", self.asleep, Form{.is_optional = true});
    field("samples", self.samples, Form{.is_optional = true});
    field("waiting", self.waiting, Form{.is_optional = true});
    field("late", self.late, Form{.is_optional = true});
  }
  bool operator==(const SampledTime&) const = default;
};

// The own time of a stage or an event is that in which no sample fell.
struct StackNode {
  std::uint32_t parent = no_position;  // before this node
  std::uint32_t scope = 0;
  CodeLocation location{};
  SampledTime own{};

  static void fields(auto& self, auto&& field) {
    field("parent", self.parent, Form{.is_nullable = true});
    field("scope", self.scope);
    field(flattened, self.location);
    field(flattened, self.own);
  }
  bool operator==(const StackNode&) const = default;
};

// When a sample of the main thread fell into a node.
struct TimedSample {
  std::int64_t ticks = 0;
  std::uint32_t node = 0;
  float seconds = 0;  // that it stands for

  bool operator==(const TimedSample&) const = default;
};

struct Stacks {
  static constexpr std::size_t max_nodes = 8192;

  std::int32_t ranks = 0;  // that were sampled
  double rate = 0;         // as asked for, in samples a second
  // Why some rank was not sampled, or not fully. They are sentences.
  std::vector<std::string> remarks;
  std::vector<Binary> binaries;
  std::vector<Scope> scopes;
  std::vector<StackNode> nodes;

  // These two are of one rank, and are neither sent nor saved.
  std::vector<StackFrame> current;   // where the main thread is now, outermost first
  std::vector<TimedSample> timed{};  // spread evenly over the run

  const Scope& scope_of(const StackNode& node) const { return scopes[node.scope]; }
  // By node, with the children.
  std::vector<double> inclusive_seconds() const;
  // By node.
  std::vector<bool> are_of_other_threads() const;

  static void fields(auto& self, auto&& field) {
    field("ranks", self.ranks);
    field("rate", self.rate);
    field("remarks", self.remarks);
    field("binaries", self.binaries);
    field("scopes", self.scopes);
    field("nodes", self.nodes);
  }
  bool operator==(const Stacks&) const = default;
};

// Past `max_nodes`, the shortest stacks lose their lines and their inner callers. They keep their
// time, and unless that is the very least, their function.
void limit_stacks(Stacks& stacks, std::size_t max_nodes = Stacks::max_nodes);

void join_part(Stacks& into, Stacks& from);
// They are known only for the whole job, so none is left.
void keep_rank_of_part(Stacks& part, Rank rank);

}  // namespace flopwatch::impl
