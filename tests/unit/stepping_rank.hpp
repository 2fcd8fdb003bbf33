// A rank whose figures over time are kept. One tick is 1/1024 s, and the thread is always on a
// core.
#pragma once

#include <functional>

#include "features/steps/step_handler.hpp"
#include "profile/merge.hpp"
#include "rig.hpp"

namespace flopwatch::impl {

struct SteppingRank : Rig {
  static constexpr double tick = 1.0 / 1024;
  static inline double memory = 0;
  static inline Ticks without_core = 0;

  SteppingRank() : Rig{{[] { return now.load(); }, "fake", tick}} {
    memory = 1e8;
    without_core = 0;
    handler = std::make_shared<over_time::StepHandler>(
        logger, summary, [](const over_time::ProcessUsage* /*recent*/) {
          const double on_core = static_cast<double>(now - without_core) * tick;
          return over_time::ProcessUsage{on_core, on_core, static_cast<double>(without_core) * tick,
                                         memory, memory};
        });
    logger.start(handler);
  }

  void work(const std::string& name, Ticks ticks, double flops = 0) {
    run(event(name), ticks, flops);
  }
  void step(StepSource source = StepSource::program) { main().end_step(source); }
  // As if the timer thread were at work meanwhile.
  void work_in_time(const std::string& name, Ticks ticks) {
    main().begin(event(name));
    for (Ticks i = 0; i < ticks; ++i) {
      pass(1);
      handler->end_due_spans();
    }
    main().end(event(name));
  }
  void collective(MpiFunction& function, std::uintptr_t call_site, Ticks ticks = 0) {
    main().announce_mpi_call(function, {});
    main().enter_mpi(event(std::string{function.name}));
    pass(ticks);
    main().leave_mpi();
    main().tell_of_collective(call_site);
  }

  std::shared_ptr<over_time::StepHandler> handler;
};

using SteppingProgram = std::function<void(SteppingRank&, Rank)>;

inline Profile stepping_rank(Rank rank, const SteppingProgram& program) {
  SteppingRank own;
  program(own, rank);
  return own.snapshot(rank);
}

inline Profile stepping_job(std::int32_t ranks, const SteppingProgram& program) {
  Profile job;
  for (Rank rank = 0; rank < ranks; ++rank)
    job = merge(std::move(job), stepping_rank(rank, program));
  job.run.job_size = ranks;
  return job;
}

// One rank, with so many marked steps.
inline Profile marked_steps(int steps, const std::function<void(SteppingRank&, int)>& body) {
  return stepping_job(1, [&](SteppingRank& rank, Rank) {
    for (int i = 0; i < steps; ++i) {
      body(rank, i);
      rank.step();
    }
  });
}

}  // namespace flopwatch::impl
