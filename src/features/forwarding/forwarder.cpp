#include "features/forwarding/forwarder.hpp"

#include <algorithm>
#include <mutex>
#include <span>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "handlers/callbacks.hpp"
#include "handlers/per_thread.hpp"

namespace flopwatch::impl {
namespace {

// One thread's open timers in a tool.
class TimerStack {
 public:
  explicit TimerStack(Tool& tool) : tool_{tool}, capabilities_{tool.capabilities()} {}

  // `key` tells the events and stages apart.
  void start(std::int64_t key, Tool::Timer timer, bool is_event) {
    user_ = std::this_thread::get_id();
    if (is_event && !capabilities_.takes_recursion) {
      if (const auto outer = innermost(key); outer != open_.end()) return void(++outer->calls);
    }
    open_.push_back({key, timer});
    tool_.start(timer);
  }

  void stop(std::int64_t key) {
    const auto ending = innermost(key);
    if (ending == open_.end() || --ending->calls > 0) return;
    const std::span outlasting{capabilities_.takes_overlaps ? open_.end() : ending + 1,
                               open_.end()};
    stop_all(outlasting);
    tool_.stop(ending->timer);
    for (const RunningTimer& inner : outlasting) tool_.start(inner.timer);
    open_.erase(ending);
  }

  // A timer can be stopped only on its own thread.
  void unwind_if_own() const {
    if (user_ == std::this_thread::get_id()) stop_all(open_);
  }

 private:
  struct RunningTimer {
    std::int64_t key;
    Tool::Timer timer;
    std::uint64_t calls = 1;
  };

  std::vector<RunningTimer>::iterator innermost(std::int64_t key) {
    const auto found = std::find_if(open_.rbegin(), open_.rend(),
                                    [key](const RunningTimer& each) { return each.key == key; });
    return found != open_.rend() ? std::next(found).base() : open_.end();
  }

  void stop_all(std::span<const RunningTimer> timers) const {
    std::for_each(timers.rbegin(), timers.rend(),
                  [this](const RunningTimer& each) { tool_.stop(each.timer); });
  }

  Tool& tool_;
  Tool::Capabilities capabilities_;
  std::vector<RunningTimer> open_;
  std::thread::id user_;
};

class Forwarder {
 public:
  Forwarder(std::unique_ptr<Tool> tool, const Registry& registry)
      : tool_{std::move(tool)}, registry_{registry} {}

  ~Forwarder() {
    threads_.for_each([](const Thread& thread) { thread.stack.unwind_if_own(); });
  }

  Forwarder(const Forwarder&) = delete;
  Forwarder& operator=(const Forwarder&) = delete;

  template <bool starts, bool is_event>
  static void relay(void* state, const flopwatch_moment* moment) {
    auto& self = *static_cast<Forwarder*>(state);
    Thread& thread = self.threads_.reach(position(moment->thread), *self.tool_);
    const std::int32_t id = is_event ? moment->event : moment->stage;
    const std::int64_t key = is_event ? id : ~id;
    if (!starts) return thread.stack.stop(key);

    auto known = thread.timers.find(key);
    if (known == thread.timers.end()) {
      const Names& names = is_event ? self.registry_.events : self.registry_.stages;
      const bool wanted =
          is_event || id != main_stage || self.tool_->capabilities().takes_main_stage;
      known = thread.timers.emplace(key, wanted ? self.timer_named(names[id].name) : nullptr).first;
    }
    if (known->second != nullptr) thread.stack.start(key, known->second, is_event);
  }

 private:
  struct Thread {
    explicit Thread(Tool& tool) : stack{tool} {}

    TimerStack stack;
    std::unordered_map<std::int64_t, Tool::Timer> timers;
  };

  // The tool runs without the lock, so two threads may both ask it.
  Tool::Timer timer_named(const std::string& name) {
    std::unique_lock lock{mutex_};
    if (const auto known = timers_.find(name); known != timers_.end()) return known->second;
    lock.unlock();
    Tool::Timer timer = tool_->timer_named(name);
    lock.lock();
    return timers_.try_emplace(name, timer).first->second;
  }

  std::unique_ptr<Tool> tool_;
  const Registry& registry_;
  std::mutex mutex_;
  std::unordered_map<std::string_view, Tool::Timer> timers_;
  PerThread<Thread> threads_;
};

}  // namespace

std::shared_ptr<Handler> forwarder_to(std::unique_ptr<Tool> tool, Logger& logger) {
  flopwatch_callbacks table{};
  table.begin = Forwarder::relay<true, true>;
  table.end = Forwarder::relay<false, true>;
  if (tool->capabilities().takes_stages) {
    table.push = Forwarder::relay<true, false>;
    table.pop = Forwarder::relay<false, false>;
  }
  table.destroy = [](void* state) { delete static_cast<Forwarder*>(state); };
  return std::make_shared<Callbacks>(logger, table,
                                     new Forwarder{std::move(tool), logger.registry()});
}

}  // namespace flopwatch::impl
