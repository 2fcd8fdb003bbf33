// Real threads. These mean most under ThreadSanitizer.
#include <atomic>
#include <deque>
#include <string>
#include <thread>

#include "fresh_log.hpp"

namespace {

using flopwatch::Event;
using flopwatch::Scope;
using flopwatch::Stage;
using Concurrency = FreshLog;

template <class Work>
void on_threads(int count, Work work) {
  std::deque<std::jthread> threads;
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

template <class Work>
std::jthread repeating(Work work) {
  return std::jthread{[work](const std::stop_token& stop) {
    while (!stop.stop_requested()) work();
  }};
}

TEST_F(Concurrency, FourThreadsLoseNoneOfAMillionPairsWhileOneTakesSnapshots) {
  const Event outer{"Outer"};
  const Event inner{"Inner"};
  const flopwatch::Counter cells{"Cells"};
  constexpr int pairs_each = 250'000;
  const auto watcher = repeating([&] {
    flopwatch::view(":/dev/null");
    const flopwatch::Figures so_far = inner.figures();
    EXPECT_LE(so_far.count, 4 * pairs_each);
    // Each thread can be in the middle of one call.
    EXPECT_NEAR(so_far.flops, 2.0 * static_cast<double>(so_far.count), 2 * 4);
  });
  {
    const Scope all{outer};
    on_threads(4, [&](int) {
      for (int i = 0; i < pairs_each; ++i) {
        const Scope timed{inner};
        flopwatch::add_flops(2);
        cells.add(1);
      }
    });
  }
  EXPECT_EQ(inner.figures().count, 4 * pairs_each);
  EXPECT_EQ(inner.figures().flops, 8 * pairs_each);
  EXPECT_EQ(inner.amount(cells), 4 * pairs_each);
  EXPECT_EQ(outer.figures().flops, 8 * pairs_each);
  EXPECT_EQ(flopwatch::main_stage.figures().flops, 8 * pairs_each);
}

TEST_F(Concurrency, NamesStagesAndSwitchesMayChangeMeanwhile) {
  const Stage changing{"Changing"};
  const Event toggled{"Toggled"};
  const auto watcher = repeating([] { flopwatch::view(":/dev/null"); });
  std::atomic<bool> done{false};
  std::jthread workers{[&] {
    on_threads(3, [&](int) {
      for (int i = 0; i < 3000; ++i) {
        const Scope maybe{toggled};
        const Scope timed{Event{"Shared " + std::to_string(i % 100)}};
        flopwatch::Counter{"Counter " + std::to_string(i % 50)}.add(1);
        flopwatch::add_flops(1);
      }
    });
    done = true;
  }};
  for (bool on = false; !done; on = !on) {
    const Scope in{changing};
    toggled.set_active(on);
    changing.set_visible(on);
  }
  workers.join();
  EXPECT_EQ(flopwatch::all_stages.figures().flops, 9000);
  EXPECT_EQ(Event::find("Shared 99").figures().count, 90);
  EXPECT_EQ(toggled.figures().open, 0);
}

TEST_F(Concurrency, TheLogMayRestartWhileThreadsRecord) {
  const Event restarted{"Restarted"};
  {
    const auto work = [&] {
      const Scope timed{restarted};
      flopwatch::add_flops(1);
    };
    const auto first = repeating(work);
    const auto second = repeating(work);
    for (int i = 0; i < 200; ++i) restart();
  }
  restart();
  on_threads(2, [&](int) { const Scope timed{restarted}; });
  EXPECT_EQ(restarted.figures().count, 2);
}

}  // namespace
