// What the ranks of a job can do to flopwatch.
#include <flopwatch/mpi.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <thread>

#include "scenarios.hpp"

namespace {

int rank = 0;

void work_in(const std::string& stage, const std::string& event, double flops) {
  const flopwatch::Scope in{flopwatch::Stage{stage}};
  work(event, flops);
}

void plain() {
  const flopwatch::Scope timed{flopwatch::Event{"Work"}};
  flopwatch::add_flops(1000);
  MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

void different_names() {
  if (rank == 1) work_in("Own", "Only", 500);
  if (rank == 0) work_in("S", "A", 1);
  work_in("T", "B", 1000);
  if (rank != 0) work_in("S", "A", 1);
}

void one_throws() {
  try {
    const flopwatch::Scope in{flopwatch::Stage{"Solve"}};
    FLOPWATCH_SCOPE("Step");
    if (rank == 1) throw std::runtime_error{"the program's own message"};
    MPI_Barrier(MPI_COMM_WORLD);
  } catch (const std::exception& failure) {
    // Launchers can drop output on an abort.
    std::FILE* file = std::fopen("message.txt", "w");
    std::fputs(failure.what(), file);
    std::fclose(file);
    MPI_Abort(MPI_COMM_WORLD, 5);
  }
}

void views() {
  plain();
  flopwatch::view(":job.txt");
  flopwatch::view_rank(":rank.txt");
  plain();
}

void views_on_two_threads() {
  const auto view_often = [] {
    for (int i = 0; i < 20; ++i) flopwatch::view(":view.txt");
  };
  const std::jthread first{view_often};
  const std::jthread second{view_often};
}

// Rank 1 comes only when it sees that rank 0 has complained.
void late_view() {
  while (rank == 1 && std::filesystem::file_size("errors.txt") == 0) std::this_thread::yield();
  flopwatch::view(":view.txt");
}

// Rank 0 goes on once it has seen rank 1 give up its processor of its own accord many times.
void finalize_last_on_rank_zero() {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 1, MPI_COMM_WORLD);
  const auto naps = [=] {
    std::ifstream status{"/proc/" + std::to_string(process) + "/status"};
    for (std::string word; status >> word && word != "voluntary_ctxt_switches:";) continue;
    return *std::istream_iterator<int>{status};
  };
  if (rank != 0) return;
  for (const int before = naps(); naps() < before + 200;) std::this_thread::yield();
  std::ofstream{"asleep"}.close();
}

void finish_on_rank_zero() {
  plain();
  if (rank == 0) flopwatch::finish();
}

void restart_on_rank_one() {
  plain();
  flopwatch::finish();
  if (rank == 1) flopwatch::init(0, nullptr);
  work("Second", 1);
}

void persistent_before_recording() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Send_init(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
  flopwatch::set_options("-log_view");
  FLOPWATCH_SCOPE("Work");
  int received = 0;
  MPI_Start(&request);
  MPI_Recv(&received, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

void spawn() {
  work("Parent", 1);
  std::string scenario = "local_work";
  std::array<char*, 2> arguments{scenario.data(), nullptr};
  MPI_Comm children = MPI_COMM_NULL;
  MPI_Comm_spawn(program_invocation_name, arguments.data(), 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                 &children, MPI_ERRCODES_IGNORE);
}

Scenarios scenarios() {
  return {
      {"plain", plain},
      {"work_before_mpi", plain},
      {"bypassed", plain},
      {"scope_around_init", plain},
      {"views_on_two_threads", views_on_two_threads},
      {"view_on_a_worker", [] { std::thread{[] { flopwatch::view(":view.txt"); }}.join(); }},
      {"late_view", late_view},
      {"local_work", [] { work("Work", 1000); }},
      {"many_events",
       [] {
         for (int i = 0; i < 5000; ++i) work(std::to_string(i), 1);
       }},
      {"different_names", different_names},
      {"one_throws", one_throws},
      {"synchronised",
       [] { flopwatch_event_sync_on(flopwatch::Event{"Work"}.id(), MPI_COMM_WORLD), plain(); }},
      {"views", views},
      {"finalize_last_on_rank_zero", finalize_last_on_rank_zero},
      {"finish_on_rank_zero", finish_on_rank_zero},
      {"restart_on_rank_one", restart_on_rank_one},
      {"persistent_before_recording", persistent_before_recording},
      {"spawn", spawn},
      {"left_open", [] { flopwatch::Stage{"Open"}.push(); }},
      {"no_finalize", [] { plain(), std::exit(0); }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argv[1];
  if (scenario == "no_mpi" || scenario == "work_before_mpi") work("Early", 10);
  if (scenario == "no_mpi") return 0;

  if (scenario == "work_before_mpi" && flopwatch::is_recording()) std::puts("recording");
  if (scenario == "scope_around_init") {
    FLOPWATCH_SCOPE("Start");
    MPI_Init(&argc, &argv);
    flopwatch::init(argc, argv);
  } else {
    int provided = 0;
    const int threading =
        scenario == "views_on_two_threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
    (scenario == "bypassed" ? PMPI_Init_thread : MPI_Init_thread)(&argc, &argv, threading,
                                                                  &provided);
    flopwatch::init(argc, argv);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  scenarios().at(scenario)();
  MPI_Finalize();
  work("Late", 1);
}
