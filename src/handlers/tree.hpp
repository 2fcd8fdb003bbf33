#pragma once

#include "record/logger.hpp"

namespace flopwatch::impl {

// The call tree of the reports: stages and events as nodes, each level of a recursion its own. The
// main thread's is under Main Stage. The other threads' are added up under a root of their own.
class Tree final : public Handler {
 public:
  static constexpr const char* type = "tree";

  explicit Tree(const Logger& logger) : logger_{logger} {}

  Reads reads() const override { return Reads::paths; }
  void contribute(Profile& profile, Rank rank) const override;

 private:
  const Logger& logger_;
};

}  // namespace flopwatch::impl
