// Threads make seeded random calls, right and wrong, each beside a model of its own. Meanwhile the
// main thread starts and stops handlers and takes snapshots, none of which may change the figures.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <flopwatch/handler.hpp>
#include <random>
#include <string>
#include <thread>

#include "../model.hpp"
#include "fresh_log.hpp"

namespace {

constexpr std::uint32_t flops = 0;
constexpr std::uint32_t cells = 1;

// All use the same stages and events, but for one event that each may switch.
class Worker {
 public:
  Worker(unsigned seed, int number) : random_{seed * 100 + static_cast<unsigned>(number)} {
    for (const char* name : {"A", "B", "C"}) {
      events_.push_back(flopwatch_event_register(name));
      stages_.push_back(flopwatch_stage_register(name));
    }
    events_.push_back(flopwatch_event_register(("Own " + std::to_string(number)).c_str()));
  }

  // It may finish with events and stages open.
  void play(int steps) {
    for (; steps > 0; --steps) {
      const auto choice = random_() % 20;
      choice < 12 ? mark() : choice < 18 ? work() : choice < 19 ? flip_own_switch() : misuse();
    }
  }

  const Model& model() const { return model_; }

 private:
  std::int32_t one_of(const std::vector<std::int32_t>& ids) { return ids[random_() % ids.size()]; }

  void mark() {
    flopwatch_event chosen = one_of(events_);
    const auto choice = random_() % 12;
    if (choice < 4) {
      EXPECT_EQ(flopwatch_event_begin(chosen), FLOPWATCH_OK);
      model_.begin(chosen);
    } else if (choice < 9) {
      if (choice < 7 && !model_.open.empty()) chosen = model_.open.back().place.first;
      // A stray end of a shared event would end another thread's call.
      const auto is_chosen = [=](const auto& call) { return call.place.first == chosen; };
      if (std::ranges::none_of(model_.open, is_chosen)) chosen = events_.back();
      EXPECT_EQ(flopwatch_event_end(chosen), model_.end(chosen));
    } else if (choice == 9) {
      EXPECT_EQ(flopwatch_stage_push(model_.stages.emplace_back(one_of(stages_))), FLOPWATCH_OK);
    } else {
      EXPECT_EQ(flopwatch_stage_pop(), model_.pop());
    }
    EXPECT_EQ(flopwatch_stage_current(), model_.stages.back());
  }

  void work() {
    const auto amount = static_cast<double>(random_() % 100);
    const std::uint32_t what = random_() % 2 == 0 ? flops : cells;
    what == flops ? flopwatch_add_flops(amount) : flopwatch_counter_add(cells_, amount);
    model_.credit(what, amount);
  }

  void flip_own_switch() {
    const bool on = model_.off.erase(events_.back()) > 0;
    if (!on) model_.off.insert(events_.back());
    flopwatch_event_set_active(events_.back(), FLOPWATCH_ALL_STAGES, on ? 1 : 0);
  }

  void misuse() {
    const std::int32_t bad = one_of({FLOPWATCH_INVALID, INT32_MIN, INT32_MAX});
    EXPECT_EQ(flopwatch_event_begin(bad), FLOPWATCH_BAD_HANDLE);
    EXPECT_EQ(flopwatch_stage_push(bad), FLOPWATCH_BAD_HANDLE);
    EXPECT_EQ(flopwatch_add_flops(bad < 0 ? -1.0 : std::nan("")), FLOPWATCH_BAD_ARGUMENT);
    EXPECT_EQ(flopwatch_counter_add(bad, 1), FLOPWATCH_BAD_HANDLE);
    flopwatch_stage_pop();
    EXPECT_EQ(flopwatch_event_end(bad), FLOPWATCH_BAD_HANDLE);
  }

  std::mt19937 random_;
  std::vector<flopwatch_event> events_;
  std::vector<flopwatch_stage> stages_;
  flopwatch_counter cells_ = flopwatch_counter_register("Cells", nullptr);
  Model model_;
};

// Whenever its handler starts and stops, it must hear the end of each call whose begin it heard.
struct Balance {
  std::atomic<int> begun{0};
  std::atomic<int> ended{0};

  flopwatch_handler handler() {
    flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
    table.begin = [](void* self, const flopwatch_moment*) { ++static_cast<Balance*>(self)->begun; };
    table.end = [](void* self, const flopwatch_moment*) { ++static_cast<Balance*>(self)->ended; };
    return flopwatch_handler_create(&table, this);
  }
};

void disturb(const std::vector<flopwatch_handler>& handlers, std::mt19937& random) {
  const flopwatch_handler handler = handlers[random() % handlers.size()];
  const std::array views{":/dev/null", ":/dev/null:json", ":/dev/null:ascii_flamegraph"};
  switch (random() % 8) {
    case 0:
      EXPECT_EQ(flopwatch_view(views.at(random() % views.size())), FLOPWATCH_OK);
      break;
    case 1:
      flopwatch_handler_view(handlers.back(), ":/dev/null");
      break;
    case 2: {
      const flopwatch::Handler passing{std::make_shared<flopwatch::Listener>()};
      passing.start();
      break;
    }
    default:
      random() % 2 == 0 ? flopwatch_handler_start(handler) : flopwatch_handler_stop(handler);
  }
}

// Those of one wave take over the slots of the last.
void play_a_wave(std::deque<Worker>& workers, unsigned seed,
                 const std::vector<flopwatch_handler>& handlers) {
  constexpr int threads_in_a_wave = 3;
  std::atomic<int> playing{threads_in_a_wave};
  std::deque<std::jthread> threads;
  for (int i = 0; i < threads_in_a_wave; ++i) {
    Worker& worker = workers.emplace_back(seed, static_cast<int>(workers.size()));
    threads.emplace_back([&worker, &playing] {
      worker.play(4000);
      --playing;
    });
  }
  std::mt19937 random{seed};
  while (playing > 0) disturb(handlers, random);
}

void expect_the_sum_of_the_models(const std::deque<Worker>& workers) {
  std::map<Model::Place, std::array<double, 3>> events;
  std::map<flopwatch_stage, double> stages;
  for (const Worker& worker : workers) {
    Model own = worker.model();
    for (const auto& [place, calls] : own.calls) {
      events[place][0] += calls;
      events[place][1] += own.events[place][flops];
      events[place][2] += own.events[place][cells];
    }
    for (auto& [id, amounts] : own.stage_totals) stages[id] += amounts[flops];
  }
  for (const auto& [place, expected] : events) {
    const auto what = flopwatch::Event::from_id(place.first);
    const auto where = flopwatch::Stage::from_id(place.second);
    const flopwatch::Figures got = what.figures(where);
    EXPECT_THAT(expected, testing::ElementsAre(got.count, got.flops,
                                               what.amount(flopwatch::Counter{"Cells"}, where)));
    EXPECT_EQ(got.open, 0);
  }
  for (const auto& [id, expected] : stages)
    EXPECT_EQ(flopwatch::Stage::from_id(id).figures().flops, expected);
}

using Stress = FreshLog;

TEST_F(Stress, ThreadsAgreeWithTheirModels) {
  const char* const wanted = std::getenv("FLOPWATCH_SEEDS");
  const auto seeds = static_cast<unsigned>(wanted != nullptr ? std::atoi(wanted) : 4);
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    restart();
    flopwatch::tree_start();
    Balance balance;
    const std::vector handlers{balance.handler(), flopwatch_handler_create_by_type("tree"),
                               flopwatch_handler_create_by_type("summary")};
    ASSERT_EQ(flopwatch_handler_start(handlers.front()), FLOPWATCH_OK);
    flopwatch::Event{"Heard"}.begin(), flopwatch::Event{"Heard"}.end();
    std::deque<Worker> workers;
    for (int wave = 0; wave < 2; ++wave) play_a_wave(workers, seed, handlers);
    expect_the_sum_of_the_models(workers);
    EXPECT_GT(balance.begun, 0);
    EXPECT_EQ(balance.ended, balance.begun);
    flopwatch::finish();
  }
}

}  // namespace
