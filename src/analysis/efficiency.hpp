// The ratios of the POP centre of excellence. A rank's useful time is that outside MPI.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "analysis/row.hpp"

namespace flopwatch::impl {

struct Efficiency {
  double parallel;       // the mean useful time over the whole, less the start of MPI
  double load_balance;   // the mean useful time over the greatest
  double communication;  // the first over the second
  // Its two factors, where waiting is told from transfer. The time on an instantaneous network is
  // taken to be the whole less network_seconds.
  double serialisation = unknown;
  double transfer = unknown;
  // Where there are parallel regions: the part of the useful time in which the mean thread works,
  // its three factors, and its product with the first ratio.
  double threads = unknown;
  double thread_serial = unknown;
  double thread_balance = unknown;
  double thread_scheduling = unknown;
  double hybrid = unknown;
};

struct EfficiencyField {
  std::string_view key;
  std::string_view label;
  double Efficiency::*ratio;
  int depth;  // it is a factor of the last one before it with less
};
inline constexpr std::array<EfficiencyField, 10> efficiency_fields{{
    {"hybrid", "Hybrid parallel", &Efficiency::hybrid, 0},
    {"parallel", "Parallel", &Efficiency::parallel, 1},
    {"load_balance", "Load balance", &Efficiency::load_balance, 2},
    {"communication", "Communication", &Efficiency::communication, 2},
    {"serialisation", "Serialisation", &Efficiency::serialisation, 3},
    {"transfer", "Transfer", &Efficiency::transfer, 3},
    {"threads", "Threads", &Efficiency::threads, 1},
    {"thread_serial", "Serial code", &Efficiency::thread_serial, 2},
    {"thread_balance", "Thread balance", &Efficiency::thread_balance, 2},
    {"thread_scheduling", "Thread scheduling", &Efficiency::thread_scheduling, 2},
}};

// Of the run or a stage. Nothing unless the profile has the time in MPI of each of its job's ranks.
std::optional<Efficiency> efficiency_of(const Row& row);

}  // namespace flopwatch::impl
