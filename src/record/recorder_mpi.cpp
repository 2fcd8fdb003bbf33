// The recorder's MPI calls, where they leave the fast path.
#include "record/logger.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl {
namespace {

constexpr NodeLabel plain_mpi_call{.role = NodeRole::mpi_call};

}  // namespace

Status Recorder::enter_mpi(EventId event, bool may_be_batched) {
  if (is_inside_mpi()) return FLOPWATCH_NOT_RECORDING;
  if (begin_known(event != no_id ? tag::of_mpi_event(event) : tag::of_mpi_call, nullptr)) {
    mpi_entered_.set(tree_.current().start.own());
  } else if (event == no_id) {
    mpi_entered_.set(open(plain_mpi_call, nullptr, nullptr));
  } else {
    const Site& site = site_of(event, stage_, NodeRole::mpi_event);
    const NodeLabel label = label_for(site, NodeRole::mpi_event);
    mpi_entered_.set(
        open(label, frame_if_heard(site, label.row, site.on ? listener_ : nullptr), nullptr));
  }
  mpi_event_ = event;
  inside_mpi_.set(may_be_batched ? MpiCall::timed_poll : MpiCall::timed);
  return FLOPWATCH_OK;
}

Status Recorder::enter_mpi_for_subscribers(EventId event) {
  if (is_inside_mpi() || event == no_id) return enter_mpi();
  const Site& site = site_of(event, stage_, NodeRole::mpi_event);
  if (!site.on) return enter_mpi();
  mpi_entered_.set(open(
      plain_mpi_call, frame_if_heard(site, nullptr, subscribers().to_mpi_calls.as_one()), nullptr));
  inside_mpi_.set(MpiCall::timed);
  return FLOPWATCH_OK;
}

// A callback from inside the call may have left an event of its own open.
Status Recorder::leave_mpi() {
  const MpiCall inside = inside_mpi_.own();
  if (inside == MpiCall::none || (is_plain_ && try_leave_mpi(ticks_))) return FLOPWATCH_OK;
  inside_mpi_.set(MpiCall::none);
  const Ticks now = mpi_left_ = ticks_.now();
  const Node& node = tree_.current();
  if (is_plain_ && inside == MpiCall::timed_poll && node.tag == tag::of_mpi_event(mpi_event_)) {
    tree_.leave(now);
    // Being out of date makes whatever the thread records next close the batch first.
    if (polls_.begins_after(mpi_event_, &node, mpi_entered_.own(), now, logger_.clock()))
      invalidate();
    return FLOPWATCH_OK;
  }
  const SampledCost::Scope cost{cost_of_slow_paths_};
  const auto is_mpi = [](const NodeLabel& label, const Frame* /*frame*/) { return label.is_mpi(); };
  const auto call = tree_.remove(is_mpi, now);
  after_change_of_tree();
  if (call) close(call->frame, now);
  return FLOPWATCH_OK;
}

Ticket Recorder::tell(Transfer transfer) {
  if (subscribers().transfers.empty()) return 0;
  const Ticks now = ticks_.now();
  for (const auto& tell : subscribers().transfers)
    tell(transfer, is_inside_mpi() ? mpi_entered_.own() : now, now);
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
  for (const auto& tell : subscribers().call_parts)
    tell(part, mpi_entered_.own(), ticks_.now(), threshold);
  return threshold;
}

void Recorder::tell_of_receives(std::int32_t receives) {
  for (const auto& tell : subscribers().receives_of_call) tell(receives, mpi_entered_.own());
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
  OpenMpiCall call{std::string{function->name},
                   static_cast<double>(elapsed(entered, now)) * logger_.clock().seconds_per_tick(),
                   function->peer};
  if (call.role == PeerRole::none) return call;
  call.peer = envelope.peer();
  call.in_world = envelope.in_world();
  if (call.role != PeerRole::root) call.tag = envelope.tag();
  return call;
}

// The batch becomes one stay in its node. If its last poll is under way, that stays open.
void Recorder::close_batch_of_polls() {
  const Ticks now = ticks_.now();
  const auto [polls, inside] = polls_.close(now);
  if (polls == 0) return;
  const Site& site = site_of(polls_.event(), stage_, NodeRole::mpi_event);
  const NodeLabel label{
      .site = &site, .row = &site, .observers = settings_->observers, .role = NodeRole::mpi_event};
  mpi_entered_.set(now - inside);
  tree_.push({label, now - inside, nullptr, polls}, now - inside);
  if (inside_mpi_.own() == MpiCall::batched_poll) {
    inside_mpi_.set(MpiCall::timed);
  } else {
    tree_.leave(now);
  }
}

}  // namespace flopwatch::impl
