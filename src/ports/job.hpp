// The processes of a parallel job, as an adapter offers them to the runtime.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "profile/rank_state.hpp"

namespace flopwatch::impl {

struct Parcel {
  static constexpr std::size_t longest = 1 << 16;

  Rank to;
  std::string_view bytes;
};

// Some processes, and a private way to move bytes between them. Failures are thrown as
// std::exception.
class Job {
 public:
  virtual Rank rank() const = 0;
  virtual std::int32_t size() const = 0;

  // Collective. Called at most once, before any of the rest.
  virtual void connect() = 0;
  // Collective.
  virtual void barrier() = 0;
  virtual bool is_open_to_this_thread() const = 0;
  // Both block. Messages between two ranks arrive in order. If a receive takes long, the user is
  // told once that the other rank has not yet called `awaited`, unless that is null.
  virtual void send(Rank to, std::string_view bytes) = 0;
  virtual std::string receive(Rank from, const char* awaited) = 0;
  // Collective. Each rank sends its parcels, and takes those for it, in any order, without knowing
  // who sends any. It needs no memory, and `take` must not throw.
  virtual void exchange(std::span<const Parcel> parcels,
                        const std::function<void(Rank from, std::string_view bytes)>& take) = 0;

 protected:
  ~Job() = default;
};

// When ranks find out whether all of them have flopwatch: in MPI_Init, or, if they join after it,
// in Python's `init` and, failing that, before their first report.
enum class RollCall : std::uint8_t { at_start, at_init, at_report };

struct Attendance {
  enum Kind : std::uint8_t { all, only_some, in_doubt } kind;
  bool is_first = false;  // of a group of ranks that have found each other
};

// All the processes that a launcher started together, of which only some may have flopwatch.
class Launch : public Job {
 public:
  // Whether another job started this one, which then has that one's options.
  virtual bool was_spawned() const = 0;
  // The same on all ranks, and on no other job's. Empty if the launcher gives none.
  virtual std::string identity() const = 0;
  // What carries the messages, such as "Open MPI v4.1.4".
  virtual std::string library_version() const = 0;

  // Collective over the ranks that have flopwatch, which all get the same kind of answer. It sends
  // nothing that a rank without flopwatch could receive. Ranks that joined late wait up to
  // `seconds` for a sign of each other.
  virtual Attendance call_roll(RollCall occasion, double seconds) = 0;
  // In place of all roll calls that are still to come, for a rank that joined late. It does not
  // wait.
  virtual void decline() = 0;

 protected:
  ~Launch() = default;
};

// Ranks talk along one binomial tree.
inline Rank parent_in_tree(Rank rank) { return rank & (rank - 1); }

// In rising order. Each heads a run of consecutive ranks, so merging keeps the order of ranks.
class Children {
 public:
  Children(Rank rank, std::int32_t size) {
    for (std::int64_t step = 1; (rank & step) == 0 && rank + step < size; step *= 2)
      ranks_[count_++] = static_cast<Rank>(rank + step);
  }
  explicit Children(const Job& job) : Children{job.rank(), job.size()} {}

  const Rank* begin() const { return ranks_.data(); }
  const Rank* end() const { return ranks_.data() + count_; }
  bool empty() const { return count_ == 0; }

 private:
  std::array<Rank, 31> ranks_{};
  std::size_t count_ = 0;
};

}  // namespace flopwatch::impl
