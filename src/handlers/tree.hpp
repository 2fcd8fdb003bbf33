#pragma once

#include <cstdint>

#include "handlers/per_thread.hpp"
#include "handlers/thread_tree.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// The call tree: stages and events as nodes, each level of a recursion its own. The main thread's
// is under Main Stage. The other threads' are added up under a root of their own.
class Tree final : public Handler {
 public:
  static constexpr const char* type = "tree";

  explicit Tree(Logger& logger) : logger_{logger} {}

  Listener& listener(std::uint32_t slot) override { return threads_.reach(slot, logger_, slot); }
  void contribute(Profile& profile, Rank rank) const override;

 private:
  Logger& logger_;
  PerThread<ThreadTree> threads_;
};

}  // namespace flopwatch::impl
