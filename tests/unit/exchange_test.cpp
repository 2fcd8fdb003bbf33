// The ranks' meeting, with threads for ranks.
#include "runtime/exchange.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "profile/merge.hpp"
#include "random_profile.hpp"

namespace flopwatch::impl {
namespace {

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

  int receives = 0;

 private:
  Post& post_;
  Rank rank_;
  Rank size_;
};

template <class Program>
void run_job(Rank size, Program program) {
  std::vector<Profile> profiles;
  profiles.reserve(position(size));
  for (Rank rank = 0; rank < size; ++rank) profiles.push_back(random_profile(rank, 1));
  Post post;
  {
    std::deque<std::jthread> ranks;
    for (Rank rank = 0; rank < size; ++rank) {
      ranks.emplace_back([&, rank] {
        FakeJob job{post, rank, size};
        program(job, profiles[position(rank)]);
      });
    }
  }
  for (const auto& [route, box] : post.boxes) EXPECT_THAT(box, IsEmpty());
}

TEST(Exchange, ReachesEveryRankOfAnyJob) {
  for (const Rank size : {1, 2, 3, 7, 8, 13}) {
    Profile expected;
    for (Rank rank = 0; rank < size; ++rank) expected = merge(expected, random_profile(rank, 1));
    run_job(size, [&](FakeJob& job, const Profile& own) {
      EXPECT_EQ(broadcast(job, job.rank() == 0 ? "root" : "other"), "root");
      EXPECT_EQ(meet(job, Occasion::leave, own, job.rank() == 0),
                job.rank() == 0 ? expected : Profile{});
    });
  }
}

TEST(Exchange, TakesLogarithmicallyManyMessages) {
  run_job(64, [](FakeJob& job, const Profile& own) {
    meet(job, Occasion::leave, own, true);
    EXPECT_LE(job.receives, 2 * 6);
  });
}

TEST(Exchange, OnlyRankZerosWishCounts) {
  run_job(3, [](FakeJob& job, const Profile& own) {
    EXPECT_EQ(meet(job, Occasion::leave, own, job.rank() != 0), std::nullopt);
  });
}

TEST(Exchange, NeverHangsWhenRanksDisagreeOnTheOccasion) {
  constexpr Rank size = 4;
  for (unsigned seed = 0; seed < 50; ++seed) {
    run_job(size, [seed](FakeJob& job, const Profile& own) {
      std::mt19937 random{seed * size + position(job.rank())};
      for (auto views = random() % 3; views > 0; --views) meet(job, Occasion::view, own, true);
      const bool finishes = random() % 2 == 0;
      auto report = meet(job, finishes ? Occasion::finish : Occasion::leave, own, true);
      if (finishes) meet(job, Occasion::leave, {}, false);
      if (job.rank() != 0) return;
      EXPECT_GE(report.value_or(Profile{}).ranks(), 1) << "seed " << seed;
    });
  }
}

TEST(Exchange, AFinishOnOneRankAloneStillGivesTheWholeReport) {
  for (const Rank early : {0, 2}) {
    run_job(3, [early](FakeJob& job, const Profile& own) {
      const bool finishes = job.rank() == early;
      const auto report = meet(job, finishes ? Occasion::finish : Occasion::leave, own, true);
      if (finishes) meet(job, Occasion::leave, {}, false);
      EXPECT_EQ(report.value_or(own).ranks(), job.rank() == 0 ? 3 : 0);
    });
  }
}

}  // namespace
}  // namespace flopwatch::impl
