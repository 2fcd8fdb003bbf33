#pragma once

#include <random>
#include <string>

#include "rig.hpp"

namespace flopwatch::impl {

// A rank that uses some of a few shared names, in an order of its own. Its numbers are whole, so
// their sums do not depend on the order of adding.
inline Profile random_profile(Rank rank, unsigned seed) {
  std::mt19937 random{seed * 1000 + static_cast<unsigned>(rank)};
  const auto name = [&](const char* kind) { return kind + std::to_string(random() % 5); };
  Rig rig;
  Ticks total = 0;
  for (auto calls = random() % 8; calls > 0; --calls) {
    const EventId event = rig.event(name("event"));
    const auto seconds = static_cast<Ticks>(random() % 4);
    rig.main().push_stage(rig.stage(name("stage")));
    rig.main().begin(event);
    rig.main().add_flops(static_cast<double>(random() % 3));
    rig.main().add_to_counter(rig.registry.counters.add({name("counter")}), 1);
    rig.main().sample(rig.registry.gauges.add({name("gauge")}), -4);
    Rig::pass(seconds);
    total += seconds;
    if (random() % 8 != 0) rig.main().end(event);
    if (random() % 8 == 0) rig.main().end(event);
    rig.main().pop_stage();
  }
  Rig::pass(32 - total);  // a power of two keeps the flop rate exact
  Profile profile = rig.snapshot(rank);
  profile.metadata = {{name("key"), random() % 4 == 0 ? "rare" : "usual"}};
  return profile;
}

}  // namespace flopwatch::impl
