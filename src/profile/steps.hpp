// How long the steps of a run took.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// Who says that a step has ended. A later one overrides an earlier.
enum class StepSource : std::uint8_t { none, collectives, petsc, program };
inline constexpr std::array<std::string_view, 4> step_source_names{"none", "collectives", "petsc",
                                                                   "program"};

// Something that took longer in one step than it usually does.
struct StepExcess {
  enum class Kind : std::uint8_t { event, function, part };
  static constexpr std::array<std::string_view, 3> kind_names{"event", "function", "part"};

  Kind kind = Kind::event;
  std::string name;
  double seconds = 0;

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind, Form{.words = kind_names});
    field("name", self.name);
    field("seconds", self.seconds);
  }
  bool operator==(const StepExcess&) const = default;
};

struct SlowStep {
  std::int64_t step = 0;
  double seconds = 0;
  // One slow rank holds up the others. This is the one that spent most of the step outside MPI.
  Rank rank = 0;
  double more_in_mpi = 0;
  std::vector<StepExcess> excesses{};  // at most one of each kind

  static void fields(auto& self, auto&& field) {
    field("step", self.step);
    field("seconds", self.seconds);
    field("rank", self.rank);
    field("more_in_mpi", self.more_in_mpi);
    field("excesses", self.excesses);
  }
  bool operator==(const SlowStep&) const = default;
};

// Steps count from 0. That one may include the set-up, and is a group by itself. Each later group
// has `width` steps, or what is left.
struct Steps {
  static constexpr std::size_t max_groups = 128;  // after the first
  static constexpr std::size_t max_slowest = 8;

  StepSource source = StepSource::none;
  std::string collective;  // that ends each step, if they are inferred
  std::int32_t ranks = 0;  // that have steps
  std::int64_t least = 0;  // steps of any of those
  std::int64_t most = 0;
  double start = 0;  // of step 0 on the first of those, in seconds since MPI has started
  std::int64_t width = 1;
  // By group, and summed over ranks.
  std::vector<double> steps;
  std::vector<double> seconds;
  std::vector<SlowStep> slowest;  // by falling time, and without step 0

  bool are_inferred() const { return source == StepSource::collectives; }
  // In a group.
  double seconds_per_step(std::size_t group) const { return seconds[group] / steps[group]; }

  static void fields(auto& self, auto&& field) {
    constexpr std::int64_t far_too_many = std::int64_t{1} << 48;
    field("source", self.source, Form{.words = step_source_names});
    field("collective", self.collective, Form{.is_optional = true});
    field("ranks", self.ranks, Form{.least = 1});
    field("least", self.least);
    field("most", self.most, Form{.least = 1, .most = far_too_many});
    field("start", self.start);
    field("width", self.width, Form{.least = 1, .most = far_too_many});
    field("steps", self.steps, Form{.least = 1});
    field("seconds", self.seconds);
    field("slowest", self.slowest);
  }
  bool operator==(const Steps&) const = default;
};

// For groups of steps, and for spans of them.
struct StepRange {
  StepRange(std::size_t place, std::int64_t width, std::int64_t all);

  std::int64_t first;
  std::int64_t count;
};

// Of ranks that have inferred very different numbers of steps, the larger part counts.
void join_part(Steps& into, Steps& from);
// They are known only for the whole job, so none is left.
void keep_rank_of_part(Steps& part, Rank rank);

}  // namespace flopwatch::impl
