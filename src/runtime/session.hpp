#pragma once

#include <any>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "record/logger.hpp"
#include "runtime/boundary.hpp"
#include "runtime/handler_table.hpp"
#include "runtime/job/membership.hpp"
#include "runtime/options.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl {

inline bool asks_for_a_report(const Options& options) {
  return options.any_is_on(&OptionInfo::needs_summary);
}

// One log from its start to its finish: a logger, and what the options and the program ask of it.
// Safe from any thread.
class Session {
 public:
  static constexpr std::size_t max_metadata = 1 << 16;

  Session(Registry& registry, const Clock& clock);

  Logger& logger() { return logger_; }
  const Logger& logger() const { return logger_; }
  HandlerTable& handlers() { return handlers_; }
  const HandlerTable& handlers() const { return handlers_; }
  // What has to be delivered, in the bits of gate.hpp. Once a handler has run it stays open, since
  // calls that began then may still have to end.
  int gate() const;

  // Acts on the options that change. `own_problems` are those with this rank's own files.
  void take_options(const std::vector<Option>& options, const Membership& member,
                    Problems& problems, Problems& own_problems);
  // For a rank that is about to take rank 0's.
  void forget_options_that_communicate(const RootConfig& from_root);
  // For a job in which some ranks lack flopwatch.
  void stop_synchronising();
  Options options() const;

  // Lends a feature what it keeps for this log, under the log's lock.
  template <class State, class Use>
  auto with_state(Use use) const {
    const std::lock_guard lock{mutex_};
    std::any& state = states_[typeid(State)];
    return use(state.has_value() ? std::any_cast<State&>(state) : state.emplace<State>());
  }

  // See plain_program.hpp. A provisional log that has been closed was replaced.
  void make_provisional() { is_provisional_ = is_of_plain_program_ = true; }
  bool is_provisional() const { return is_provisional_; }
  void confirm() { is_provisional_ = false; }
  bool is_to_stay_silent(bool has_finished) const;

  void note_started_by_program();
  void start_summary();
  void start_tree();
  void start_totals() { counts_totals_ = true; }
  // Gathers the summary and the tree without being asked, in case rank 0's options want them.
  void set_speculating(bool speculating);

  // A final report that comes after those of -log_view, whatever the options say.
  void also_report(View view);
  Views views() const;
  void check_views(std::string_view suffix, Problems& problems);

  std::atomic<double>& threshold() { return threshold_; }
  Status set_metadata(const std::string& key, const std::string& value);
  std::vector<Metadata> metadata() const;
  void withhold_time(EventId event);
  void withhold_received_bytes() { lacks_received_bytes_ = true; }
  // True the first time for each stage.
  bool needs_warming_up(StageId first_stage);

  // See Handler::flush.
  void flush() const;
  // From the standard handlers, or from just one. Covers no rank if there is none.
  // `process` says who runs, in what job.
  Profile snapshot(Rank rank, const Run& process,
                   const std::shared_ptr<Handler>& only = nullptr) const;

 private:
  template <class Kind>
  void start_standard(bool just_in_case = false);
  void exclude_classes(const Words& names);
  void start_what_reports_need();
  void let_features_add_to_summary();
  void decide_on_barriers();
  void on_misuse(const std::string& what) const;

  Registry& registry_;
  std::int64_t earlier_failures_ = failures_so_far();
  mutable std::recursive_mutex mutex_;
  Options options_;
  mutable std::map<std::type_index, std::any> states_;
  Views views_;
  Views added_views_;
  bool started_by_program_ = false;
  std::vector<Metadata> metadata_;
  std::unordered_map<std::string, std::size_t> metadata_positions_;
  std::set<StageId> warmed_up_;
  std::set<EventId> withheld_times_;
  std::atomic<bool> lacks_received_bytes_{false};
  std::atomic<double> threshold_{default_threshold};
  std::atomic<bool> is_provisional_{false};
  std::atomic<bool> is_of_plain_program_{false};
  std::atomic<bool> counts_totals_{false};
  std::atomic<bool> strict_{false};
  std::atomic<int> mpi_bits_{0};  // in the gate's bits
  std::atomic<bool> synchronises_{false};
  Logger logger_;
  HandlerTable handlers_{logger_};
};

}  // namespace flopwatch::impl
