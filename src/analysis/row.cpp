#include "analysis/row.hpp"

#include <algorithm>
#include <limits>

namespace flopwatch::impl {

Row Row::of_process(const Profile& profile) {
  Row row{profile};
  row.is_process_ = true;
  return row;
}

std::vector<Row> Row::stages() const {
  std::vector<Row> rows;
  for (const StageProfile& stage : profile_->stages) {
    const Row row{*profile_, stage};
    if (is_listed(stage) || (row.is_of_shut_down() && stage.total.ranks > 0)) rows.push_back(row);
  }
  return rows;
}

std::vector<Row> Row::events() const {
  std::vector<Row> rows;
  for (const auto& [event, cell] : stage_->events) {
    if (!has_run(cell)) continue;
    Row& row = rows.emplace_back(*this);
    row.event_ = &profile_->events[event];
    row.cell_ = &cell;
  }
  return rows;
}

Spread Row::operator[](MetricId id) const {
  if (!profile_->knows(id)) return unknown_spread;
  Spread spread = (*cell_)[id];
  if (cell_->ranks < profile_->ranks()) {
    spread.min = 0;
    spread.min_rank = unknown_rank;
  }
  return spread;
}

double Row::least(MetricId id) const {
  const double least = (*this)[id].min;
  return mean(id) < least ? mean(id) : least;
}

double Row::seconds() const {
  if (is_process_) return run_seconds(*profile_);
  const double most = (*this)[metric::time].max;
  const bool is_stage = stage_ != nullptr && !is_event() && !is_of_shut_down();
  return is_stage || !is_known(most) ? mean(metric::time) : most;
}

// Most MPI functions see only one end of their messages.
double Row::messages() const {
  if (is_mpi_call()) return std::max((*this)[metric::sends].sum, (*this)[metric::receives].sum);
  return profile_->knows(metric::messages) ? messages_in(*cell_) / 2 : unknown;
}

double Row::message_bytes() const {
  if (is_mpi_call())  // in this order, unknown bytes received stay unknown
    return std::max((*this)[metric::received_bytes].sum, (*this)[metric::sent_bytes].sum);
  return profile_->knows(metric::message_bytes) ? message_bytes_in(*cell_) / 2 : unknown;
}

double Row::flop_rate() const {
  return seconds() != 0 ? (*this)[metric::flops].sum / seconds() : 0;
}

double Row::share_in_mpi() const {
  const double time = (*this)[metric::time].sum;
  return time != 0 ? (*this)[metric::mpi_time].sum / time : 0;
}

double ratio_of(const Spread& spread) {
  if (spread.max == 0) return 1;
  return spread.min == 0 ? std::numeric_limits<double>::infinity() * spread.max
                         : spread.max / spread.min;
}

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !is_known(value); });
  if (values.empty()) return unknown;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace flopwatch::impl
