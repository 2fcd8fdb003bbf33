#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "record/logger.hpp"

namespace flopwatch::impl {

// A log's handlers, by handle. None is freed before the log, since open calls may point into it.
// Safe from any thread.
class HandlerTable {
 public:
  explicit HandlerTable(Logger& logger) : logger_{logger} {}

  HandlerId add(std::shared_ptr<Handler> handler, std::string type);
  void set_type(HandlerId id, std::string type);
  // Null if there is none, or it has been destroyed.
  std::shared_ptr<Handler> get(HandlerId id) const;
  // With no type, of any.
  HandlerId first_running(const char* type) const;

  // The ids must exist. A handler that is started just in case counts as neither running nor
  // standard until it is started for real.
  Status start(HandlerId id, bool just_in_case = false);
  void stop(HandlerId id);
  void stop_running(const char* type);
  void destroy(HandlerId id, bool may_block = true);
  void destroy_running(const char* type);
  // This one gives up on a thread that is stuck in a callback.
  void destroy_all(bool only_users);
  void drop_those_just_in_case();

  // Starts a handler of the type, unless one runs. It is made by `make` if need be.
  template <class Make>
  void start_one(const char* type, Make make, bool just_in_case = false) {
    const std::lock_guard lock{mutex_};
    if (first_running(type) != no_id) return;
    const HandlerId earlier = first_live(type);
    start(earlier != no_id ? earlier : add(make(), type), just_in_case);
  }

  // The handler of this class that reports are made from: the first that runs, or else the first
  // that did, so that stopping it loses nothing.
  template <class Kind>
  std::shared_ptr<Kind> standard() const {
    const std::lock_guard lock{mutex_};
    std::shared_ptr<Kind> found;
    for (const auto& [id, entry] : entries_) {
      auto handler = entry.has_run ? std::dynamic_pointer_cast<Kind>(entry.handler) : nullptr;
      if (handler && entry.state == State::running) return handler;
      if (!found) found = handler;
    }
    return found;
  }

  // That of each class, with the summary's first.
  std::vector<std::shared_ptr<Handler>> all_standard() const;

  bool any_has_run() const { return any_has_run_; }
  bool any_just_in_case() const;

 private:
  enum class State { stopped, just_in_case, running, destroyed };
  struct Entry {
    std::shared_ptr<Handler> handler;
    std::string type;
    State state = State::stopped;
    bool has_run = false;
  };

  HandlerId first_live(std::string_view type) const;

  Logger& logger_;
  mutable std::recursive_mutex mutex_;
  std::map<HandlerId, Entry> entries_;
  std::atomic<bool> any_has_run_{false};
};

}  // namespace flopwatch::impl
