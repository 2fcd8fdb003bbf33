#pragma once

#include <flopwatch/flopwatch.hpp>
#include <map>
#include <string>

// A program's first argument names the scenario to play.
using Scenarios = std::map<std::string, void (*)()>;

inline void work(const std::string& name, double flops) {
  const flopwatch::Scope timed{flopwatch::Event{name}};
  flopwatch::add_flops(flops);
}
