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
#include "record/call_tree.hpp"
#include "record/frames.hpp"
#include "record/listener_list.hpp"
#include "record/sampled_cost.hpp"
#include "record/settings.hpp"
#include "record/totals.hpp"
#include "record/work_for_main.hpp"

namespace flopwatch::impl {

class Logger;

// What a thread may do without further tests. Whoever changes the logger closes these for all
// threads, so each path tests one word of its own thread's.
class FastPaths {
 public:
  // Finite and not negative, found without a comparison that would trap on a NaN.
  static constexpr std::uint64_t ordinary_amounts = 0x7ff0'0000'0000'0000;

  // Unless it is closed, the tree has room and the clock is the processor's. In this order, one
  // comparison tells the last two apart from each other and from the rest.
  enum class Calls : std::uint8_t { closed, heard, in_budget, exact };
  Calls calls() const { return calls_.load(std::memory_order_relaxed); }
  // Whether nobody listens to calls.
  bool takes_calls() const { return calls() >= Calls::in_budget; }
  // The current node is all that has to hear of them.
  bool takes_flops(double flops) const {
    return std::bit_cast<std::uint64_t>(flops) < flops_limit_.load(std::memory_order_relaxed);
  }
  // Whether nothing that concerns this thread has changed in the logger.
  bool is_up_to_date() const { return is_up_to_date_.load(std::memory_order_relaxed); }

  // From any thread, after the change.
  void invalidate() const {
    if (!is_up_to_date_ && calls_ == Calls::closed && flops_limit_ == 0) return;
    is_up_to_date_ = false;
    calls_ = Calls::closed;
    flops_limit_ = 0;
    is_up_to_date_ = false;  // the owner may have caught up in between
  }

 protected:
  mutable std::atomic<std::uint64_t> flops_limit_{0};
  mutable std::atomic<Calls> calls_{Calls::closed};
  mutable std::atomic<bool> is_up_to_date_{false};
};

// Keeps a thread's call tree and stage stack, and tells the handlers' listeners.
// Once warm, it takes no lock, allocates nothing and writes only its own memory.
// Only the thread that holds the slot may call it, and only while it is up to date.
class alignas(128) Recorder : public FastPaths {
 public:
  static constexpr std::size_t max_stage_depth = 65'536;

  // `main` is null for the main thread's own.
  Recorder(Logger& logger, std::uint32_t slot, const Recorder* main);

  Recorder& updated();

  // ---- The fast paths, for when FastPaths allows them. False means that nothing was done. ----

  template <class Clock>
  [[gnu::always_inline]] bool try_begin(EventId event, const Clock& clock) {
    return tree_.try_begin(tag::of_event(event), clock) != nullptr;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_end(EventId event, const Clock& clock) {
    return tree_.try_end(tag::of_event(event), clock);
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_begin_in_budget(EventId event, const Clock& clock) {
    return tree_.try_begin_in_budget(tag::of_event(event), clock) != Begun::no;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_end_in_budget(EventId event, const Clock& clock) {
    return tree_.try_end_in_budget(tag::of_event(event), clock);
  }
  template <class Clock>
  bool try_end_estimated(EventId event, const Clock& clock) {
    return tree_.try_end_estimated(tag::of_event(event), clock);
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_begin_heard(Tag tag, const Objects* objects, const Clock& clock) {
    if (is_suspended_ || !frames_.has_one_ready()) [[unlikely]] {
      return false;
    }
    Frame* frame = nullptr;
    const Node* const begun = tree_.try_begin(tag, clock, [&](Node& node) {
      node.frame = frame = &frames_.take_ready(*node.label.site, node.label.row, listener_);
      node.tag = tag | tag::has_frame;
    });
    if (begun == nullptr) [[unlikely]] {
      return false;
    }
    tell_of_begin(*frame, begun->start.own(), objects);
    return true;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_end_heard(Tag tag, const Objects* objects, const Clock& clock) {
    Node& node = tree_.current();
    if (is_suspended_ || node.tag != (tag | tag::has_frame) || node.frame->has_duties)
        [[unlikely]] {
      return false;
    }
    const Ticks now = clock.now();
    Frame& frame = *node.frame;
    node.frame = nullptr;
    node.tag = tag;
    tree_.leave(node, now);
    tell_of_end(frame, now, objects);
    return true;
  }
  [[gnu::always_inline]] void add_flops_to_node(double flops) {
    tree_.current().flops.add(flops);
    additions_.add(1);
  }
  // This and the one for polls need a call that has been announced.
  template <class Clock>
  [[gnu::always_inline]] bool try_enter_mpi(Tag tag, const Clock& clock) {
    const Node* const node = tree_.try_begin(tag, clock);
    if (node == nullptr) [[unlikely]] {
      return false;
    }
    mpi_entered_.set(node->start.own());
    inside_mpi_.set(MpiCall::timed);
    return true;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_leave_mpi(const Clock& clock) {
    Node& node = tree_.current();
    if (inside_mpi_.own() != MpiCall::timed || node.tag >> 32 != tag::mpi >> 32) [[unlikely]] {
      return false;
    }
    inside_mpi_.set(MpiCall::none);
    tree_.leave(node, mpi_left_ = clock.now());
    return true;
  }
  template <class Clock>
  [[gnu::always_inline]] bool try_enter_poll_in_budget(Tag tag, const Clock& clock) {
    return note_entry(tree_.try_begin_in_budget(tag, clock));
  }
  // It announces the call too. `may` is asked last.
  template <class May>
  [[gnu::always_inline]] bool try_enter_untimed_poll(Tag tag, const MpiFunction& function,
                                                     Envelope envelope, May may) {
    if (!tree_.try_repeat_untimed(tag, [&] { return !is_inside_mpi() && may(); })) [[unlikely]] {
      return false;
    }
    mpi_function_.set(&function);
    mpi_envelope_.set(envelope);
    inside_mpi_.set(MpiCall::untimed);
    return true;
  }
  [[gnu::always_inline]] bool try_leave_untimed_poll() {
    Node& node = tree_.current();
    if (!node.is_untimed.own() || node.tag >> 32 != tag::mpi >> 32) [[unlikely]] {
      return false;
    }
    inside_mpi_.set(MpiCall::none);
    tree_.leave_untimed(node);
    return true;
  }
  template <MetricId times>
  [[gnu::always_inline]] bool try_add_message(double bytes) {
    const auto [count, volume] = tree_.current().amounts.find_two_quickly(times);
    if (count == nullptr || volume == nullptr || !is_main()) [[unlikely]] {
      return false;
    }
    count->add(1);
    volume->add(bytes);
    return true;
  }

  // ---- Events ----

  Status begin(EventId event) {
    return is_exact() && try_begin(event, ticks_) ? FLOPWATCH_OK : begin_slow(event, nullptr);
  }
  Status end(EventId event) {
    return is_exact() && try_end(event, ticks_) ? FLOPWATCH_OK : end_slow(event, nullptr);
  }
  // The same with objects. The first one's barrier is used for -log_sync.
  Status begin(EventId event, const Objects& objects);
  Status end(EventId event, const Objects& objects) { return end_slow(event, &objects); }
  // Begins a call as if its event were off.
  Status begin_unrecorded(EventId event);
  // From 0 for the innermost; no_id past the outermost.
  EventId open_event(std::uint32_t index) const;

  // With `only`, just that handler is told, whatever the switches say.
  using OneHandler = std::shared_ptr<Handler>;
  Status sync(EventId event, const Object& object, const OneHandler& only = nullptr);
  Status tell_of_object(const Object& object, bool created, const OneHandler& only = nullptr);
  void name_object(const Object& object, const char* name) {
    for (const auto& tell : subscribers().object_names) tell(object, name);
  }
  Status send_begin(EventId event, const Objects& objects, const OneHandler& only);
  Status send_end(EventId event, const Objects& objects, const OneHandler& only);
  void send_stage(StageId stage, bool is_push, const OneHandler& only);

  // ---- Work ----

  [[gnu::always_inline]] Status add_flops(double flops) {
    return add_checked("flopwatch_add_flops", metric::flops, flops);
  }
  Status add_gpu_flops(double flops);
  Status add_to_counter(CounterId counter, double amount);
  // These add what the program declares itself, through the function `call`.
  [[gnu::always_inline]] Status add_checked(const char* call, MetricId id, double amount) {
    if (std::bit_cast<std::uint64_t>(amount) >= ordinary_amounts) [[unlikely]] {
      return check_odd_amount(call, amount);
    }
    add(id, amount);
    return FLOPWATCH_OK;
  }
  Status add_traffic(const char* call, MetricId times, MetricId volume, double bytes);
  [[gnu::always_inline]] void add(MetricId id, double amount) {
    tree_.add(id, amount);
    additions_.add(2);  // by its cost, beside the fast path's
    if (!keeps_totals_) return;
    id == metric::flops ? totals_.flops.add(amount) : totals_.add(id, amount);
    if (!is_main()) pass_to_main(id, amount);
  }

  Status end_step(StepSource source) {
    for (const auto& tell : subscribers().steps) tell(source);
    return FLOPWATCH_OK;
  }
  Status sample(GaugeId gauge, double value);
  Status mark_gpu_span(GpuStream stream, SpanEdge edge);

  // ---- MPI ----

  // Says which call is about to be entered, for live snapshots. False inside another.
  bool announce_mpi_call(const MpiFunction& function, Envelope envelope) {
    if (is_inside_mpi()) [[unlikely]] {
      return false;
    }
    mpi_function_.set(&function);
    mpi_envelope_.set(envelope);
    return true;
  }
  // Brackets a call of MPI. Inside one, entering fails, and must not be followed by leaving.
  // With no event, it is only timed. The second makes it one for subscribers to `mpi_calls` alone.
  // Only polls may go untimed, since waiting is worked out from the times of the others.
  Status enter_mpi(EventId event = no_id, bool is_poll = false);
  Status enter_mpi_for_subscribers(EventId event, bool is_poll = false);
  Status leave_mpi();
  // For a post, it returns the ticket that is to come with the receive.
  Ticket tell(Transfer transfer);
  void tell(const FileCall& call, std::string_view path);
  sample::Threshold tell(const CallPart& part);
  void tell_of_receives(std::int32_t receives);
  // After it has been left.
  void tell_of_collective(std::uintptr_t call_site) {
    to_collectives_->add_call(call_site, mpi_left_);
  }
  // Whether a call that could not be entered is the program's, from a callback inside another.
  bool is_from_callback(const MpiFunction& function) const {
    const MpiFunction* const outer = mpi_function_.own();
    return outer != nullptr && outer != &function && outer->runs_callbacks();
  }
  void add_own_cost(double seconds) { told_cost_.add(seconds); }
  Ticks latest_return_from_mpi() const { return mpi_left_; }
  const MpiFunction* latest_mpi_function() const { return mpi_function_.own(); }
  // For an untimed poll, it is the time at which this is first asked.
  Ticks entry_to_mpi();

  // ---- Stages ----

  Status push_stage(StageId stage);
  Status pop_stage();
  // Pops a stage from wherever it is. Those above it are popped and pushed again.
  Status end_stage(StageId stage);
  StageId stage() const { return stage_; }
  // Where the summary counts the thread's time now, or no_id.
  StageId credited_stage() const { return credited_for(stage_); }
  bool is_paused() const { return is_paused_; }

  // While the user's callbacks run, the recorder is in mid-change and must not be called.
  class Suspension {
   public:
    explicit Suspension(Recorder& recorder) : recorder_{recorder} {
      recorder.is_suspended_ = true;
      if (recorder.takes_calls()) recorder.invalidate();
    }
    ~Suspension() { recorder_.is_suspended_ = false; }
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;

   private:
    Recorder& recorder_;
  };
  bool is_suspended() const { return is_suspended_; }

  // They are kept from the first call on, which slows down additions of work.
  const Totals& keep_totals();

  // Closes what a finished thread left open, so that the next one finds the slot clean.
  void vacate();

  // ---- From any thread ----

  Logger& logger() const { return logger_; }
  std::uint32_t slot() const { return slot_; }
  const CallTree& tree() const { return tree_; }
  const WorkForMain& work_for_main() const { return work_for_main_; }
  OpenMpiCall open_mpi_call() const;
  // Null outside MPI. Safe in a signal handler.
  const MpiFunction* mpi_function() const {
    return inside_mpi_.get() != MpiCall::none ? mpi_function_.get() : nullptr;
  }
  Ticks latest_entry_to_mpi() const { return mpi_entered_.get(); }
  std::uint64_t additions_of_work() const { return additions_.get(); }
  // The part of flopwatch's cost that does not follow from the numbers of calls and additions.
  double measured_cost() const {
    return told_cost_.get() + cost_of_slow_paths_.seconds() + cost_of_listeners_.seconds();
  }

 private:
  using OpenCall = CallTree::OpenCall;
  using Begun = CallTree::Begun;

  // An untimed call is dated once somebody has asked for its entry.
  enum class MpiCall : std::uint8_t { none, timed, untimed, dated };

  bool is_main() const { return slot_ == 0; }
  bool is_inside_mpi() const { return inside_mpi_.own() != MpiCall::none; }
  bool is_in_budget() const { return is_plain_ && tree_.budget().is_on(); }
  bool is_exact() const { return is_plain_ && !tree_.budget().is_on(); }
  [[gnu::always_inline]] bool note_entry(Begun begun) {
    if (begun == Begun::no) return false;
    if (begun == Begun::timed) mpi_entered_.set(tree_.current().start.own());
    inside_mpi_.set(begun == Begun::timed ? MpiCall::timed : MpiCall::untimed);
    return true;
  }

  Status begin_slow(EventId event, const Objects* objects);
  Status end_slow(EventId event, const Objects* objects);
  bool begin_known(Tag tag, const Objects* objects);
  Status end_any(EventId event, const Objects* objects, const Handler* only);
  NodeLabel label_for(const Site& site, NodeRole role);
  const Site* row_for(const Site& site);
  Ticks open(const NodeLabel& label, Frame* frame, const Objects* objects);
  Frame* frame_if_heard(const Site& site, const Site* row, Listener* listener);
  [[gnu::always_inline]] static void tell_of_begin(Frame& frame, Ticks now,
                                                   const Objects* objects) {
    frame.start = now;
    frame.objects = objects;
    frame.listener->begin(frame);
  }
  [[gnu::always_inline]] void tell_of_end(Frame& frame, Ticks now, const Objects* objects) {
    frame.objects = objects;
    frames_.give_back(frame);
    frame.listener->end(frame, now);
  }
  void close(Frame* frame, Ticks now, const Objects* objects = nullptr);
  void after_change_of_tree();
  void wait_for_ranks(const Site& site, const Object& object, const Subscriptions& subscribers);
  const Site& site_of(EventId event, StageId stage, NodeRole role = NodeRole::event);
  Status check_event(const char* call, EventId event);

  Status check_odd_amount(const char* call, double amount);
  void pass_to_main(MetricId id, double amount);

  NodeLabel label_for_stage(StageId stage, NodeRole role) const;
  StageId credited_for(StageId stage) const;
  StageId followed_stage() const;
  void note_stage();
  void ignore_push();

  void catch_up();
  void take_stray_ends();
  void adopt(std::shared_ptr<const Settings> settings);
  void follow_settings_in_tree(bool has_new_settings);
  const Observers* without_stopped_trees(const Observers& observers, const NodeLabel& root);
  void change_subscriptions(const Settings& earlier, Ticks now);
  Subscribers& subscribers_of(const OneHandler& handler);
  Subscribers& subscribers() { return *subscribers_.back(); }

  // What the fast paths touch comes first.
  bool is_plain_ = false;  // as takes_calls, whatever the clock
  bool is_suspended_ = false;
  Published<MpiCall> inside_mpi_;
  Published<std::uint64_t> additions_;
  Published<Ticks> mpi_entered_;
  Ticks mpi_left_ = 0;
  Published<const MpiFunction*> mpi_function_;
  Published<Envelope> mpi_envelope_;
  CollectiveListener null_listener_;
  CollectiveListener* to_collectives_ = &null_listener_;
  CallTree tree_;

  TickSource ticks_;
  Listener* listener_ = nullptr;  // all subscribers to calls, as one
  FramePool frames_;
  SampledCost cost_of_slow_paths_;
  SampledCost cost_of_listeners_;
  Published<double> told_cost_;

  bool keeps_totals_;
  bool holds_work_ = false;
  bool was_overflowing_ = false;
  Totals totals_;
  WorkForMain work_for_main_;

  Logger& logger_;
  std::uint32_t slot_;
  StageId stage_ = main_stage;
  bool is_paused_ = false;
  StageId credited_in_pause_ = no_id;
  std::uint64_t stray_ends_seen_ = 0;
  std::vector<StageId> stages_;
  std::map<std::size_t, std::uint64_t> ignored_pushes_;           // by the depth at which they came
  std::vector<const Site*> last_sites_;                           // by event
  std::unordered_map<std::uint64_t, const Site*> earlier_sites_;  // by event and stage
  std::unordered_map<const Site*, std::uint64_t> deep_calls_;
  std::shared_ptr<const Settings> settings_;
  std::map<OneHandler, Subscribers> by_handler_;
  // Those of all running handlers. The last are current, and open calls may use the others.
  std::vector<std::unique_ptr<Subscribers>> subscribers_;
};

}  // namespace flopwatch::impl
