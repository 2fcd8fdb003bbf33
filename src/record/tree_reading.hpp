// Reading a thread's call tree, from any thread at any time. Times are in ticks.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "record/recorder.hpp"

namespace flopwatch::impl {

// What other threads have done for a thread's nodes. Only the main thread's get any.
using WorkOfOthers = std::unordered_map<const Node*, Values>;
WorkOfOthers work_of_others_for(const Recorder& thread);

// Whether a metric is about a node's own calls, and so is no part of its parent's or its stage's.
constexpr bool is_of_calls_alone(MetricId id) {
  return id == metric::count || id == metric::timed_calls || id == metric::time_error;
}

class TreeReading {
 public:
  struct Entry {
    const Node* node;
    std::uint32_t parent;  // its position, which is before this one's; or no_node
    Values values;         // with the running part, if it is open
  };

  // All of the thread's nodes, or one and those below it. Their values are their own.
  explicit TreeReading(const Recorder& thread);
  TreeReading(const Recorder& thread, const Node& top);

  // Makes all other values include the children's.
  void add_up(const WorkOfOthers& of_others);
  // After that: what other threads did for an entry of the main thread, added to its values.
  void add_work_of_others(std::uint32_t entry, Values& values) const;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void read_values();
  void fit_estimates(std::vector<Ticks>& ticks) const;

  const Recorder& thread_;
  std::vector<Entry> entries_;
  std::vector<Values> of_others_;  // by entry; empty if there is none
};

// Leaves out the counters that were registered after the profile's names were taken.
Cell cell_for(const Profile& profile, Rank rank, Values values);

// The work and the calls of MPI of a thread so far.
Values work_of(const Recorder& thread);

}  // namespace flopwatch::impl
