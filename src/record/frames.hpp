#pragma once

#include <memory>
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

  Listener* listener = nullptr;
  Frame* next_free = nullptr;

  bool has_duties = false;        // whether any of the following, or is_frozen, may be set
  bool holds_work = false;        // for the main thread
  bool is_deep = false;           // it stands for all calls of its site that are past the depth
  const Handler* only = nullptr;  // to which it was sent
};

class FramePool {
 public:
  bool has_one_ready() const { return free_ != nullptr; }
  [[gnu::always_inline]] Frame& take_ready(const Site& site, const Site* row, Listener* listener) {
    Frame& frame = *std::exchange(free_, free_->next_free);
    frame.site = &site;
    frame.row = row;
    frame.listener = listener;
    return frame;
  }
  void prepare_one() {
    if (has_one_ready()) return;
    const HostGuard guard;
    free_ = all_.emplace_back(std::make_unique<Frame>()).get();
  }
  Frame& take(const Site& site, const Site* row, Listener* listener) {
    prepare_one();
    return take_ready(site, row, listener);
  }

  // Its duties must have been cleared. It stays as it is until it is taken again.
  void give_back(Frame& frame) { frame.next_free = std::exchange(free_, &frame); }

 private:
  Frame* free_ = nullptr;
  std::vector<std::unique_ptr<Frame>> all_;
};

}  // namespace flopwatch::impl
