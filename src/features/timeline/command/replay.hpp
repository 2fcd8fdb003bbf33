// The second pass: tells a format's writer what to draw, one thread after another.
#pragma once

#include <cstdint>
#include <string>

#include "features/timeline/command/job_index.hpp"

namespace flopwatch::impl::timeline {

// A name. Those that are equal on several ranks are one.
struct Label {
  std::uint32_t number;  // counts up from 0, in the order of first use
  NameKind kind;
  Name name;

  bool is_mpi_call() const;
};

// Within a track, calls nest. A thread's own is its track 0. Calls that would not nest there go to
// further ones, as do the waits for the disk.
struct Track {
  std::uint32_t number;  // counts up from 0 over all ranks
  std::string name;
  bool is_the_threads_own;
};

struct Slice {
  const Label& label;
  Nanoseconds begin;
  Nanoseconds end;
  bool is_cut_short;
};

// All times lie within the cut. On each track, enters and leaves come in the order of time.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  virtual void begin_rank(Rank rank, const IndexedRank& indexed) = 0;
  virtual void end_rank() {}
  // A thread's own track comes first. They all end with the thread.
  virtual void add_track(std::uint32_t slot, const Track& track) = 0;
  virtual void end_thread() {}

  virtual void enter(std::uint32_t /*track*/, const Label& /*label*/, Nanoseconds /*time*/) {}
  virtual void leave(std::uint32_t track, const Slice& slice) = 0;

  // The rest is for the thread's own track.
  virtual void sample(const Label& gauge, Nanoseconds time, double value) = 0;
  virtual void transfer(const Transfer& /*transfer*/, Nanoseconds /*entered*/,
                        Nanoseconds /*done*/) {}
  // Work is told twice: when it was logged, and later with the stretch that it was done in, which
  // may reach outside the cut.
  virtual void log_work(const Label& /*metric*/, double /*amount*/) {}
  virtual void spread_work(const Label& /*metric*/, double /*amount*/, Nanoseconds /*from*/,
                           Nanoseconds /*to*/) {}

  // Labels last until this returns.
  virtual void finish() = 0;
};

// Returns how many calls and stages were drawn.
std::uint64_t replay(const JobIndex& index, TraceWriter& writer,
                     const ReportProgress& report_progress);

}  // namespace flopwatch::impl::timeline
