#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ports/adapter.hpp"
#include "runtime/options.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl {

// What rank 0 tells the others when they join.
struct RootConfig {
  std::vector<Option> options;
  // Its command line. That is in force on a rank once the program there takes its own, which may
  // be later, in a call that does not communicate.
  std::vector<Option> arguments;
  std::vector<Option> petsc_options;  // likewise
  // Rank 0 gets these too.
  std::string job_name{};
  std::string file_of_run{};                 // where `flopwatch run` saves the profile
  std::bitset<32> communicating_features{};  // by their place in the list
};

// Whether these options, followed by the command line, have -log_per_rank.
bool keeps_to_itself(const std::function<Options()>& own_options);

// Collective. Connects the job, and returns rank 0's configuration. Unless all ranks are known to
// have flopwatch, each warns if that takes long.
RootConfig share_root_config(Job& job, bool are_all_present,
                             const std::function<Options()>& own_options);

// This process's place in a parallel job. Not thread-safe.
class Membership {
 public:
  enum class State {
    alone,      // no adapter has spoken: a launcher's rank is all that is known
    expected,   // an adapter is loaded, and its job has not started
    unmet,      // it has joined after the job's start, and the ranks have yet to meet
    connected,  // the ranks can meet
    apart,      // a job was joined, but it is over, or its ranks are not to communicate
  };

  void ask_launcher();
  void expect(bool (*bypass_test)());
  void take_place_in(Launch& job);
  void connect(RootConfig config);
  // Reports cover only these ranks. With null, they cover the job again.
  void confine_to(Job* part) { part_ = part; }
  void part();
  void part_from_mixed_job(bool speaks_of_it);
  void leave();
  void after_fork_in_child();
  // For the child of a fork, if it starts the job that its parent has not. Returns whether it is
  // one.
  bool become_rank(bool keeps_files_apart);

  State state() const { return state_; }
  bool has_joined() const { return joined_; }
  bool is_in_job() const { return launch_ != nullptr; }
  bool will_meet() const { return state_ != State::alone && state_ != State::apart; }
  std::string library_version() const { return is_in_job() ? launch_->library_version() : ""; }
  bool is_mixed() const { return mixed_; }
  bool speaks_of_mixed_job() const { return speaks_of_it_; }
  // Whether the job started without the adapter's knowledge.
  bool was_bypassed() const { return state_ == State::expected && was_bypassed_(); }
  // Each is null in any other state than its name says.
  Launch* unmet_job() const { return state_ == State::unmet ? launch_ : nullptr; }
  Job* job() const { return state_ == State::connected ? launch_ : nullptr; }
  // The ranks that report together, if any do.
  Job* reporting_job() const { return is_confined() ? part_ : job(); }
  bool is_confined() const { return part_ != nullptr; }
  // Empty on rank 0.
  const RootConfig& from_root() const { return from_root_; }

  // Whether it is a rank of some job, and that job's name if the ranks have agreed on one.
  bool has_peers() const { return place_ && !forked_; }
  std::string job_name() const { return forked_ ? "" : from_root_.job_name; }
  // The name under which it reports: that one, or else the one that `choose_name` found.
  std::string name() const { return job_name().empty() ? own_name_ : job_name(); }
  void choose_name();

  // Of the options that this rank finds by itself, those that it may follow.
  std::vector<Option> permitted(std::vector<Option> own) const;

  Rank rank() const { return place_ ? place_->rank : 0; }
  std::int32_t size() const { return place_ ? place_->size : 1; }
  // For the names of files that this process writes by itself, to keep them apart from others'.
  std::string own_suffix(bool per_rank) const;
  // The same for files of the whole job, to keep them apart from its parent's.
  std::string job_suffix() const;
  // The same for traces and dumps, whose names always end in the rank.
  std::string rank_suffix() const { return (place_ ? "" : ".0") + own_suffix(true); }

 private:
  State state_ = State::alone;
  std::optional<Place> place_;
  bool (*was_bypassed_)() = nullptr;
  Launch* launch_ = nullptr;
  Job* part_ = nullptr;
  std::string own_name_;
  RootConfig from_root_;
  bool joined_ = false;
  bool forked_ = false;
  bool spawned_ = false;
  bool keeps_files_apart_ = false;
  bool mixed_ = false;
  bool speaks_of_it_ = false;
};

}  // namespace flopwatch::impl
