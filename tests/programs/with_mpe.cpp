// Logs through a stand-in for MPE that prints its calls, and is collective where MPE is. The ranks
// register their events in different orders.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "ports/adapter.hpp"
#include "ports/mpe_calls.hpp"
#include "scenarios.hpp"

namespace {

int state = 0;

int rank() {
  int own = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &own);
  return own;
}

int say(const std::string& line) {
  if (state != 1) std::abort();
  std::printf("%d %s\n", rank(), line.c_str());
  return std::fflush(stdout);
}

constexpr flopwatch::impl::MpeCalls stand_in{
    .state = [] { return state; },
    .init_log = [] { return state = 1, PMPI_Barrier(MPI_COMM_WORLD), say("init"); },
    .describe_state =
        [](int start, int end, const char* name, const char* /*colour*/) {
          return say("describe " + std::to_string(start) + ' ' + std::to_string(end) + ' ' + name);
        },
    .log_event = [](int id, int /*unused*/,
                    const char* /*text*/) { return say("event " + std::to_string(id)); },
    .sync_clocks = [] { return PMPI_Barrier(MPI_COMM_WORLD); },
    .finish_log =
        [](const char* name) {
          return say(std::string{"finish "} + name), state = 2, PMPI_Barrier(MPI_COMM_WORLD);
        },
};

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argv[1];
  flopwatch_internal_adapter_host(flopwatch::impl::adapter_version)->offer_mpe(stand_in);
  MPI_Init(&argc, &argv);
  flopwatch::init(argc, argv);
  if (scenario == "own_mpe") stand_in.init_log();
  if (scenario != "options") flopwatch_mpe_start();
  work(rank() == 0 ? "A" : "B", 0);
  work(rank() == 0 ? "B" : "A", 0);
  if (scenario != "options") flopwatch_mpe_dump("dumped");
  if (scenario == "own_mpe") stand_in.finish_log("own");
  if (scenario != "options") work("A", 0);
  MPI_Finalize();
}
