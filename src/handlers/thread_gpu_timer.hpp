#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "handlers/gpu_timer.hpp"

namespace flopwatch::impl {

// One thread's open spans, and the calls that they are credited to.
class GpuTimer::Thread final : public Listener {
 public:
  Thread(GpuTimer& timer, std::uint32_t slot) : timer_{timer}, slot_{slot} {}

  void begin(const Call& call) override { thaw(call, 0); }
  void end(const Call& call, Ticks now) override { freeze(call, now); }
  void thaw(const Call& call, Ticks now) override;
  void freeze(const Call& call, Ticks now) override;
  void enter(const Stay& stay) override;
  void stop(Ticks now) override;

  void begin_span(GpuStream stream) override;
  void end_span(GpuStream stream) override;
  void added_gpu_flops(double flops) override;

 private:
  // Programs log a kernel's flops inside its span, after it, or before it. So those outside any
  // span belong to the latest one of the same call, or else to its first.
  struct Vicinity {
    std::optional<bool> latest_is_timed;
    double early_flops = 0;
  };

  struct OpenCall {
    const Call* call;
    const Site* row;
    Vicinity vicinity;
  };

  Vicinity& vicinity() { return calls_.empty() ? outside_calls_ : calls_.back().vicinity; }
  std::vector<Account*> current_accounts();
  void credit_flops(double flops);
  void drop_oldest_span();
  void end_on_host(Span& span, Ticks now);

  GpuTimer& timer_;
  std::uint32_t slot_;
  StageId stage_ = main_stage;
  Vicinity outside_calls_;
  mutable std::mutex calls_mutex_;  // others read the main thread's rows
  std::vector<OpenCall> calls_;
  std::deque<Span> spans_;
};

}  // namespace flopwatch::impl
