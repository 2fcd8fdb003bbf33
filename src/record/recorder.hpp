// One thread's side of a logger. This is the hot path.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ports/mpi_function.hpp"
#include "record/audience.hpp"
#include "record/clock.hpp"
#include "record/handler.hpp"
#include "record/ids.hpp"
#include "record/interval.hpp"
#include "record/poll_batches.hpp"
#include "record/settings.hpp"

namespace flopwatch::impl {

class Logger;

// Keeps a thread's open events, stage stack and running totals, and tells the handlers.
// Once warm, it takes no lock, allocates nothing and writes only its own memory.
// Only the thread that holds the slot may call it, and only while it is up to date.
class alignas(128) Recorder {
 public:
  // Deeper than this, a call of an event that is already open that deep is folded into that one.
  static constexpr std::uint32_t max_depth = 1024;
  static constexpr std::size_t max_stage_depth = 65'536;

  Recorder(Logger& logger, std::uint32_t slot);

  // Whether nothing that concerns this thread has changed in the logger.
  bool up_to_date() const { return epoch_ == logger_epoch_.load(std::memory_order_relaxed); }
  Recorder& updated();

  // A call is plain if it is on and neither muted nor paused, someone listens, the clock is the
  // processor's, and no other thread's work has to be gathered for it. Only plain calls that nest
  // are handled inline.
  [[gnu::always_inline]] Status begin(EventId event) {
    if (position(event) < plain_events_ && depth_ < ready_depth_) [[likely]] {
      const Site& site = *last_sites_[position(event)];
      if (site.stage == stay_.stage && site.plain.load(std::memory_order_relaxed)) [[likely]] {
        Frame& frame = stack(site, listener_, position(event));
        frame.start_at(TickSource::processor_ticks());
        listener_->begin(frame);
        return FLOPWATCH_OK;
      }
    }
    return begin_generally(event);
  }

  [[gnu::always_inline]] Status end(EventId event) {
    Frame& frame = *frames_[depth_];
    if (frame.tag != position(event)) [[unlikely]] {
      return end_generally(event);
    }
    --depth_;
    frame.listener->end(frame, TickSource::processor_ticks());
    return FLOPWATCH_OK;
  }

  // The same with objects. The first one's barrier is used for -log_sync. With `only`, just that
  // listener is told, whatever the switches say.
  Status begin(EventId event, const Objects& objects, Listener* only = nullptr);
  Status end(EventId event, const Objects& objects, Listener* only = nullptr);
  Status sync(EventId event, const Object& object, Listener* only = nullptr);
  Status tell_of_object(const Object& object, bool created, Listener* only = nullptr);

  // Begins a call as if its event were off.
  Status begin_unheard(EventId event);
  // From 0 for the innermost; no_id past the outermost.
  EventId open_event(std::uint32_t index) const {
    return index < depth_ ? frames_[depth_ - index]->event() : no_id;
  }

  Status sample(GaugeId gauge, double value);
  Status tell(void (Listener::*of_span)(GpuStream), GpuStream stream) {
    (audience().*of_span)(stream);
    return FLOPWATCH_OK;
  }

  Status add_flops(double flops) {
    if (!is_ordinary_amount(flops)) [[unlikely]] {
      return check_odd_amount("flopwatch_add_flops", flops);
    }
    if (!has_logged_work_) [[unlikely]] {
      announce_work();
    }
    totals_.standard(metric::flops).value.add(flops);
    additions_.add(1);
    return FLOPWATCH_OK;
  }
  Status add_gpu_flops(double flops);
  Status add_to_counter(CounterId counter, double amount);

  // These add what the program declares itself, through the function `call`, to standard metrics.
  Status add_checked(const char* call, MetricId id, double amount);
  Status add_traffic(const char* call, MetricId times, MetricId volume, double bytes);

  // Adds to a standard metric other than flops, unchecked.
  void add(MetricId id, double amount) {
    add_inside_mpi(id, amount);
    totals_.note_change();
  }
  // The same between entering and leaving, which notes the change for all.
  void add_inside_mpi(MetricId id, double amount) { add(id, totals_.standard(id), amount); }

  // Says which call is about to be entered, for live snapshots.
  void announce_mpi_call(const MpiFunction& function, Envelope envelope) {
    if (inside_mpi_.own() != MpiCall::none) [[unlikely]] {
      return;
    }
    mpi_function_.set(&function);
    mpi_envelope_.set(envelope);
  }
  // Brackets a call of MPI. Inside one, entering fails, and must not be followed by leaving.
  Status enter_mpi() {
    if (inside_mpi_.own() != MpiCall::none) [[unlikely]] {
      return FLOPWATCH_NOT_RECORDING;
    }
    mpi_entered_.set(ticks_.now());
    inside_mpi_.set(MpiCall::timed);
    return FLOPWATCH_OK;
  }
  // The same for a call that is an event too. The two share their readings of the clock.
  Status enter_mpi(EventId event, bool may_be_batched = false);
  // The same for an event that only the listener who hears of transfers is to see.
  Status enter_mpi_for_transfers(EventId event);
  Ticket tell(const Transfer& transfer);
  Status leave_mpi() {
    const MpiCall inside = inside_mpi_.own();
    inside_mpi_.set(MpiCall::none);
    if (inside == MpiCall::timed) [[likely]] {
      count_mpi_call(ticks_.now());
      return FLOPWATCH_OK;
    }
    if (inside != MpiCall::none)
      return end_mpi_event(ticks_.now(), inside == MpiCall::as_timed_poll);
    totals_.note_change();  // it was left before an error handler, and may have counted since
    return FLOPWATCH_OK;
  }
  // Whether a call that could not be entered is the program's, from a callback inside another.
  bool is_from_callback(const MpiFunction& function) const {
    const MpiFunction* const outer = mpi_function_.own();
    return outer != nullptr && outer != &function && outer->runs_callbacks();
  }
  void add_own_cost(double seconds) { told_cost_.add(seconds); }
  // These come first, and need not be up to date. If one succeeds, the above is not to be called.
  bool enter_batched_poll(EventId event) {
    if (inside_mpi_.own() != MpiCall::none || !polls_.takes(event)) return false;
    inside_mpi_.set(MpiCall::as_batched_poll);
    return true;
  }
  bool leave_batched_poll() {
    if (inside_mpi_.own() != MpiCall::as_batched_poll) return false;
    inside_mpi_.set(MpiCall::none);
    return true;
  }

  Status push_stage(StageId stage);
  Status pop_stage();
  // Pops a stage from wherever it is. Those above it are popped and pushed again.
  Status end_stage(StageId stage);
  StageId stage() const { return stay_.stage; }

  // While the user's callbacks run, the recorder is in mid-change and must not be called.
  class Suspension {
   public:
    explicit Suspension(Recorder& recorder)
        : recorder_{recorder}, epoch_{std::exchange(recorder.epoch_, 0)} {
      recorder.suspended_ = true;
    }
    ~Suspension() {
      recorder_.suspended_ = false;
      recorder_.epoch_ = epoch_;
    }
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;

   private:
    Recorder& recorder_;
    std::uint64_t epoch_;
  };
  bool is_suspended() const { return suspended_; }

  // Closes what a finished thread left open, so that the next one finds the slot clean.
  void vacate();

  // These may be called from any thread.
  Logger& logger() const { return logger_; }
  std::uint32_t slot() const { return slot_; }
  const Totals& totals() const { return totals_; }
  std::uint64_t intervals_opened() const { return serial_.get(); }
  OpenMpiCall open_mpi_call() const;
  std::uint64_t batched_polls() const { return polls_.batched(); }
  std::uint64_t additions_of_work() const { return additions_.get(); }
  // The part of flopwatch's cost that does not follow from those numbers.
  double measured_cost() const {
    return told_cost_.get() + cost_of_listeners_.seconds() + cost_of_others_work_.seconds();
  }

 private:
  static constexpr std::uint64_t not_plain = std::uint64_t{1} << 32;  // in a call's tag

  enum class MpiCall : std::uint8_t { none, timed, as_event, as_timed_poll, as_batched_poll };

  struct alignas(64) Frame : Call {
    using Call::Call;

    Listener* listener = nullptr;  // null if the call is off
    bool direct = false;           // begun for its one listener
    std::uint64_t deep_calls = 0;  // past max_depth: how many begins it stands for
  };

  // Finite and not negative, found without a comparison that would trap on a NaN.
  static bool is_ordinary_amount(double amount) {
    return std::bit_cast<std::uint64_t>(amount) < 0x7ff0'0000'0000'0000;
  }

  void prepare(Interval& interval) {
    const std::uint64_t serial = serial_.own() + 1;
    serial_.set(serial);
    interval.prepare(serial, totals_.standard(metric::flops).value.own());
  }

  Frame& stack(const Site& site, Listener* listener, std::uint64_t tag) {
    Frame& frame = *frames_[++depth_];
    frame.site = &site;
    frame.row = &site;
    frame.row_number = site.number;
    frame.listener = listener;
    frame.tag = tag;
    prepare(frame);
    return frame;
  }

  void add(MetricId id, Totals::Total& total, double amount) {
    if (total.marked_through != serial_.own()) [[unlikely]] {
      mark_open_intervals(id, total);
    }
    total.value.add(amount);
  }

  void count_mpi_call(Ticks now) {
    add_inside_mpi(metric::mpi_calls, 1);
    add(metric::mpi_time, static_cast<double>(elapsed(mpi_entered_.own(), now)));
  }
  Status note_mpi_event(EventId event, MpiCall kind);
  Status end_mpi_event(Ticks now, bool may_begin_a_batch);
  void close_batch_of_polls();

  bool is_main() const { return slot_ == 0; }

  Status begin_generally(EventId event, const Objects* objects = nullptr, Listener* only = nullptr,
                         bool heard = true);
  Status end_generally(EventId event, const Objects* objects = nullptr, Listener* only = nullptr);
  Frame& open(const Site& site, const Objects* objects, Listener* only, bool heard);
  void close(Frame& frame, const Objects* objects = nullptr);
  void close_at(Ticks now, Frame& frame, const Objects* objects = nullptr);
  void choose_row(Call& call);
  void wait_for_ranks(const Site& site, const Object& object, Listener& listener);
  void freeze_or_thaw(Ticks now);
  void decide_what_is_plain();
  const Site& site_of(EventId event, StageId stage);
  void make_room_for_a_frame();
  Frame& unstack(std::uint32_t depth);

  Status check_odd_amount(const char* call, double amount);
  void announce_work();
  void mark_open_intervals(MetricId id, Totals::Total& total);
  void note_others_at_start(Call& call);
  void note_others_gain(Call& call);

  template <class Change>
  void change_stay(Ticks now, Change change);
  Ticks now_if_heard() const { return listener_ != nullptr ? ticks_.now() : 0; }
  StageId wanted_stage() const;
  void ignore_push();
  void take_stray_ends();
  void adopt(std::shared_ptr<const Settings> settings);
  Audience& audience() { return *audiences_.back(); }
  void change_audience(std::unique_ptr<Audience> next, Ticks now);

  // What every begin and end touches comes first.
  const std::atomic<std::uint64_t>& logger_epoch_;
  std::uint64_t epoch_ = 0;
  Listener* listener_ = nullptr;  // the current audience as one
  std::uint32_t depth_ = 0;
  std::uint32_t ready_depth_ = 0;   // frames that exist, up to max_depth
  std::uint32_t plain_events_ = 0;  // the size of last_sites_, or 0 if no call can be plain
  bool has_logged_work_ = false;
  bool others_work_ = false;  // this is the main thread, and others have logged work
  Published<std::uint64_t> serial_;
  std::vector<std::unique_ptr<Frame>> frames_;  // a floor, depth_ open ones, then spare ones
  std::vector<const Site*> last_sites_;         // by event
  TickSource ticks_;
  Totals totals_;
  Stay stay_{totals_};

  bool suspended_ = false;
  bool paused_ = false;
  StageId credited_in_pause_ = no_id;
  Published<MpiCall> inside_mpi_;
  EventId mpi_event_ = no_id;
  Published<Ticks> mpi_entered_;
  Published<const MpiFunction*> mpi_function_;
  Published<Envelope> mpi_envelope_;
  PollBatches polls_;
  Listener* hearer_of_transfers_ = nullptr;

  Published<std::uint64_t> additions_;
  Published<double> told_cost_;
  SampledCost cost_of_listeners_;
  SampledCost cost_of_others_work_;
  std::uint64_t stray_ends_seen_ = 0;

  Logger& logger_;
  std::uint32_t slot_;
  std::vector<StageId> stages_;
  std::map<std::size_t, std::uint64_t> ignored_pushes_;           // by the depth at which they came
  std::unordered_map<std::uint64_t, const Site*> earlier_sites_;  // by event and stage
  std::unordered_map<const Site*, Frame*> deep_frames_;
  std::shared_ptr<const Settings> settings_;
  std::vector<std::unique_ptr<Audience>> audiences_;  // the last is current; open frames use others
};

}  // namespace flopwatch::impl
