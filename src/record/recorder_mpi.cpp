// The recorder's MPI calls, where they leave the inlined path.
#include "record/logger.hpp"
#include "record/recorder.hpp"

namespace flopwatch::impl {

Status Recorder::enter_mpi(EventId event, bool may_be_batched) {
  if (inside_mpi_.own() != MpiCall::none || depth_ >= max_depth) return enter_mpi();
  if (begin(event) != FLOPWATCH_OK) return enter_mpi();
  return note_mpi_event(event, may_be_batched ? MpiCall::as_timed_poll : MpiCall::as_event);
}

Status Recorder::enter_mpi_for_transfers(EventId event) {
  if (inside_mpi_.own() != MpiCall::none || depth_ >= max_depth ||
      hearer_of_transfers_ == nullptr || event == no_id || !site_of(event, stay_.stage).on)
    return enter_mpi();
  begin_generally(event, nullptr, hearer_of_transfers_);
  frames_[depth_]->direct = false;  // it ends as any other MPI event does
  return note_mpi_event(event, MpiCall::as_event);
}

Status Recorder::note_mpi_event(EventId event, MpiCall kind) {
  const Frame& frame = *frames_[depth_];
  mpi_entered_.set(frame.listener != nullptr ? frame.start() : ticks_.now());
  mpi_event_ = event;
  inside_mpi_.set(kind);
  return FLOPWATCH_OK;
}

Ticket Recorder::tell(const Transfer& transfer) {
  if (hearer_of_transfers_ == nullptr) return 0;
  const Ticks now = ticks_.now();
  const bool is_in_a_call = inside_mpi_.own() != MpiCall::none;
  return hearer_of_transfers_->transferred(transfer, is_in_a_call ? mpi_entered_.own() : now, now);
}

// A callback from inside the call may have left an event of its own open.
Status Recorder::end_mpi_event(Ticks now, bool may_begin_a_batch) {
  count_mpi_call(now);
  Frame& frame = *frames_[depth_];
  if (depth_ == 0 || frame.event() != mpi_event_) return end_generally(mpi_event_);
  --depth_;
  if (frame.listener == nullptr) return FLOPWATCH_OK;
  close_at(now, frame);
  // Being out of date makes whatever the thread records next close the batch first.
  if (may_begin_a_batch && listener_ == frame.listener && listener_->takes_repeats() &&
      !others_work_ &&
      polls_.begins_after(mpi_event_, serial_.own(), mpi_entered_.own(), now, logger_.clock()))
    epoch_ = 0;
  return FLOPWATCH_OK;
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

// The batch becomes one call that is repeated. If its last poll is under way, that call stays open.
void Recorder::close_batch_of_polls() {
  const Ticks now = ticks_.now();
  const auto [polls, inside] = polls_.close(now);
  if (polls == 0) return;
  mpi_event_ = polls_.event();
  mpi_entered_.set(now - inside);
  Frame& frame =
      stack(site_of(mpi_event_, stay_.stage), listener_, position(mpi_event_) | not_plain);
  choose_row(frame);
  frame.start_at(mpi_entered_.own());
  listener_->begin(frame);
  listener_->repeat(frame, polls - 1);
  add_inside_mpi(metric::mpi_calls, polls - 1);
  if (inside_mpi_.own() == MpiCall::as_batched_poll) {
    inside_mpi_.set(MpiCall::as_event);
  } else {
    end_mpi_event(now, false);
  }
}

}  // namespace flopwatch::impl
