#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "profile/rank_state.hpp"
#include "profile/text_sink.hpp"

namespace flopwatch::impl {

// When a rank writes. A file server is to see no more than 200 files a second.
double default_live_interval(std::int32_t job_size);
double seconds_before_first_snapshot(Rank rank, std::int32_t job_size, double interval);

// The same for the snapshots that `flopwatch run` keeps by default: the first is there after a
// minute, and from then on none is older than a tenth of the run, if the file server allows.
double seconds_before_first_backup(Rank rank, std::int32_t job_size);
double backup_interval(double seconds_so_far, std::int32_t job_size);

// One rank's snapshot in a live folder. It is the only file there that the rank ever changes.
// Every call may take as long as the file system likes.
class LiveFile {
 public:
  // If an earlier program of the same launch has the name, the job gets another.
  LiveFile(std::filesystem::path folder, const std::string& job, Rank rank);

  const std::filesystem::path& folder() const { return folder_; }
  const std::string& job() const { return job_; }

  std::filesystem::path file_of(Rank rank) const;

  // A failure leaves the last snapshot.
  std::error_code replace(const TextSource& text);
  void remove() const;
  // To be asked after each failure.
  bool is_worth_a_warning();

 private:
  std::filesystem::path folder_;
  std::string job_;
  Rank rank_;
  int failures_ = 0;
  std::uint64_t first_ranks_version_ = 0;
};

}  // namespace flopwatch::impl
