#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "features/gpu/gpu_timer.hpp"

namespace flopwatch::impl {

// One thread's open spans, and the calls that they are credited to.
class GpuTimer::Thread final : public Listener {
 public:
  Thread(GpuTimer& timer, const Recorder& recorder)
      : timer_{timer}, recorder_{recorder}, slot_{recorder.slot()} {}

  void begin(const Call& call) override;
  void end(const Call& call, Ticks now) override;
  void note_change_of_stage() { outside_calls_ = {}; }

  void begin_span(GpuStream stream);
  void end_span(GpuStream stream);
  void add_gpu_flops(double flops);
  // For when their ends will not be told.
  void drop_spans();

 private:
  // Programs log a kernel's flops inside its span, after it, or before it. So those outside any
  // span belong to the latest one of the same call, or else to its first.
  struct FlopAttribution {
    std::optional<bool> latest_is_timed;
    double early_flops = 0;
  };

  struct OpenCall {
    const Call* call;
    const Site* row;
    FlopAttribution attribution;
  };

  FlopAttribution& attribution() {
    return calls_.empty() || calls_.back().call->is_frozen ? outside_calls_
                                                           : calls_.back().attribution;
  }
  std::vector<Account*> current_accounts();
  void credit_flops(double flops);
  void drop_oldest_span();
  void end_on_host(Span& span, Ticks now);

  GpuTimer& timer_;
  const Recorder& recorder_;
  std::uint32_t slot_;
  FlopAttribution outside_calls_;
  mutable std::mutex calls_mutex_;  // others read the main thread's rows
  std::vector<OpenCall> calls_;
  std::deque<Span> spans_;
};

}  // namespace flopwatch::impl
