#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <vector>

#include "features/timeline/record_stream.hpp"
#include "features/timeline/timeline.hpp"

namespace flopwatch::impl {

// Turns what one thread does into a timeline's records.
class ThreadTimeline final : public Listener {
 public:
  ThreadTimeline(Timeline& timeline, std::uint32_t slot, const Totals& totals);

  void begin(const Call& call) override;
  void end(const Call& call, Ticks now) override;
  bool is_quick() const override { return true; }
  void push(StageId stage, Ticks now) override;
  void pop(StageId stage, Ticks now) override;
  void note_change_of_stage();
  void add_sample(GaugeId gauge, double value);
  Ticket add_transfer(const Transfer& transfer, Ticks entered, Ticks now);

  // For other threads.
  std::uint32_t slot() const { return slot_; }
  BlockRing& ring() const { return stream_.ring(); }
  bool has_dropped_any() const { return dropped_calls_.get() + dropped_messages_.get() > 0; }
  void add_to(timeline::Progress& progress) const;

 private:
  enum class Mode : std::uint8_t { recording, leaving_out, dropping };
  struct Pushed {
    StageId stage;
    bool is_recorded;
  };

  bool has_unrecorded_work() const {
    return std::bit_cast<std::uint64_t>(totals_.flops.own()) !=
               std::bit_cast<std::uint64_t>(flops_) ||
           totals_.changes != changes_;
  }
  bool gets_flops_of_others(const Call& call) const {
    return logger_.others_work() && call.site->main_only;
  }
  Mode mode();
  void decide();
  bool is_in_chosen_stage();
  bool admits_call();
  void begin_slow(const Call& call);
  void end_slow(const Call* call, Ticks now);
  void record_work(Ticks now);
  double claim_flops_of_others();

  void record(const Transfer& transfer, Ticket ticket, Ticks length, Ticks now);
  void use(const Communicator& communicator, Ticks now);

  const std::atomic<std::uint32_t>& version_;
  std::uint32_t recording_at_version_ = 0;  // 0 unless the thread records
  const Logger& logger_;
  const Totals& totals_;
  double flops_;  // as last recorded
  std::uint64_t changes_;
  // What has been recorded and has not ended; null for a stage. The first is no call, and saves
  // each end a test.
  std::vector<const Call*> open_;
  mutable RecordStream stream_;  // the writer takes from its ring

  Timeline& timeline_;
  std::uint32_t slot_;
  std::uint32_t decided_at_version_ = 0;
  Mode mode_ = Mode::leaving_out;
  std::vector<Pushed> stages_;
  std::map<StageId, bool> chosen_;
  std::vector<double> work_;  // as last recorded
  // A thread with no calls has no occasion to record its flops, so the main thread does. This is
  // how far it has, or negative once the thread has taken over.
  mutable std::atomic<double> flops_claimed_;
  Communicator communicator_;
  Published<std::int64_t> dropped_calls_;
  Published<std::int64_t> dropped_messages_;
};

}  // namespace flopwatch::impl
