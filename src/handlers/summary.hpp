#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "record/handler.hpp"
#include "record/logger.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// The flat profile: one stopwatch for each thread, stage and event. Events include what happens
// inside them, and a recursive call is part of the outermost one. Stages exclude inner stages.
class Summary final : public Handler {
 public:
  // Time zero is now.
  explicit Summary(const Logger& logger);
  ~Summary() override;

  Listener& listener(std::uint32_t slot) override;
  void contribute(Profile& profile, Rank rank) const override;

  // This rank's values so far, over all threads. `stage` may be all_stages.
  Values of_event(EventId event, StageId stage) const;
  Values of_stage(StageId stage) const;

 private:
  class Thread;
  struct Running;

  template <class Read>
  Values over_all_threads(Read read) const;
  Values read_site(const Thread& thread, const Site& site, std::vector<Running>* running) const;
  static Values with_run_metrics(Values total);

  const Logger& logger_;
  Ticks time_zero_;
  std::mutex new_thread_mutex_;
  PublishedTable<Thread> threads_;
};

}  // namespace flopwatch::impl
