// The recorder's events and work, where they leave the inlined path.
#include "record/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "profile/printable.hpp"
#include "record/logger.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

constinit const Site nowhere;

// Attaches objects to a call for the length of a block.
class Showing {
 public:
  Showing(Call& call, const Objects* objects) : call_{call} { call.objects = objects; }
  ~Showing() { call_.objects = nullptr; }
  Showing(const Showing&) = delete;
  Showing& operator=(const Showing&) = delete;

 private:
  Call& call_;
};

std::uint64_t key(EventId event, StageId stage) {
  return std::uint64_t{position(event)} << 32 | position(stage);
}

}  // namespace

Recorder::Recorder(Logger& logger, std::uint32_t slot)
    : logger_epoch_{logger.epoch()},
      ticks_{logger.clock().source()},
      logger_{logger},
      slot_{slot},
      settings_{std::make_shared<Settings>()} {
  frames_.push_back(std::make_unique<Frame>(totals_));
  frames_.front()->tag = not_plain;  // so that no end takes the floor for its frame
  audiences_.push_back(std::make_unique<Audience>(settings_->handlers, slot, cost_of_listeners_));
  if (is_main()) stages_.push_back(main_stage);
  stay_.borrowed = !is_main();
  prepare(stay_);
}

Status Recorder::begin(EventId event, const Objects& objects, Listener* only) {
  return begin_generally(event, &objects, only);
}

Status Recorder::end(EventId event, const Objects& objects, Listener* only) {
  return end_generally(event, &objects, only);
}

Status Recorder::begin_unheard(EventId event) {
  return begin_generally(event, nullptr, nullptr, false);
}

Status Recorder::begin_generally(EventId event, const Objects* objects, Listener* only,
                                 bool heard) {
  const Names& events = logger_.registry().events;
  if (!events.contains(event)) {
    return logger_.misuses().report_bad_handle("flopwatch_event_begin", events, event);
  }
  const Site& site = site_of(event, stay_.stage);
  if (settings_->synchronises && objects != nullptr && (*objects)[0] != nullptr &&
      only == nullptr && site.on) {
    wait_for_ranks(site, *(*objects)[0], audience());
  }
  if (depth_ + 1 == frames_.size()) make_room_for_a_frame();
  if (depth_ < max_depth || only != nullptr) {
    open(site, objects, only, heard);
    return FLOPWATCH_OK;
  }

  // Folding bounds the memory of a program that forgets an end in a loop.
  const HostGuard guard;
  Frame*& deep = deep_frames_[&site];
  if (deep == nullptr) deep = &open(site, objects, only, heard);
  ++deep->deep_calls;
  return FLOPWATCH_OK;
}

Recorder::Frame& Recorder::open(const Site& site, const Objects* objects, Listener* only,
                                bool heard) {
  Listener* const usual = heard && site.on.load(std::memory_order_relaxed) ? listener_ : nullptr;
  Frame& frame = stack(site, only != nullptr ? only : usual, position(site.event) | not_plain);
  frame.direct = only != nullptr;
  if (frame.listener == nullptr) return frame;
  choose_row(frame);
  if (others_work_) note_others_at_start(frame);
  frame.start_at(ticks_.now());
  const Showing showing{frame, objects};
  frame.listener->begin(frame);
  return frame;
}

void Recorder::close(Frame& frame, const Objects* objects) {
  if (frame.listener != nullptr) close_at(ticks_.now(), frame, objects);
}

void Recorder::close_at(Ticks now, Frame& frame, const Objects* objects) {
  if (others_work_) note_others_gain(frame);
  const Showing showing{frame, objects};
  frame.listener->end(frame, now);
}

void Recorder::choose_row(Call& call) {
  call.row = paused_ ? &site_of(call.event(), main_stage) : call.site;
  if (call.row->muted.load(std::memory_order_relaxed)) call.row = nullptr;
  call.row_number = call.row != nullptr ? call.row->number : Call::no_row;
}

Status Recorder::sync(EventId event, const Object& object, Listener* only) {
  const Names& events = logger_.registry().events;
  if (!events.contains(event)) {
    return logger_.misuses().report_bad_handle("flopwatch_event_sync", events, event);
  }
  const Site& site = site_of(event, stay_.stage);
  if (only != nullptr || site.on)
    wait_for_ranks(site, object, only != nullptr ? *only : audience());
  return FLOPWATCH_OK;
}

// Whether there is a barrier depends on nothing that a rank's own handlers could change.
void Recorder::wait_for_ranks(const Site& site, const Object& object, Listener& listener) {
  const bool recursive = std::any_of(frames_.begin() + 1, frames_.begin() + depth_ + 1,
                                     [&](const auto& frame) { return frame->site == &site; });
  if (recursive || object.barrier == nullptr || !site.collective || site.muted) return;

  Call wait{totals_};
  wait.tag = position(site.event);
  wait.site = &site;

  choose_row(wait);
  wait.start_at(ticks_.now());
  Ticks now = wait.start();
  if (settings_->synchronises) {
    static constinit const MpiFunction barrier{"the barrier of -log_sync"};
    announce_mpi_call(barrier, {});
    const bool entered = enter_mpi() == FLOPWATCH_OK;
    object.barrier(object.barrier_context);
    if (entered) leave_mpi();
    now = ticks_.now();
  }
  const Objects objects{&object};
  const Showing showing{wait, &objects};
  listener.synced(wait, now);
}

Status Recorder::tell_of_object(const Object& object, bool created, Listener* only) {
  Listener& listener = only != nullptr ? *only : audience();
  (listener.*(created ? &Listener::created : &Listener::destroyed))(object, stay_.stage,
                                                                    ticks_.now());
  return FLOPWATCH_OK;
}

void Recorder::decide_what_is_plain() {
  const bool possible = listener_ != nullptr && ticks_.is_processor() && !others_work_ && !paused_;
  plain_events_ = possible ? static_cast<std::uint32_t>(last_sites_.size()) : 0;
}

Status Recorder::end_generally(EventId event, const Objects* objects, Listener* only) {
  for (std::uint32_t depth = depth_; depth > 0; --depth) {
    Frame& frame = *frames_[depth];
    if (frame.site->event != event || (frame.direct ? frame.listener : nullptr) != only) continue;
    if (frame.deep_calls > 1) {
      --frame.deep_calls;
    } else {
      close(unstack(depth), objects);
    }
    return FLOPWATCH_OK;
  }

  const HostGuard guard;
  const Names& events = logger_.registry().events;
  if (!events.contains(event)) {
    return logger_.misuses().report_bad_handle("flopwatch_event_end", events, event);
  }
  if (only == nullptr) logger_.offer_stray_end({event, slot_, ticks_.now()});
  return logger_.misuses().report(
      FLOPWATCH_UNMATCHED, "event " + quote(events[event].name) +
                               " ended with no recorded begin on its thread; the end was ignored, "
                               "unless another thread had the event open");
}

const Site& Recorder::site_of(EventId event, StageId stage) {
  const std::uint32_t index = position(event);
  if (index < last_sites_.size()) {
    if (last_sites_[index]->stage == stage) return *last_sites_[index];
    if (const auto site = earlier_sites_.find(key(event, stage)); site != earlier_sites_.end()) {
      return *(last_sites_[index] = site->second);
    }
  }

  const HostGuard guard;
  if (index >= last_sites_.size()) {
    last_sites_.resize(index + 1, &nowhere);
    decide_what_is_plain();
  }
  const Site& site = logger_.sites().visit(event, stage, is_main());
  // Only events that run in several stages need the map.
  if (const Site* last = last_sites_[index]; last != &nowhere) {
    earlier_sites_.emplace(key(event, last->stage), last);
    earlier_sites_.emplace(key(event, site.stage), &site);
  }
  return *(last_sites_[index] = &site);
}

void Recorder::make_room_for_a_frame() {
  const HostGuard guard;
  frames_.push_back(std::make_unique<Frame>(totals_));
  ready_depth_ = std::min(static_cast<std::uint32_t>(frames_.size() - 1), max_depth);
}

// Takes a frame out of the stack, from anywhere in it, since events may overlap.
Recorder::Frame& Recorder::unstack(std::uint32_t depth) {
  Frame& frame = *frames_[depth];
  for (; depth < depth_; ++depth) frames_[depth].swap(frames_[depth + 1]);
  --depth_;
  frame.direct = false;
  if (std::exchange(frame.deep_calls, 0) != 0) deep_frames_.erase(frame.site);
  return frame;
}

Status Recorder::add_to_counter(CounterId counter, double amount) {
  constexpr const char* call = "flopwatch_counter_add";
  const Names& counters = logger_.registry().counters;
  if (!counters.contains(counter)) {
    return logger_.misuses().report_bad_handle(call, counters, counter);
  }
  if (!is_ordinary_amount(amount)) return check_odd_amount(call, amount);
  add(metric_of(counter), totals_.counter(metric_of(counter)), amount);
  additions_.add(2);  // it costs about twice as much as flops
  totals_.note_change();
  return FLOPWATCH_OK;
}

Status Recorder::add_checked(const char* call, MetricId id, double amount) {
  if (!is_ordinary_amount(amount)) return check_odd_amount(call, amount);
  add(id, amount);
  return FLOPWATCH_OK;
}

Status Recorder::add_gpu_flops(double flops) {
  const Status status = add_checked("flopwatch_add_gpu_flops", metric::gpu_flops, flops);
  if (status != FLOPWATCH_OK) return status;
  audience().added_gpu_flops(flops);
  return add_flops(flops);
}

Status Recorder::add_traffic(const char* call, MetricId times, MetricId volume, double bytes) {
  const Status status = add_checked(call, volume, bytes);
  if (status == FLOPWATCH_OK) add(times, 1);
  return status;
}

Status Recorder::sample(GaugeId gauge, double value) {
  const Names& gauges = logger_.registry().gauges;
  if (!gauges.contains(gauge))
    return logger_.misuses().report_bad_handle("a sample", gauges, gauge);
  constexpr double largest = 1e100;  // so that sums of squares cannot overflow
  if (std::bit_cast<std::uint64_t>(std::abs(value)) > std::bit_cast<std::uint64_t>(largest)) {
    const HostGuard guard;
    return logger_.misuses().report(FLOPWATCH_BAD_ARGUMENT,
                                    "a sample of " + quote(gauges[gauge].name) +
                                        " is huge or not a number; it was not counted");
  }
  audience().sampled(gauge, value);
  return FLOPWATCH_OK;
}

Status Recorder::check_odd_amount(const char* call, double amount) {
  const HostGuard guard;
  if (amount == 0) return FLOPWATCH_OK;  // minus zero
  std::string what = std::string{call} + " was given " +
                     (std::isfinite(amount) ? "a negative amount" : "an amount that is not finite");
  if (depth_ > 0) {
    what += " in event " + quote(logger_.registry().events[frames_[depth_]->site->event].name);
  }
  return logger_.misuses().report(FLOPWATCH_BAD_ARGUMENT, what + "; it was not counted");
}

void Recorder::announce_work() {
  has_logged_work_ = true;
  if (!is_main()) logger_.announce_others_work();
}

void Recorder::mark_open_intervals(MetricId id, Totals::Total& total) {
  if (!has_logged_work_) announce_work();
  const double value = total.value.own();
  const std::uint64_t marked_through = std::exchange(total.marked_through, serial_.own());
  // The floor has serial 0, which ends the loop.
  for (auto* frame = &frames_[depth_]; (*frame)->serial() > marked_through; --frame) {
    (*frame)->mark(id, value);
  }
  if (stay_.serial() > marked_through) stay_.mark(id, value);
}

void Recorder::note_others_at_start(Call& call) {
  if (!call.site->main_only.load(std::memory_order_relaxed)) return;
  Values& totals = call.others_gain;  // borrowed until the end, to save an allocation
  cost_of_others_work_.run([&] { logger_.sum_other_threads(totals); });
  totals.for_each([&](MetricId id, double total) { call.others_at_start.reach(id).set(total); });
  for (MetricId id = 0; id < call.others_at_start.size(); ++id)
    call.others_at_start.reach(id).set(totals[id]);
}

void Recorder::note_others_gain(Call& call) {
  if (!call.site->main_only.load(std::memory_order_relaxed)) return call.others_gain.clear();
  totals_.note_change();
  cost_of_others_work_.run([&] { logger_.sum_other_threads(call.others_gain); });
  call.others_gain = call.others_gain_until(std::move(call.others_gain));
}

}  // namespace flopwatch::impl
