// Random calls on one thread, checked against the model.
#include "../model.hpp"

#include <random>

#include "rig.hpp"

namespace flopwatch::impl {
namespace {

constexpr int names = 4;

void take_random_step(Rig& rig, Model& model, std::mt19937& random, bool may_recurse) {
  const auto id = static_cast<std::int32_t>(random() % names);
  const auto amount = static_cast<int>(random() % 100);
  const auto choice = random() % 16;
  if (choice < 4) {
    const auto is_same = [&](const Model::Open& call) { return call.place.first == id; };
    if (!may_recurse && std::ranges::any_of(model.open, is_same)) return;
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

// The steps start below so many calls of an event of their own.
void play(unsigned seeds, std::uint32_t depth) {
  const std::vector metrics{MetricId{metric::count}, MetricId{metric::time},
                            MetricId{metric::flops}, metric_of(0), metric_of(3)};
  for (unsigned seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random{seed};
    Rig rig;
    Model model;
    for (int i = 0; i < names; ++i) {
      rig.event(std::to_string(i));
      rig.stage(std::to_string(i));
      rig.registry.counters.add({std::to_string(i)});
    }
    for (std::uint32_t i = 0; i < depth; ++i) rig.main().begin(rig.event("Outer"));
    for (int step = 1; step <= 1000; ++step) {
      // Past the limit of depth, the calls of a site are folded, and then end in another order.
      const bool has_room = depth + model.open.size() + model.stages.size() <= CallTree::max_depth;
      take_random_step(rig, model, random, has_room);
      if (step % 250 == 0) expect_equal(rig, model, metrics);
    }
  }
}

TEST(Model, Agrees) { play(60, 0); }
TEST(Model, AgreesAroundTheLimitOfDepth) { play(10, CallTree::max_depth - 4); }

}  // namespace
}  // namespace flopwatch::impl
