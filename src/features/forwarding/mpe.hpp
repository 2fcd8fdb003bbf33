#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "features/forwarding/forwarder.hpp"
#include "ports/mpe_calls.hpp"

namespace flopwatch::impl {

// The process's one MPE log. Safe from any thread, which MPE itself may not be.
class MpeLog {
 public:
  explicit MpeLog(const MpeCalls& calls) : calls_{calls} {}

  // Collective. Starts MPE unless the program has. The tool must not outlast this object.
  std::unique_ptr<Tool> open();

  // Whether it is open, and was started here. Otherwise finishing it is the program's business.
  bool is_ours();

  // Collective. Writes `name`.clog2, and MPE ends the job if it cannot.
  void finish(const std::string& name);

 private:
  class States;

  bool is_open() const { return calls_.state() == 1; }

  MpeCalls calls_;
  std::mutex mutex_;
  bool started_here_ = false;
};

}  // namespace flopwatch::impl
