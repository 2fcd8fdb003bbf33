#pragma once

#include <cstdint>
#include <unordered_map>

#include "record/call_tree.hpp"

namespace flopwatch::impl {

// The work that one other thread has done for events that only the main thread runs. That thread
// finds the event itself and keeps the sums, so the main thread does nothing for it.
class WorkForMain {
 public:
  explicit WorkForMain(const CallTree& main) : main_{main} {}

  // Work outside any event of this thread goes to what the main thread has open now.
  void add(MetricId id, double amount);

  // Work inside one is held until the outermost ends. It then goes to the main thread's calls that
  // have been open since that one's start.
  void hold(MetricId id, double amount) { held_.add(id, amount); }
  void release(Ticks start);

  // From any thread. It is given the main thread's node, and what was done for it.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t index = 0; index < accounts_.size(); ++index) {
      if (const Account* account = accounts_.find(index)) visit(*account->node, account->amounts);
    }
  }

 private:
  struct Account {
    explicit Account(const Node* its_node) : node{its_node} {}

    const Node* node;
    Amounts amounts;
  };

  // Visits the sums for the calls that began by then and are still open. Their parents need none.
  template <class Visit>
  void for_calls_since(Ticks start, Visit visit);
  Amounts& amounts_for(const Node& node);

  const CallTree& main_;
  Amounts held_;
  Account* last_ = nullptr;
  std::unordered_map<const Node*, Account*> by_node_;
  PublishedTable<Account> accounts_;
};

}  // namespace flopwatch::impl
