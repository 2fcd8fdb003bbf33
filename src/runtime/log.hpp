#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "handlers/journal_keeper.hpp"
#include "profile/merge.hpp"
#include "record/logger.hpp"
#include "runtime/boundary.hpp"
#include "runtime/handler_table.hpp"
#include "runtime/job/membership.hpp"
#include "runtime/options.hpp"
#include "runtime/timeline/settings.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl {

bool asks_for_a_report(const Options& options);

struct LiveSettings {
  std::filesystem::path folder;  // absolute; empty without -log_live
  std::optional<double> interval;
};

// One log from its start to its finish: a logger, and what the options and the program ask of it.
// Safe from any thread.
class Log {
 public:
  static constexpr std::size_t max_metadata = 1 << 16;

  Log(Registry& registry, const Clock& clock);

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
  void forget_options_that_communicate(const Greeting& from_root);
  // For a job in which some ranks lack flopwatch.
  void stop_synchronising();
  Options options() const;
  // The value of a yes-or-no option, if it differs from the last time. It starts as no.
  std::optional<bool> take_change_of(const std::string& flag);

  void note_started_by_program();
  void start_summary();
  void start_tree();
  void start_totals() { counts_totals_ = true; }
  std::shared_ptr<JournalKeeper> start_journal();
  // Gathers the summary and the tree without being asked, in case rank 0's options want them.
  void set_speculating(bool speculating);

  // A final report that comes after those of -log_view, whatever the options say.
  void also_report(View view);
  // The final reports, and the dump if one is wanted.
  Views views() const;
  Views dumps() const;
  void check_views(std::string_view suffix, Problems& problems);

  LiveSettings live_settings() const;
  TimelineSettings timeline_settings() const;
  void switch_timeline(bool on);
  std::atomic<double>& threshold() { return threshold_; }
  Budget budget() const {
    return rank_budget_ < 0 ? Budget{} : Budget::of_cells(static_cast<std::uint64_t>(rank_budget_));
  }
  Status set_metadata(const std::string& key, const std::string& value);
  std::vector<Metadata> metadata() const;
  void withhold_time(EventId event);
  void withhold_received_bytes() { lacks_received_bytes_ = true; }
  // True the first time for each stage.
  bool needs_warming_up(StageId first_stage);

  void wait_for_gpu() const;
  // From the standard handlers, or from just one. Covers no rank if there is none.
  // `process` says who runs, in what job.
  Profile snapshot(Rank rank, const Run& process,
                   const std::shared_ptr<Handler>& only = nullptr) const;

 private:
  void apply(const Option& option, const Membership& member, Problems& problems,
             Problems& own_problems);
  template <class Kind>
  void start_standard(bool just_in_case = false);
  void exclude_classes(std::string_view names);
  void stop_unless_on(const std::string& flag, const char* type);
  void start_what_reports_need();
  void start_additions_to_summary();
  void decide_on_barriers();
  void restart_trace(const Option& option, const Membership& member, Problems& problems);
  void on_misuse(const std::string& what) const;

  Registry& registry_;
  std::int64_t earlier_failures_ = failures_so_far();
  mutable std::recursive_mutex mutex_;
  Options options_;
  std::set<std::string> flags_taken_;
  Views views_;
  Views added_views_;
  Views dumps_;
  LiveSettings live_;
  TimelineSettings timeline_;
  HandlerId trace_ = no_id;
  Rank trace_rank_ = 0;
  bool started_by_program_ = false;
  std::vector<Metadata> metadata_;
  std::unordered_map<std::string, std::size_t> metadata_positions_;
  std::set<StageId> warmed_up_;
  std::set<EventId> withheld_times_;
  std::atomic<bool> lacks_received_bytes_{false};
  std::atomic<double> threshold_{default_threshold};
  std::atomic<double> rank_budget_{-1};  // if none is given
  std::atomic<bool> counts_totals_{false};
  std::atomic<bool> strict_{false};
  std::atomic<int> mpi_manner_{0};  // in the gate's bits
  std::atomic<bool> synchronises_{false};
  Logger logger_;
  HandlerTable handlers_{logger_};
};

}  // namespace flopwatch::impl
