// A rank's timeline file: a first line, then chunks. docs/timeline-format.md describes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "features/timeline/shared/varint.hpp"

namespace flopwatch::impl::timeline {

inline constexpr std::string_view first_line_start = "flopwatch timeline ";
inline constexpr std::string_view first_line = "flopwatch timeline 1\n";

// ---- Chunks ----

inline constexpr std::size_t chunk_header_size = 16;
inline constexpr std::size_t largest_chunk = 1 << 20;

namespace chunk {
// A thread's records have the kind `first_thread` plus its slot.
enum : std::uint32_t { identity, names, alignment, progress, first_thread = 16 };
}  // namespace chunk

std::array<char, chunk_header_size> chunk_header(std::uint32_t kind, std::string_view payload);
std::string whole_chunk(std::uint32_t kind, std::string_view payload);

// Two readings taken together.
struct Moment {
  std::int64_t ticks = 0;
  std::int64_t nanoseconds_since_1970 = 0;
};

struct Identity {
  std::int64_t job_size = 1;  // 0 if unknown
  std::string program;
  std::string host;
  Moment start;                 // each thread's records count from here
  double seconds_per_tick = 0;  // a first estimate

  static constexpr std::uint32_t kind = chunk::identity;
  void fields(auto& visit) {
    visit(job_size, program, host, start.ticks, start.nanoseconds_since_1970, seconds_per_tick);
  }
};

enum class NameKind : std::uint8_t { event, stage, metric, gauge };
inline constexpr std::size_t name_kinds = 4;
inline constexpr std::string_view flops_metric = "flops";

struct Name {
  std::string text;
  std::string detail;  // an event's class, or a metric's unit

  void fields(auto& visit) { visit(text, detail); }
};

// They take the next numbers of their kind.
struct MoreNames {
  NameKind of = NameKind::event;
  std::vector<Name> names;

  static constexpr std::uint32_t kind = chunk::names;
  void fields(auto& visit) { visit(of, names); }
};

// What two clocks showed at one instant.
struct Link {
  std::int64_t own_ticks = 0;
  std::int64_t other_ticks = 0;
  double other_ticks_per_own = 1;  // by their nominal rates
  double error = 0;                // in seconds; 0 if they are one clock

  void fields(auto& visit) { visit(own_ticks, other_ticks, other_ticks_per_own, error); }
};

// How a rank's clock stood to rank 0's, at the start of a job or at its end.
struct Alignment {
  Moment reference;  // on rank 0
  double seconds_per_tick = 0;
  std::vector<Link> links;  // from rank 0 down to this rank

  static constexpr std::uint32_t kind = chunk::alignment;
  void fields(auto& visit) {
    visit(reference.ticks, reference.nanoseconds_since_1970, seconds_per_tick, links);
  }
};

enum class State : std::uint8_t { running, finished, aborted };

// Everything that was recorded up to `ticks` stands before this.
struct Progress {
  std::int64_t ticks = 0;
  double seconds_per_tick = 0;
  State state = State::running;
  double seconds_waited = 0;
  std::int64_t dropped_calls = 0;
  std::int64_t dropped_messages = 0;

  static constexpr std::uint32_t kind = chunk::progress;
  void fields(auto& visit) {
    visit(ticks, seconds_per_tick, state, seconds_waited, dropped_calls, dropped_messages);
  }
};

// For the four kinds above.
template <class Facts>
std::string chunk_of(Facts facts);
template <class Facts>
Facts facts_in(std::string_view payload);

// ---- Records ----

// A record starts with four times the ticks since the thread's last record, plus one of these.
enum class Head : std::uint8_t {
  begin,  // the event
  end,    // of the innermost open call
  flops,  // the amount since the last
  other,  // the Other, how many numbers follow, and those
};

// With their numbers. `length` is the ticks since the MPI call was entered.
enum class Other : std::uint8_t {
  push,               // stage; it ends as a call does
  end_outer,          // how many open calls began after the one that ends
  work,               // metric, amount since the last
  sample,             // gauge, amount
  communicator,       // id, rank, side; of the transfers that follow
  send,               // ticket, length, peer, tag, bytes
  post,               // ticket, length
  receive,            // ticket, length, peer, tag, bytes
  collective,         // ticket, length, root, collective, bytes put in, bytes taken, instance
  sends_left_out,     // the ticket of one of them, how many, peer, tag
  receives_left_out,  // the same
  wait,               // ticks from this record to its start, length; for the disk
  stop,               // nothing more is known of this thread
};
inline constexpr std::size_t most_numbers = 7;
inline constexpr std::size_t longest_record = (3 + most_numbers) * longest_number;

// Tickets rise in twos. That of a receive is odd if the timeline has its post.
inline constexpr std::uint64_t ticket_step = 2;

}  // namespace flopwatch::impl::timeline
