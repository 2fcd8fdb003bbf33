// The nodes of a thread's call tree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "record/amounts.hpp"
#include "record/clock.hpp"
#include "record/handler.hpp"
#include "record/sites.hpp"

namespace flopwatch::impl {

struct Frame;

// The handlers that read the tree, and that ran at some moment. Equal lists are one object.
struct Observers {
  std::vector<std::shared_ptr<Handler>> handlers;
  bool read_paths = false;
};

enum class NodeRole : std::uint8_t {
  root,  // there is one for each state of the handlers, the pause and the stage that is followed
  stage,
  hidden_stage,  // past the tree's limits
  event,
  mpi_event,
  mpi_call,  // one that is no event
};

// What tells a node from its siblings.
struct NodeLabel {
  bool is_event() const { return role == NodeRole::event || role == NodeRole::mpi_event; }
  bool is_mpi() const { return role == NodeRole::mpi_event || role == NodeRole::mpi_call; }
  // Whether the thread is in `stage` from here down.
  bool sets_stage() const { return role <= NodeRole::hidden_stage && !is_direct; }
  const Site* counted_row() const { return is_frozen ? nullptr : row; }
  bool is_seen_as_paths() const { return observers != nullptr && observers->read_paths; }
  bool is_seen_by(const Handler& handler) const {
    return observers != nullptr &&
           std::any_of(observers->handlers.begin(), observers->handlers.end(),
                       [&](const auto& each) { return each.get() == &handler; });
  }

  bool operator==(const NodeLabel&) const = default;

  const Site* site = &no_site;
  const Site* row = nullptr;             // as in Call
  const Observers* observers = nullptr;  // at its begin; none for a stage, unless it is direct
  std::int16_t stage = no_id;
  std::int16_t credited = no_id;  // the stage that the summary counts its time in, if any
  NodeRole role = NodeRole::root;
  bool is_frozen = false;  // by a pause; for a root, whether there is one
  bool is_direct = false;  // it was sent to one handler
};

// A node has its event as its tag if it is the one that an ordinary call from its parent enters,
// and if ending it takes nothing more.
using Tag = std::uint64_t;
namespace tag {
inline constexpr Tag mpi = Tag{1} << 32;
inline constexpr Tag none = Tag{1} << 33;
inline constexpr Tag has_frame = Tag{1} << 34;
inline constexpr Tag estimated = Tag{1} << 35;  // the TimingBudget has to hear of its end

constexpr Tag of_event(EventId event) { return position(event); }
constexpr Tag of_mpi_event(EventId event) { return mpi | position(event); }
inline constexpr Tag of_mpi_call = mpi | (UINT32_MAX - 1);
}  // namespace tag

// The ticks for which a node has been open. It is one word, so that any thread can read it whole:
// twice their negative, and while running, plus twice the start, plus one.
class Timer {
 public:
  void start(Ticks now) { word_.add(in_word(now) + running); }
  void stop(Ticks now) { word_.subtract(in_word(now) + running); }
  void add(Ticks ticks) { word_.subtract(in_word(ticks)); }
  Ticks own_ticks_at(Ticks now) const { return ticks_at(word_.own(), now); }

  // From any thread.
  bool is_running() const { return (word_.get() & running) != 0; }
  Ticks read(const Clock& clock) const;

 private:
  static constexpr std::uint64_t running = 1;

  static std::uint64_t in_word(Ticks ticks) { return 2 * static_cast<std::uint64_t>(ticks); }
  static Ticks ticks_at(std::uint64_t word, Ticks now) {
    return elapsed(0, static_cast<Ticks>((word & running) * in_word(now) - (word & ~running)) / 2);
  }

  Published<std::uint64_t> word_;
};

inline constexpr std::uint32_t no_node = UINT32_MAX;

// While it is open, it is also the call's frame. Other threads poll the first cache line, and work
// is added to the second.
struct alignas(64) Node {
  using Countdown = std::int16_t;
  static constexpr Countdown calls_between_reviews = 1024;

  // From any thread. A timer that starts late does so before `is_untimed` is cleared.
  bool is_open() const { return is_untimed.get() || timer.is_running(); }
  void attach(Frame* attached) {
    frame = attached;
    tag = attached != nullptr ? tag | tag::has_frame : tag & ~tag::has_frame;
  }

  Node* parent = nullptr;
  Tag tag = tag::none;     // for the owner only, as are `next_in_bucket` and `frame`
  Timer timer;             // with the children
  Published<Ticks> start;  // of the latest call that was timed
  Published<std::uint64_t> calls;
  // Under a TimingBudget: so many calls go untimed or, if negative, timed, before that is asked.
  Published<Countdown> countdown{-calls_between_reviews};
  Published<bool> is_untimed;  // it is open, but its timer does not run
  std::uint32_t next_in_bucket = no_node;
  std::uint32_t hash = 0;  // its children's buckets count on from this
  std::uint32_t number = no_node;
  NodeLabel label;

  Published<double> flops;  // these two are without the children
  Amounts amounts;
  Frame* frame = nullptr;
  Published<std::uint32_t> first_child{no_node};
  // For a flat node, the open node in which its call began.
  Published<std::uint32_t> next_sibling{no_node};
  std::uint32_t next_of_row = no_node;
  std::uint16_t depth = 0;
  bool is_recursive = false;  // it is below a node of the same row
  // It stands for the calls of its row that were past the tree's limits. It has no parent, and all
  // its figures include what happened inside those calls.
  bool is_flat = false;
};
static_assert(sizeof(Node) == 128);

}  // namespace flopwatch::impl
