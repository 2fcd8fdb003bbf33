// Profiles with chosen figures.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "profile/merge.hpp"
#include "rig.hpp"

namespace flopwatch::impl {

struct MadeUpRank : Rig {
  struct Calls {
    Ticks seconds;  // of them all
    double flops = 0;
    Ticks in_mpi = 0;
    int count = 1;
  };

  void spend(const std::string& name, Calls calls,
             std::initializer_list<std::pair<MetricId, double>> more = {}) {
    for (int i = 1; i < calls.count; ++i) run(event(name), 0);
    main().begin(event(name));
    main().add_flops(calls.flops);
    main().add(metric::mpi_time, static_cast<double>(calls.in_mpi));
    for (const auto& [id, amount] : more) main().add(id, amount);
    pass(calls.seconds);
    main().end(event(name));
  }
};

inline Profile made_up_run(std::int32_t ranks,
                           const std::function<void(MadeUpRank&, Rank)>& program,
                           const Budget& budget = {}) {
  Profile job;
  for (Rank rank = 0; rank < ranks; ++rank) {
    MadeUpRank own;
    program(own, rank);
    Profile snapshot = own.snapshot(rank);
    snapshot.run.counts_mpi = true;
    job = merge(std::move(job), std::move(snapshot), budget);
  }
  job.run.job_size = ranks;
  job.run.program = "app";
  return job;
}

}  // namespace flopwatch::impl
