#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "record/handler.hpp"
#include "record/logger.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// One thread's call tree. The thread is at one node at a time, and each begin or end credits that
// node with what has happened since the last. A node thus holds only its self time, so the tree
// adds up whatever the order of the calls.
class ThreadTree final : public Listener {
 public:
  // Past these, calls are part of the node that they are made from.
  static constexpr std::uint32_t max_depth = 1024;
  static constexpr std::uint32_t max_nodes = 1 << 20;

  struct Reading {
    std::uint32_t parent;
    NodeKind kind;
    std::int32_t id;
    Values values;       // without the children; times are in ticks
    Values from_others;  // what other threads did during its finished calls
  };

  ThreadTree(Logger& logger, std::uint32_t slot);

  void begin(const Call& call) override;
  void end(const Call& call, Ticks now) override;
  std::unique_ptr<Listener> paired_with(Listener& other) override;
  void push(StageId stage, Ticks now) override;
  void pop(StageId stage, Ticks now) override;
  void start(Ticks now) override;
  void stop(Ticks now) override;

  // From any thread. The root comes first, and children after their parents.
  std::vector<Reading> read() const;
  bool is_main() const { return is_main_; }

 private:
  using Amounts = PublishedVector<Published<double>>;

  struct Node {
    Node(Node* above, NodeKind its_kind, std::int32_t its_id, std::uint32_t its_number)
        : parent{above},
          id{its_id},
          number{its_number},
          depth{above != nullptr ? above->depth + 1 : 0},
          kind{its_kind} {}

    Node* const parent;
    const Call* call = nullptr;  // while the thread is in or below an event's node
    Published<std::uint64_t> calls;
    Published<Ticks> ticks;
    Published<double> flops;
    const std::int32_t id;
    const std::uint32_t number;
    const std::uint32_t depth;
    const NodeKind kind;
    Amounts other_metrics;
    Amounts from_others;
  };

  class Paired;

  // The quick ways, which give false and do nothing if they do not apply.
  bool try_begin(const Call& call);
  bool try_end(const Call& call, Ticks now);
  bool other_metrics_moved() const { return totals_.changes() != changes_credited_; }
  void move_from(Node& left, Node& entered, Ticks now);

  void move_to(Node& next, Ticks now);
  void credit_other_metrics(Node& node);
  void begin_slowly(const Call& call);
  void end_slowly(const Call& call, Ticks now);
  void end_out_of_turn(const Call& call, Ticks now);
  Node* child_of(Node& parent, NodeKind kind, std::int32_t id);
  void close(const Node& node, Ticks now);
  void add_running_part(std::vector<Reading>& nodes) const;

  Published<Node*> current_;
  Published<Ticks> since_;  // of the last move
  Published<double> flops_credited_;
  const Totals& totals_;
  std::uint64_t changes_credited_ = 0;
  std::uint32_t known_events_ = 0;  // the size of last_nodes_
  std::vector<Node*> last_nodes_;   // by event: where it ran last

  Amounts credited_;  // by metric
  Published<bool> running_;
  std::unordered_map<std::uint64_t, Node*> children_;
  std::vector<const Call*> folded_calls_;
  std::uint64_t folded_pushes_ = 0;
  bool main_stage_pushed_ = false;
  PublishedTable<Node> nodes_;
  Logger& logger_;
  bool is_main_;
};

}  // namespace flopwatch::impl
