// The merge of a job of any size, in one thread. A rank runs when its parent asks for its message.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "runtime/job/exchange.hpp"

namespace flopwatch::impl {

struct Simulation {
  std::int32_t ranks;
  std::function<Profile(Rank)> profile_of;
  Budget budget{};
  std::function<void(Rank)> on_turn = [](Rank) {};  // when a rank starts or resumes running

  int rounds = 0;  // in each, a rank sends or receives at most one message
  std::size_t largest_message = 0;

  Profile run();
};

class SimulatedRank final : public Job {
 public:
  SimulatedRank(Simulation& job, Rank rank) : job_{job}, rank_{rank} {}

  Profile run() { return merge_to_root(*this, job_.profile_of(rank_), job_.budget); }

  Rank rank() const override { return rank_; }
  Rank size() const override { return job_.ranks; }
  void connect() override {}
  void barrier() override {}
  bool is_open_to_this_thread() const override { return true; }
  void send(Rank /*to*/, std::string_view bytes) override { sent_ = bytes; }
  void exchange(std::span<const Parcel> /*parcels*/,
                const std::function<void(Rank, std::string_view)>& /*take*/) override {
    throw std::logic_error{"simulated ranks run one after another"};
  }
  std::string receive(Rank from, const char* /*awaited*/) override {
    SimulatedRank child{job_, from};
    job_.on_turn(from);
    child.run();
    job_.on_turn(rank_);
    round_ = std::max(round_, child.round_) + 1;
    job_.rounds = std::max(job_.rounds, round_);
    job_.largest_message = std::max(job_.largest_message, child.sent_.size());
    return std::move(child.sent_);
  }

 private:
  Simulation& job_;
  Rank rank_;
  int round_ = 0;
  std::string sent_;
};

inline Profile Simulation::run() { return SimulatedRank{*this, 0}.run(); }

}  // namespace flopwatch::impl
