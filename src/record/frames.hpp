#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "record/handler.hpp"
#include "system/host_guard.hpp"

namespace flopwatch::impl {

// What an open call needs beyond its node. Most need nothing, and have none.
struct Frame : Call {
  void clear_duties() {
    only = nullptr;
    is_frozen.store(false, std::memory_order_relaxed);
    holds_work = is_deep = has_duties = false;
  }

  std::span<Listener* const> listeners;
  Frame* next_free = nullptr;

  bool has_duties = false;        // whether any of the following, or is_frozen, may be set
  bool holds_work = false;        // for the main thread
  bool is_deep = false;           // it stands for all calls of its site that are past the depth
  const Handler* only = nullptr;  // to which it was sent
};

class FramePool {
 public:
  [[gnu::always_inline]] Frame& take(const Site& site, const Site* row, std::span<Listener* const> listeners) {
    if (free_ == nullptr) [[unlikely]] {
      grow();
    }
    Frame& frame = *std::exchange(free_, free_->next_free);
    frame.site = &site;
    frame.row = row;
    frame.listeners = listeners;
    return frame;
  }

  // Its duties must have been cleared.
  void give_back(Frame& frame) {
    frame.listeners = {};
    frame.next_free = std::exchange(free_, &frame);
  }

  bool any_tells(const std::vector<Listener*>& listeners) const {
    return !listeners.empty() && std::any_of(all_.begin(), all_.end(), [&](const auto& frame) {
      return frame->listeners.data() == listeners.data();
    });
  }

 private:
  [[gnu::noinline]] void grow() {
    const HostGuard guard;
    free_ = all_.emplace_back(std::make_unique<Frame>()).get();
  }

  Frame* free_ = nullptr;
  std::vector<std::unique_ptr<Frame>> all_;
};

}  // namespace flopwatch::impl
