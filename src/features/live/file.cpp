#include "features/live/file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "system/files.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {
namespace {

constexpr double files_per_second = 200;

}  // namespace

double default_live_interval(std::int32_t job_size) {
  return std::max(10.0, job_size / files_per_second);
}

double seconds_before_first_snapshot(Rank rank, std::int32_t job_size, double interval) {
  const double step =
      job_size > 0 ? std::min(1 / files_per_second, interval / job_size) : 1 / files_per_second;
  return std::fmod(rank * step, interval);
}

// The margins leave time for the ranks' turns, and for writing.
double seconds_before_first_backup(Rank rank, std::int32_t job_size) {
  constexpr double first = 54.5;
  return first + seconds_before_first_snapshot(rank, job_size, backup_interval(first, job_size));
}

double backup_interval(double seconds_so_far, std::int32_t job_size) {
  return std::max(0.09 * seconds_so_far, job_size / files_per_second);
}

LiveFile::LiveFile(std::filesystem::path folder, const std::string& job, Rank rank)
    : folder_{std::move(folder)},
      job_{unused_job_name(folder_, {job, rank}, snapshot_ending)},
      rank_{rank} {}

std::filesystem::path LiveFile::file_of(Rank rank) const {
  return rank_file(folder_, {job_, rank}, snapshot_ending);
}

std::error_code LiveFile::replace(const TextSource& text) {
  const std::error_code error = write_file(file_of(rank_), text, WriteMode::replace_or_fail);
  if (!error) failures_ = 0;
  return error;
}

// Rank 0 speaks for all. Another rank speaks if it goes on failing while rank 0 writes.
bool LiveFile::is_worth_a_warning() {
  if (rank_ == 0) return true;
  const std::uint64_t version = file_version(file_of(0).c_str());
  const bool first_rank_writes =
      version != std::exchange(first_ranks_version_, version) && version != 0;
  return ++failures_ >= 3 && first_rank_writes;
}

void LiveFile::remove() const { remove_file(file_of(rank_).c_str()); }

}  // namespace flopwatch::impl
