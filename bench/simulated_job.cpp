// Merges made-up ranks as a job does, saves the profile, and prints what that took.
//
//   simulated_job RANKS EVENTS TREE_NODES OUTPUT
//
// Event e is twice as slow on rank (e + 1) * 7919 modulo RANKS, and 100 ranks have an event of
// their own. Every rank has a tree of up to 2,048 nodes. A larger one is summed in the first merge,
// so only every 64th rank has it, which saves minutes and takes the same memory. Those
// ranks also have sampled stacks, of which a few ranks together have more than a profile keeps.
#include "simulated_job.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <cstdlib>
#include <fstream>
#include <random>

#include "profile/stack_index.hpp"
#include "reports/json.hpp"

using namespace flopwatch::impl;

namespace {

// Rank 0 has the most to merge, and while it runs no other rank holds any memory.
struct Heap {
  std::size_t in_use = 0;
  std::size_t most_of_rank_0 = 0;
  Rank running = 0;
} heap;

struct Shape {
  std::int32_t ranks;
  std::uint32_t events;
  std::uint32_t nodes;
};

Cell cell_of(Rank rank, double seconds, double noise) {
  Values values;
  values.set(metric::count, 1000);
  values.set(metric::time, seconds * noise);
  values.set(metric::thread_time, seconds * noise);
  values.set(metric::threads, 1);
  values.set(metric::flops, 4e9);
  values.set(metric::mpi_time, 0.1 * seconds / noise);
  values.set(metric::mpi_wait_time, rounded_to_nanoseconds(0.06 * seconds / noise));
  values.set(metric::mpi_transfer_time, rounded_to_nanoseconds(0.04 * seconds / noise));
  values.set(metric::mpi_calls, 3000);
  values.set(metric::sends, 1000);
  values.set(metric::sent_bytes, 8e6);
  ticks_to_seconds(values, 1);
  return Cell::of_rank(rank, std::move(values));
}

// Ranks share most of their stacks, and differ in the rare ones.
Stacks stacks_of(Rank rank, std::minstd_rand& random) {
  constexpr int samples = 400;
  constexpr int depth = 12;
  Stacks stacks{1,  100, {}, {{"/opt/simulated/lib/libsimulated.so", std::string(40, 'a')}},
                {}, {},  {}};
  StackIndex index{stacks};
  std::geometric_distribution<int> branch{0.7};
  for (int sample = 0; sample < samples; ++sample) {
    std::uint32_t node = index.node(no_position, index.scope({ScopeKind::stage, "Main Stage"}));
    for (int level = 0, function = 0; level < depth; ++level) {
      function = (7 * function + branch(random) + 1) % 3000;
      const Scope scope{ScopeKind::function,
                        fmt::format("simulated::Solver::function{}", function),
                        0,
                        {},
                        0,
                        1,
                        uniform_spread(0.01, rank)};
      node = index.node(node, index.scope(scope), {4096 * (function + 1) + branch(random)});
    }
    index.time_of(node).add({100.0 / samples, 0, 1});
  }
  return stacks;
}

// Its 26 neighbours in a periodic grid, of 32 by 32 by the rest.
Traffic traffic_of(Rank rank, std::int32_t ranks) {
  Traffic traffic{.ranks = 1, .flows = {}, .sizes = {0, 0, 0, 0, 26'000}};
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    const int offset =
        neighbour % 3 - 1 + 32 * (neighbour / 3 % 3 - 1) + 1024 * (neighbour / 9 - 1);
    if (offset != 0)
      traffic.flows.push_back({rank, ((rank + offset) % ranks + ranks) % ranks, 1000, 8e6});
  }
  traffic.normalise();
  return traffic;
}

Profile profile_of(const Shape& shape, Rank rank) {
  std::minstd_rand random{static_cast<unsigned>(rank) + 1};
  const auto cell = [&](double seconds) {
    return cell_of(rank, seconds, std::uniform_real_distribution{1.0, 1.05}(random));
  };
  Profile own;
  own.run.program = "simulated";
  own.run.job_size = shape.ranks;
  own.run.counts_mpi = true;
  own.metrics = standard_metrics();
  own.metrics[metric::mpi_wait_time].known = own.metrics[metric::mpi_transfer_time].known = true;
  own.total = cell(100);
  StageProfile& stage =
      own.stages.emplace_back(StageProfile{"Main Stage", true, own.total, {}, {}});
  const auto add_event = [&](std::string name, double seconds) {
    stage.events[static_cast<std::uint32_t>(own.events.size())] = cell(seconds);
    own.events.push_back({std::move(name), ""});
  };
  for (std::uint32_t event = 0; event < shape.events; ++event) {
    const bool is_slow = (event + 1L) * 7919 % shape.ranks == rank;
    add_event("Event" + std::to_string(event), (is_slow ? 20.0 : 10.0) / (event + 1));
  }
  if (rank % std::max(shape.ranks / 100, 1) == 0) add_event(fmt::format("Only{}", rank), 0.01);

  Host& host = own.hosts.emplace_back();
  host.name = fmt::format("node{:05}", rank / 32);
  host.cpus = std::to_string(rank % 32);
  host.cpu_quotas = host.memory_limits = {{}};
  own.placements.push_back({rank, host.name, host.cpus});
  own.traffic = traffic_of(rank, shape.ranks);
  own.communicators = {{"MPI_COMM_WORLD", "MPI_COMM_WORLD", shape.ranks, 1, 10, 5}};
  if (rank % 64 == 0) own.stacks = stacks_of(rank, random);
  if (shape.nodes == 0 || (shape.nodes > largest_small_tree && rank % 64 != 0)) return own;
  constexpr std::uint32_t children = 8;
  std::vector<double> seconds{100};
  own.tree.push_back({no_parent, NodeKind::stage, 0, own.total});
  for (std::uint32_t node = 1; node < shape.nodes; ++node) {
    const std::uint32_t parent = (node - 1) / children;
    seconds.push_back(seconds[parent] / (3 + 2 * ((node - 1) % children)) * 0.85);
    own.tree.push_back({parent, NodeKind::event, node % shape.events, cell(seconds.back())});
  }
  return own;
}

}  // namespace

void* operator new(std::size_t size) {
  void* const memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc{};
  heap.in_use += malloc_usable_size(memory);
  if (heap.running == 0) heap.most_of_rank_0 = std::max(heap.most_of_rank_0, heap.in_use);
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heap.in_use -= malloc_usable_size(memory);
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 5) return 2;
  const Shape shape{std::stoi(argv[1]), static_cast<std::uint32_t>(std::stoi(argv[2])),
                    static_cast<std::uint32_t>(std::stoi(argv[3]))};
  Simulation job{shape.ranks, [&](Rank rank) { return profile_of(shape, rank); }};
  job.on_turn = [](Rank rank) { heap.running = rank; };
  const Profile merged = job.run();
  const std::size_t memory = heap.most_of_rank_0;
  std::ofstream{argv[4]} << json_report(merged);
  fmt::print("{} {} {} {}\n", job.rounds, job.largest_message, memory, merged.bin_width);
}
