#pragma once

#include <array>
#include <optional>

#include "features/sampling/proc_file.hpp"
#include "features/sampling/thread_sampler.hpp"

namespace flopwatch::impl::sampling {

// Samples the main thread while it sleeps. Another thread asks the kernel where it has stopped, so
// it gets no signal.
class SleepSampler {
 public:
  SleepSampler(const Recorder& main, const CodeMap& code, const PythonInterpreter* python);

  // The time asleep since the last look, with the stack that it belongs to. That lasts until the
  // next look.
  std::optional<Sample> look(Nanoseconds period);

  // Then it should be looked at once in each period.
  bool sleeps_and_wakes() const { return sleeps_and_wakes_; }
  bool has_met_new_code() { return unwinder_.has_met_new_code(); }
  // Its time on a core and waiting for one, over that on a core.
  double stretch() const;

  void close_files() noexcept;

 private:
  struct Times {
    Nanoseconds elapsed;
    Nanoseconds on_core;
    Nanoseconds without_core;
  };

  Times times();
  bool read_stack();

  const Recorder& main_;
  pid_t thread_;
  ProcFile schedule_;
  ProcFile system_call_;
  Times first_ = times();
  Times last_ = first_;
  Nanoseconds unplaced_ = 0;  // asleep, and in no sample yet
  bool is_asleep_ = false;
  bool sleeps_and_wakes_ = false;
  Unwinder unwinder_;
  Sample sample_;
  std::array<RawFrame, max_frames> frames_;
};

}  // namespace flopwatch::impl::sampling
