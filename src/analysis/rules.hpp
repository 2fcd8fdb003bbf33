// The rules behind the findings. docs/findings.md lists their thresholds.
#pragma once

#include <optional>
#include <vector>

#include "analysis/findings.hpp"
#include "analysis/row.hpp"
#include "analysis/wording.hpp"

namespace flopwatch::impl::rules {

// A stage under examination. Real logs have ratios above 100,000 on events of a millisecond, so
// most rules look only at the `large` ones.
struct Subject {
  explicit Subject(const Row& its_stage);

  // Null if the stage has no event of that name.
  const Row* event(std::string_view name) const;
  const Row& event_or_stage(std::string_view name) const {
    return event(name) != nullptr ? *event(name) : stage;
  }
  // Its longest solver, or else the stage.
  const Row& solve() const;
  // `about` is the stage or one of its events.
  Finding finding(const Row& about, double seconds, std::string what, std::string evidence,
                  std::string advice) const {
    return {std::string{stage.stage_name()},
            seconds,
            std::move(what),
            std::move(evidence),
            std::move(advice),
            std::string{about.event_name()}};
  }

  Row stage;
  double run_seconds;
  std::vector<Row> events;
  std::vector<Row> large;
};

using Result = std::optional<Finding>;

// Whether the profile tells each rank's time inside MPI.
bool has_mpi_times(const Row& row);
// By PETSc's name for it.
bool waits_for_other_ranks(std::string_view event);

bool has_uneven_work(const Subject& subject);

Result uneven_ranks(const Subject& subject);
Result waiting(const Subject& subject);
Result bound_by_communication(const Subject& subject);
Result tiny_messages(const Subject& subject);

Result gpu_copies(const Subject& subject);
Result left_on_the_cpu(const Subject& subject);
Result costly_callbacks(const Subject& subject);
Result costly_setup(const Subject& subject);
Result outside_the_solvers(const Profile& profile);

Result unfinished(const Profile& profile);
// Then every other rule would only see its effects.
bool is_mostly_a_hang(const Profile& profile);

// These are about the measurement itself.
Result too_small_to_time(const Subject& subject);
Result outside_any_event(const Profile& profile);
Result disturbed_by_timeline(const Profile& profile);
Result dropped_from_timeline(const Profile& profile);
Result debug_build(const Profile& profile);
Result added_barriers(const Profile& profile);
Result added_gpu_waits(const Profile& profile);
Result withheld_gpu_times(const Profile& profile);

}  // namespace flopwatch::impl::rules
