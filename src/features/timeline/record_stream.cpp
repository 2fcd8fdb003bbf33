#include "features/timeline/record_stream.hpp"

#include <algorithm>

#include "system/host_guard.hpp"

namespace flopwatch::impl {
namespace {

// For the record that crosses the limit, and a stop.
constexpr auto slack = static_cast<std::int64_t>(3 * timeline::longest_record);

}  // namespace

RecordStream::RecordStream(WriterChannel& channel, TickSource ticks, Ticks start)
    : last_{start}, channel_{channel}, ticks_{ticks} {
  limit_ = ring_.cursor();
}

char* RecordStream::encode(Ticks now, timeline::Other kind,
                           std::initializer_list<std::uint64_t> numbers) {
  char* at = start(now, timeline::Head::other);
  at = timeline::put_number(at, static_cast<std::uint8_t>(kind));
  at = timeline::put_number(at, numbers.size());
  for (const std::uint64_t number : numbers) at = timeline::put_number(at, number);
  return at;
}

// Grants start small and double, so that quiet threads do not hold what busy ones need.
void RecordStream::finish_and_make_room(char* end) {
  if (has_stopped_) return;
  const HostGuard guard;
  ring_.commit(end);
  channel_.bytes_left -= end - limit_;
  if (ring_.end_of_block() - end < 2 * slack && !move_to_next_block()) channel_.is_broken = true;

  const std::int64_t grant = std::min({next_grant_, channel_.bytes_left / 4 - slack,
                                       ring_.end_of_block() - ring_.cursor() - slack});
  has_stopped_ = grant <= 0 || channel_.is_broken;
  if (has_stopped_ && !channel_.is_broken) ring_.commit(encode(last_, timeline::Other::stop, {}));
  limit_ = ring_.cursor() + (has_stopped_ ? 0 : grant);
  channel_.bytes_left -= limit_ - ring_.cursor();
  next_grant_ = std::min<std::int64_t>(2 * next_grant_, BlockRing::block_size);
}

// Counting the seconds one by one keeps a job that was suspended from giving up.
bool RecordStream::move_to_next_block() {
  ring_.seal();
  channel_.block_sealed.notify();
  const bool must_wait = !ring_.can_move_on();
  const Ticks before = ticks_.now();
  for (int idle_seconds = 0;;) {
    const std::uint32_t count = channel_.block_emptied.count();
    if (ring_.can_move_on() || channel_.is_broken ||
        idle_seconds == WriterChannel::timeout_in_seconds)
      break;
    const auto deadline = FutexEvent::Clock::now() + std::chrono::seconds{1};
    idle_seconds = channel_.block_emptied.wait(count, deadline) ? 0 : idle_seconds + 1;
  }
  const Ticks length = must_wait ? elapsed(before, ticks_.now()) : 0;
  waited_.add(length);
  if (!ring_.can_move_on()) return false;

  ring_.move_on();
  if (must_wait)
    ring_.commit(encode(
        last_, timeline::Other::wait,
        {static_cast<std::uint64_t>(elapsed(last_, before)), static_cast<std::uint64_t>(length)}));
  return true;
}

}  // namespace flopwatch::impl
