// A job with threads for ranks.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "ports/adapter.hpp"

namespace flopwatch::impl {

struct Post {
  std::mutex mutex;
  std::condition_variable arrived;
  std::map<std::pair<Rank, Rank>, std::deque<std::string>> boxes;
};

class FakeJob final : public Job {
 public:
  FakeJob(Post& post, Rank rank, Rank size) : post_{post}, rank_{rank}, size_{size} {}

  Rank rank() const override { return rank_; }
  Rank size() const override { return size_; }
  void connect() override {}
  void barrier() override {}
  void send(Rank to, std::string_view bytes) override {
    const std::lock_guard lock{post_.mutex};
    post_.boxes[{rank_, to}].emplace_back(bytes);
    post_.arrived.notify_all();
  }
  bool is_open_to_this_thread() const override { return true; }
  std::string receive(Rank from, const char* /*awaited*/) override {
    ++receives;
    std::unique_lock lock{post_.mutex};
    auto& box = post_.boxes[{from, rank_}];
    post_.arrived.wait(lock, [&] { return !box.empty(); });
    std::string bytes = std::move(box.front());
    box.pop_front();
    return bytes;
  }
  // Each rank's parcels for another end with an empty one.
  void exchange(std::span<const Parcel> parcels,
                const std::function<void(Rank, std::string_view)>& take) override {
    for (const auto& [to, bytes] : parcels) send(to, bytes);
    for (Rank to = 0; to < size_; ++to) send(to, {});
    for (Rank from = 0; from < size_; ++from) {
      for (std::string bytes; !(bytes = receive(from, nullptr)).empty();) take(from, bytes);
    }
  }

  int receives = 0;

 private:
  Post& post_;
  Rank rank_;
  Rank size_;
};

}  // namespace flopwatch::impl
