#pragma once

#include "features/io/file_table.hpp"
#include "features/io/file_timing.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl::io {

// Counts one log's calls on files, for each file and for the event that they are made in.
class FileCounter final : public Handler {
 public:
  static constexpr const char* type = "files";

  explicit FileCounter(Logger& logger)
      : logger_{logger},
        main_{logger.main_thread()},
        tallies_{logger.reserve_tallies()},
        timing_{logger.clock().source(), logger.coarse_clock(), logger.settings()->timing} {}

  FileTable& files() { return files_; }
  FileTiming& timing() { return timing_; }

  // The rest of these are safe in a signal handler. This one is null for a thread other than the
  // main one that has recorded nothing.
  const Recorder* recorder_of_this_thread() const noexcept;
  // Without a recorder, the call counts for the main thread's stage, and its time only for the
  // file.
  void count(const Recorder* thread, FileTable::Handle file, const FileCall& call,
             Ticks ticks) noexcept;

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;

 private:
  const Logger& logger_;
  const Recorder& main_;
  NodeTallies& tallies_;
  FileTiming timing_;
  FileTable files_;
};

}  // namespace flopwatch::impl::io
