#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "features/timeline/growing_file.hpp"
#include "features/timeline/timeline.hpp"
#include "system/futex_event.hpp"

namespace flopwatch::impl {

// The thread that writes one timeline's file. Only it touches the file system while the program
// runs. Others ask it, and wait a bounded time.
class TimelineWriter {
 public:
  // It can change when the rank joins its job.
  struct Place {
    std::filesystem::path folder;
    std::string job;
    Rank rank = 0;
    std::int32_t job_size = 1;
    bool speaks_for_all = true;

    bool operator==(const Place&) const = default;
  };

  TimelineWriter(const Registry& registry, const Clock& clock)
      : registry_{registry}, clock_{clock} {}

  FutexEvent& wake_event() { return wake_; }
  Place place() const;
  void move_to(Place place);
  // Returns whether the thread has started. It waits a moment for the file, since the helper may
  // have no file thread, and programs that close all descriptors do so early.
  bool start(std::shared_ptr<Timeline> timeline);
  // Also after the end.
  void add(const timeline::Alignment& alignment);

  // Writes what is left and ends the thread. What is open ends at `end`. It waits as long as the
  // disk makes headway.
  void finish(Ticks end);
  // The same, and removes the file.
  void withdraw();
  // Writes what there is, and waits a few seconds at most. Safe in a signal handler.
  void note_abort() noexcept;

 private:
  void run(Timeline& timeline);
  void take_up_changes(Timeline& timeline);
  void write_records(Timeline& timeline, bool all);
  void take_new_names(const std::function<void(const std::string&)>& take_chunk);
  timeline::Name name_of(timeline::NameKind kind, std::int32_t id) const;
  void write_facts(Timeline& timeline, const std::string& chunk);
  void check(Timeline& timeline, std::error_code error);
  static void say_what_was_lost(const Timeline& timeline);
  void warn_once(const std::string& why);
  bool wait_for_end(int timeout_in_seconds) noexcept;

  const Registry& registry_;
  const Clock& clock_;
  std::weak_ptr<Timeline> timeline_;
  mutable std::mutex mutex_;
  Place place_;
  std::string waiting_chunks_;
  FutexEvent wake_;
  FutexEvent headway_;
  FutexEvent placing_;
  std::atomic<timeline::State> state_{timeline::State::running};
  std::atomic<Ticks> end_{INT64_MAX};
  std::atomic<bool> is_withdrawn_{false};
  std::atomic<bool> has_ended_{false};
  std::atomic<bool> has_warned_{false};

  // The thread's own, until it has ended.
  GrowingFile file_;
  std::optional<Place> placed_;
  bool has_failed_ = false;
  timeline::Identity identity_;
  std::vector<Metric> standard_metrics_ = standard_metrics();
  std::array<std::int32_t, timeline::name_kinds> names_written_{};
};

}  // namespace flopwatch::impl
