// What the rules look at, worked out once for all of them. It points into the profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/account.hpp"
#include "analysis/code_places.hpp"
#include "analysis/findings.hpp"
#include "analysis/petsc_events.hpp"
#include "analysis/row.hpp"
#include "analysis/situation.hpp"

namespace flopwatch::impl::rules {

// The row of a stage in which uneven ranks cost most.
struct Imbalance {
  enum class Kind : std::uint8_t { work, lasting_lateness, straggler, few_busy_ranks, time };

  Kind kind;
  Row row;
};

// Real logs have ratios above 100,000 on events of a millisecond, so most rules look only at the
// `large` ones.
struct StageContext {
  explicit StageContext(const Row& its_stage);

  // Null if the stage has no event of that name.
  const Row* event(std::string_view name) const;
  const Row& event_or_stage(std::string_view name) const {
    return event(name) != nullptr ? *event(name) : stage;
  }
  // 0 if there is none, or its time is unknown.
  double mean_seconds(std::string_view event_name) const;
  // An event's mean time without that in MPI. In a log, that is its share of the stage's exchanges.
  double seconds_of_work(const Row& event) const;
  std::vector<Row> events_of_kind(EventKind kind) const;
  // Whether PETSc's event is known to run inside another of the stage's.
  bool runs_inside_another(const Row& event) const;
  // Its longest solver, or else the stage.
  const Row& solve() const;
  bool is_parallel() const { return stage.profile().ranks() > 1; }

  Row stage;
  double run_seconds;
  std::vector<Row> events;
  std::vector<Row> large;
  std::optional<Imbalance> imbalance;
};

struct RunContext {
  explicit RunContext(const Profile& its_profile);

  // Names the stage and the event that have most of a metric, if any has half of it.
  void locate(Finding& finding, MetricId seconds) const;

  const Profile& profile;
  Row run;
  std::vector<AccountPart> account;
  std::vector<FunctionRow> functions;
  std::vector<StageContext> stages;
  std::optional<Situation> unfinished;  // where the ranks are, unless all have finished
};

// Takes the stage and the event from the row.
Finding finding_in(const Row& row, double seconds, std::string what, std::string evidence,
                   std::string advice, Rank rank = unknown_rank);

// Names the first place in the finding, if it has a third of their seconds.
void place_in(Finding& finding, const std::vector<CodePlace>& places);

std::optional<Imbalance> imbalance_in(const StageContext& context);
bool has_uneven_work(const StageContext& context);

}  // namespace flopwatch::impl::rules
