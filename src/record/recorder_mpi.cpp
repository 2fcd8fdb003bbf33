// The recorder's MPI calls, where they leave the fast path.
#include "record/logger.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl {
namespace {

constexpr NodeLabel plain_mpi_call{.role = NodeRole::mpi_call};

}  // namespace

Status Recorder::enter_mpi(EventId event, bool is_poll) {
  if (is_inside_mpi()) return FLOPWATCH_NOT_RECORDING;
  const Tag tag = event != no_id ? tag::of_mpi_event(event) : tag::of_mpi_call;
  if (is_poll && is_in_budget() && tree_.prepare_begin(tag) &&
      note_entry(tree_.begin_in_budget(tag, ticks_)))
    return FLOPWATCH_OK;
  if (begin_known(tag, nullptr)) {
    mpi_entered_.set(tree_.current().start.own());
  } else if (event == no_id) {
    mpi_entered_.set(open(plain_mpi_call, nullptr, nullptr));
  } else {
    const Site& site = site_of(event, stage_, NodeRole::mpi_event);
    const NodeLabel label = label_for(site, NodeRole::mpi_event);
    mpi_entered_.set(
        open(label, frame_if_heard(site, label.row, site.on ? listener_ : nullptr), nullptr));
  }
  inside_mpi_.set(MpiCall::timed);
  return FLOPWATCH_OK;
}

Status Recorder::enter_mpi_for_subscribers(EventId event, bool is_poll) {
  if (is_inside_mpi() || event == no_id) return enter_mpi(no_id, is_poll);
  const Site& site = site_of(event, stage_, NodeRole::mpi_event);
  if (!site.on) return enter_mpi();
  mpi_entered_.set(open(
      plain_mpi_call, frame_if_heard(site, nullptr, subscribers().to_mpi_calls.as_one()), nullptr));
  inside_mpi_.set(MpiCall::timed);
  return FLOPWATCH_OK;
}

// A callback from inside the call may have left an event of its own open.
Status Recorder::leave_mpi() {
  if (!is_inside_mpi() || (is_plain_ && (try_leave_untimed_poll() || try_leave_mpi(ticks_))))
    return FLOPWATCH_OK;
  inside_mpi_.set(MpiCall::none);
  if (Node& node = tree_.current();
      is_plain_ && node.tag >> 32 == (tag::mpi | tag::estimated) >> 32) {
    tree_.leave_estimated(node, mpi_left_ = now_in_order(ticks_));
    return FLOPWATCH_OK;
  }
  const Ticks now = mpi_left_ = ticks_.now();
  const SampledCost::Scope cost{cost_of_slow_paths_};
  const auto is_mpi = [](const NodeLabel& label, const Frame* /*frame*/) { return label.is_mpi(); };
  const auto call = tree_.remove(is_mpi, now);
  after_change_of_tree();
  if (call) close(call->frame, now);
  return FLOPWATCH_OK;
}

Ticks Recorder::entry_to_mpi() {
  if (inside_mpi_.own() == MpiCall::untimed) {
    mpi_entered_.set(ticks_.now());
    inside_mpi_.set(MpiCall::dated);
  }
  return mpi_entered_.own();
}

Ticket Recorder::tell(Transfer transfer) {
  if (subscribers().transfers.empty()) return 0;
  const Ticks entered = entry_to_mpi();
  const Ticks now = ticks_.now();
  for (const auto& tell : subscribers().transfers)
    tell(transfer, is_inside_mpi() ? entered : now, now);
  return transfer.ticket;
}

void Recorder::tell(const FileCall& call, std::string_view path) {
  if (!is_inside_mpi()) return;
  for (const auto& tell : subscribers().mpi_file_calls)
    tell(call, path, mpi_entered_.own(), ticks_.now());
}

sample::Threshold Recorder::tell(const CallPart& part) {
  if (!is_inside_mpi()) return sample::all;
  sample::Threshold threshold = 0;
  const Ticks entered = entry_to_mpi();
  for (const auto& tell : subscribers().call_parts) tell(part, entered, ticks_.now(), threshold);
  return threshold;
}

void Recorder::tell_of_receives(std::int32_t receives) {
  for (const auto& tell : subscribers().receives_of_call) tell(receives, entry_to_mpi());
}

// If the thread moves on to another call meanwhile, it is in none that is worth telling of.
OpenMpiCall Recorder::open_mpi_call() const {
  const Ticks entered = mpi_entered_.get();
  if (inside_mpi_.get() == MpiCall::none) return {};
  const MpiFunction* const function = mpi_function_.get();
  const Envelope envelope = mpi_envelope_.get();
  const Ticks now = ticks_.now();
  if (function == nullptr || inside_mpi_.get() == MpiCall::none || mpi_entered_.get() != entered)
    return {};
  const bool is_untimed = inside_mpi_.get() == MpiCall::untimed;
  const Ticks since = is_untimed ? std::max(entered, tree_.budget().missed_tick()) : entered;
  OpenMpiCall call{std::string{function->name},
                   static_cast<double>(elapsed(since, now)) * logger_.clock().seconds_per_tick(),
                   function->peer};
  if (call.role == PeerRole::none) return call;
  call.peer = envelope.peer();
  call.in_world = envelope.in_world();
  if (call.role != PeerRole::root) call.tag = envelope.tag();
  return call;
}

}  // namespace flopwatch::impl
