#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The run, a stage, or an event in a stage, over all the ranks of a profile: one that never ran it
// counts as zero. Any figure may be unknown. It points into the profile.
class Row {
 public:
  explicit Row(const Profile& profile) : profile_{&profile}, cell_{&profile.total} {}
  Row(const Profile& profile, const StageProfile& stage)
      : profile_{&profile}, stage_{&stage}, cell_{&stage.total} {}

  // The run's row, whose `seconds` are those of the whole process.
  static Row of_process(const Profile& profile);

  // The stages that reports list, and a stage's events that ran.
  std::vector<Row> stages() const;
  std::vector<Row> events() const;

  const Profile& profile() const { return *profile_; }
  const Cell& cell() const { return *cell_; }
  bool is_event() const { return event_ != nullptr; }
  bool is_of_shut_down() const { return stage_name() == shut_down_stage && !stage_->visible; }
  bool is_mpi_call() const { return is_event() && event_->class_name == mpi_class; }
  // Empty where there is none.
  std::string_view stage_name() const {
    return stage_ != nullptr ? stage_->name : std::string_view{};
  }
  std::string_view event_name() const { return is_event() ? event_->name : std::string_view{}; }

  Spread operator[](MetricId id) const;
  double mean(MetricId id) const { return (*this)[id].sum / profile_->ranks(); }

  // Unlike the spread's, which may come from a rounded ratio, it is never above the mean.
  double least(MetricId id) const;

  // The time that every kind of log prints: a stage's mean, and otherwise the slowest rank's.
  double seconds() const;
  // A log may withhold a row's time, and still give its share.
  double seconds_or_estimate() const { return known_or(seconds(), mean(metric::time_on_host)); }
  double calls() const { return known_or((*this)[metric::count].max, mean(metric::count)); }
  // Of the whole job, each counted once.
  double messages() const;
  double message_bytes() const;
  double bytes_moved() const {
    return message_bytes() + known_or((*this)[metric::reduction_bytes].sum, 0) +
           known_or((*this)[metric::one_sided_bytes].sum, 0) +
           (is_mpi_call() ? known_or(file_bytes(), 0) : 0);
  }
  double file_bytes() const {
    return (*this)[metric::read_bytes].sum + (*this)[metric::written_bytes].sum;
  }
  // Both are 0 if it took no time.
  double flop_rate() const;
  double share_in_mpi() const;

 private:
  const Profile* profile_;
  const StageProfile* stage_ = nullptr;
  const EventInfo* event_ = nullptr;
  const Cell* cell_;
  bool is_process_ = false;
};

// Of the slowest rank: the whole process where that was measured, and otherwise the log. Both have
// the time after MPI_Finalize, in which the job still holds all its cores.
inline double run_seconds(const Profile& profile) {
  const Row run{profile};
  return known_or(run[metric::process_time].max, run.seconds()) + profile.run.shut_down_seconds;
}
inline double mean_run_seconds(const Profile& profile) {
  const Row run{profile};
  return known_or(run.mean(metric::process_time), run.mean(metric::time)) +
         profile.run.shut_down_seconds;
}

// A stage's mean is set against the run's mean, and an event's greatest time against the run's.
inline double share_of_run(const Row& row) {
  const bool is_mean = !row.stage_name().empty() && !row.is_event() && !row.is_of_shut_down();
  return row.seconds_or_estimate() / (is_mean ? mean_run_seconds : run_seconds)(row.profile());
}

// The greatest over the least: infinite if only the least is zero, and 1 if both are.
double ratio_of(const Spread& spread);

// Of those that are known.
double median(std::vector<double> values);

// Events include those inside them, so several show the same thing. Of the rows whose `stake` is
// near the greatest, this is the shortest. Null if no stake is above zero.
template <class Stake>
const Row* innermost_of_the_worst(const std::vector<Row>& rows, Stake stake) {
  constexpr double near = 0.75;
  double worst = 0;
  for (const Row& row : rows) worst = std::max(worst, known_or(stake(row), 0));
  const Row* innermost = nullptr;
  for (const Row& row : rows) {
    if (worst > 0 && stake(row) >= near * worst &&
        (innermost == nullptr || row.seconds() < innermost->seconds()))
      innermost = &row;
  }
  return innermost;
}

}  // namespace flopwatch::impl
