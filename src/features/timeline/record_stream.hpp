#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>

#include "features/timeline/block_ring.hpp"
#include "features/timeline/shared/format.hpp"
#include "record/clock.hpp"
#include "system/futex_event.hpp"

namespace flopwatch::impl {

// What the streams of one timeline share with whoever writes them out.
struct WriterChannel {
  // For so long, a writer that makes no headway is waited for.
  static constexpr int timeout_in_seconds = 30;

  FutexEvent& block_sealed;
  FutexEvent block_emptied{};
  std::atomic<std::int64_t> bytes_left{0};
  std::atomic<bool> is_broken{false};
};

// One thread's records, encoded. When the ring is full it waits for the writer. When the bytes run
// out or the channel breaks, it stops, and from then on discards what it is given.
class RecordStream {
 public:
  RecordStream(WriterChannel& channel, TickSource ticks, Ticks start);

  [[gnu::always_inline]] void put(Ticks now, timeline::Head head) { finish(start(now, head)); }
  [[gnu::always_inline]] void put(Ticks now, timeline::Head head, std::uint64_t number) {
    finish(timeline::put_number(start(now, head), number));
  }
  void put(Ticks now, timeline::Other kind, std::initializer_list<std::uint64_t> numbers) {
    finish(encode(now, kind, numbers));
  }

  bool has_stopped() const { return has_stopped_; }

  // For other threads.
  BlockRing& ring() { return ring_; }
  Ticks waited() const { return waited_.get(); }

 private:
  [[gnu::always_inline]] char* start(Ticks now, timeline::Head head) {
    const Ticks passed = elapsed(last_, now);
    last_ += passed;
    return timeline::put_number(
        ring_.cursor(), static_cast<std::uint64_t>(passed) << 2 | static_cast<std::uint8_t>(head));
  }
  [[gnu::always_inline]] void finish(char* end) {
    if (end >= limit_) [[unlikely]] {
      return finish_and_make_room(end);
    }
    ring_.commit(end);
  }

  char* encode(Ticks now, timeline::Other kind, std::initializer_list<std::uint64_t> numbers);
  [[gnu::noinline]] void finish_and_make_room(char* end);
  bool move_to_next_block();

  Ticks last_;
  char* limit_ = nullptr;  // how far records may go without asking for more
  BlockRing ring_;
  WriterChannel& channel_;
  TickSource ticks_;
  std::int64_t next_grant_ = 1024;
  Published<Ticks> waited_;
  bool has_stopped_ = false;
};

}  // namespace flopwatch::impl
