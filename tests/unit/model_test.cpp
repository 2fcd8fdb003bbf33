// Random calls on one thread, checked against the model.
#include "../model.hpp"

#include <random>

#include "rig.hpp"

namespace flopwatch::impl {
namespace {

constexpr int names = 4;

void take_random_step(Rig& rig, Model& model, std::mt19937& random) {
  const auto id = static_cast<std::int32_t>(random() % names);
  const auto amount = static_cast<int>(random() % 100);
  const auto choice = random() % 16;
  if (choice < 4) {
    rig.main().begin(id);
    model.begin(id);
  } else if (choice < 9) {
    const EventId event = choice < 7 && !model.open.empty() ? model.open.back().place.first : id;
    EXPECT_EQ(rig.main().end(event), model.end(event));
  } else if (choice == 9) {
    rig.main().push_stage(id);
    model.stages.push_back(id);
  } else if (choice == 10) {
    EXPECT_EQ(rig.main().pop_stage(), model.pop());
  } else if (choice == 11) {
    const bool on = model.off.erase(id) > 0 || amount > 30;
    if (!on) model.off.insert(id);
    rig.logger.sites().switch_event(id, all_stages, on);
  } else if (choice == 12) {
    rig.main().add_flops(amount);
    model.credit(metric::flops, amount);
  } else if (choice == 13) {
    rig.main().add_to_counter(id, amount);
    model.credit(metric_of(id), amount);
  } else {
    Rig::pass(amount);
    model.credit(metric::time, amount);
  }
}

void expect_equal(const Rig& rig, Model& model, const std::vector<MetricId>& metrics) {
  for (StageId stage = 0; stage < names; ++stage) {
    for (const MetricId id : metrics) {
      for (EventId event = 0; event < names; ++event) {
        const Model::Place place{event, stage};
        EXPECT_EQ(rig.summary->of_event(event, stage)[id],
                  id == metric::count ? model.calls[place] : model.events[place][id]);
      }
      if (id == metric::count) continue;
      EXPECT_EQ(rig.summary->of_stage(stage)[id], model.stage_totals[stage][id]);
    }
  }
}

void play(TickSource ticks, const std::vector<MetricId>& metrics) {
  for (unsigned seed = 0; seed < 30 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random{seed};
    Rig rig{ticks};
    Model model;
    for (int i = 0; i < names; ++i) {
      rig.event(std::to_string(i));
      rig.stage(std::to_string(i));
      rig.registry.counters.add({std::to_string(i)});
    }
    for (int step = 1; step <= 1000; ++step) {
      take_random_step(rig, model, random);
      if (step % 250 == 0) expect_equal(rig, model, metrics);
    }
  }
}

TEST(Model, AgreesOnAFakeClock) {
  play(Rig::fake_ticks(), {metric::count, metric::time, metric::flops, metric_of(0), metric_of(3)});
}

// Only the processor's clock takes the inlined path.
TEST(Model, AgreesOnTheRealClockInAllButTime) {
  play(TickSource::best(), {metric::count, metric::flops, metric_of(0), metric_of(3)});
}

}  // namespace
}  // namespace flopwatch::impl
