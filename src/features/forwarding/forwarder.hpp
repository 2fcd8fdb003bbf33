#pragma once

#include <memory>
#include <string>

#include "record/logger.hpp"

namespace flopwatch::impl {

// Another profiler, seen as named timers. It is called on the thread that the event is on.
class Tool {
 public:
  using Timer = void*;

  struct Capabilities {
    bool takes_stages = false;
    bool takes_main_stage = false;
    bool takes_recursion = false;  // otherwise only the outermost call of an event
    bool takes_overlaps =
        false;  // otherwise timers that outlast an outer one are stopped and restarted
  };

  virtual ~Tool() = default;

  virtual Capabilities capabilities() const = 0;
  // The name lasts as long as the process. Null leaves the name out.
  virtual Timer timer_named(const std::string& name) = 0;
  virtual void start(Timer timer) = 0;
  virtual void stop(Timer timer) = 0;
};

// A handler that passes events on to a tool. As a handler of the user's own would, it runs the tool
// with recording suspended, so nothing that the tool does comes back.
std::shared_ptr<Handler> forwarder_to(std::unique_ptr<Tool> tool, Logger& logger);

}  // namespace flopwatch::impl
