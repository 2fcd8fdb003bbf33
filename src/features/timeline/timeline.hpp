#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "features/timeline/record_stream.hpp"
#include "features/timeline/transfer_order.hpp"
#include "handlers/per_thread.hpp"
#include "record/handler.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

class ThreadTimeline;

// Records what each thread does and when, for another thread to write out. Safe from any thread.
class Timeline final : public Handler {
 public:
  static constexpr const char* type = "timeline";

  // `wake` is notified when there is a block to take. The size limit starts at 0.
  Timeline(const Logger& logger, FutexEvent& wake);
  ~Timeline() override;

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;

  // A call is recorded, to its end, if it begins while the timeline is on and inside a chosen
  // stage. With no names, all are chosen.
  void switch_on(bool on);
  void choose_stages(const std::vector<std::string>& names);
  // The chosen names that no thread has pushed.
  std::set<std::string> stages_not_seen() const;
  void set_size_limit(std::int64_t bytes) {
    channel_.bytes_left += bytes - size_limit_.exchange(bytes);
  }
  std::int64_t size_limit() const { return size_limit_; }

  // The rest is for the one thread that writes.
  Ticks start() const { return start_; }
  using Write = std::function<void(std::uint32_t slot, std::string_view records)>;
  // Full blocks, or with `all`, everything so far.
  void drain(bool all, const Write& write);
  // Counts what else goes into the file against its limit.
  void charge(std::size_t bytes) { channel_.bytes_left -= static_cast<std::int64_t>(bytes); }
  bool has_reached_limit() const;
  // Nothing more will be taken, so no thread may wait.
  void break_off();
  bool is_broken() const { return channel_.is_broken; }
  timeline::Progress progress() const;

 private:
  friend class ThreadTimeline;

  bool is_chosen(StageId stage);

  // Rises when threads have to decide again whether to record. Read at each begin.
  alignas(128) std::atomic<std::uint32_t> version_{1};
  std::atomic<bool> is_on_{true};
  std::atomic<bool> main_is_in_chosen_stage_{true};
  const Logger& logger_;
  const Clock& clock_;  // outlives the logger
  Ticks start_;

  alignas(128) TransferOrder order_;
  WriterChannel channel_;
  std::atomic<std::int64_t> size_limit_{0};
  mutable std::mutex mutex_;
  std::set<std::string> chosen_stages_;
  std::set<std::string> stages_not_seen_;
  PerThread<ThreadTimeline> threads_;
};

}  // namespace flopwatch::impl
